// The lazy detection tree. Leaves store their events by key, and nothing is joined until an event could end a match. A
// search then binds the other slots from the stores, and stops once the mode has what it wants. State is linear in the
// events, and the price is that a join may be repeated at each trigger. Putting off the joins follows Kolchinsky,
// Sharfman and Schuster, "Lazy Evaluation Methods for Detecting Complex Events".
//
// `A -> B -> C` on a1 a2 b1 c1:
//
//   a1, a2   go into the store for A
//   b1       goes into the store for B, since an A is there for it to follow
//   c1       is not stored. It loops over A's store and then B's, and finds (a1 b1 c1) and (a2 b1 c1).
//            Under `chronicle` it stops at the first.
import { readsRuleState } from '../../../compiler/analysis/guards.js';
import { isPausedByTrigger } from '../../../compiler/analysis/pauses.js';
import { consumes, type Edge, policyOf, triggersOf } from '../../../compiler/analysis/triggers.js';
import { eventRefsOf, signatureOf } from '../../../compiler/analysis/walk.js';
import type { Lull } from '../../../compiler/emit/intake.js';
import type { AnchorPlan, Chain, SemiJoin, Store, Tree } from '../../../compiler/strategies/tree/model.js';
import { treeOf } from '../../../compiler/strategies/tree.js';
import { EventBuffer, isUnconsumed } from '../../matching/buffer.js';
import type { Detector, DetectorContext, DetectorKind, DetectorSteps, Expiry } from '../../matching/detector.js';
import { listByLeaf } from '../../matching/inspection.js';
import type { Entry, Roles } from '../../state/entry.js';
import type { Held, PartialMatch, Shared, Step } from '../../state/runner.js';
import { enumeratorFor, type JoinEnumerator, type RunningTree, semiJoinFor } from './enumerators.js';
import { pausing } from './pausing.js';
import { Pruner } from './pruner.js';

export interface TreeOptions {
  /** Whether events that newer ones have superseded, or that a `NOT` has cut off, are dropped. */
  readonly pruning: boolean;
}

export function treeDetector(options: TreeOptions): DetectorKind {
  return { create: (context) => new TreeDetector(context, options) };
}

/** A search longer than this is probably stepping over events that a `NOT` has cut off. */
const SHORT_SEARCH = 24;

function sweepingWhenSlow({ rule, grow }: DetectorContext, enumerator: JoinEnumerator): JoinEnumerator {
  return (anchor) => {
    const found = enumerator(anchor);
    if (rule.spent() > SHORT_SEARCH) grow(rule.spent() - SHORT_SEARCH);
    return found;
  };
}

/** The store with which all of an anchor's searching begins, if there is one. */
function firstStoreOf({ edge, inTime, alongJoins }: AnchorPlan): number | undefined {
  const [search] = inTime;
  const isSole = edge === 'last' && inTime.length + alongJoins.length === 1;
  return isSole && search.kind === 'chain' ? search.steps[0]?.store : undefined;
}

class TreeDetector implements Detector {
  private readonly tree: Tree;
  private readonly stores: Shared<EventBuffer>[] = [];
  private readonly running: RunningTree;
  private readonly enumerators: Readonly<Record<Edge, JoinEnumerator[][]>>;
  private readonly pruner: Pruner | null;

  constructor(
    private readonly context: DetectorContext,
    options: TreeOptions,
  ) {
    const { plan } = context.rule;
    const tree = treeOf(plan, context.key);
    this.tree = tree;
    const buffersByLeaf = plan.leaves.map((): EventBuffer[] => []);
    const pruner = new Pruner(context, tree, buffersByLeaf);
    this.pruner = options.pruning && pruner.isUseful ? pruner : null;
    // From left to right, as a semi-join filter's stores are part of what makes two leaves equal.
    for (const [index, store] of [...tree.stores.entries()].sort(([, a], [, b]) => a.leaf - b.leaf)) {
      this.stores[index] = this.open(store);
      buffersByLeaf[store.leaf].push(this.stores[index].state);
    }
    const running = { ...context, tree, buffers: this.stores.map(({ state }) => state) };
    this.running = running;
    this.enumerators = { first: plan.leaves.map(() => []), last: plan.leaves.map(() => []) };
    for (const [index, anchorPlan] of tree.anchors.entries()) {
      const all = enumeratorFor(running, anchorPlan, policyOf(plan));
      const firing = tree.oldestOnly ? enumeratorFor(running, tree.oldestOnly[index], 'oldest') : all;
      const enumerator = isPausedByTrigger(plan, context.key) ? pausing(running, anchorPlan, all, firing) : all;
      const isCutOff = this.pruner !== null && plan.gaps.length > 0;
      this.enumerators[anchorPlan.edge][plan.slots[anchorPlan.anchor].leaf].push(
        isCutOff ? sweepingWhenSlow(context, enumerator) : enumerator,
      );
    }
  }

  /** For saved events only. Another strategy may have held one for a leaf, but not for the leaf that feeds its store. */
  add(entry: Entry): void {
    for (const [index, { leaf }] of this.tree.stores.entries()) {
      if (entry.roles.leaves.includes(leaf)) this.stores[index].state.merge(entry);
    }
  }

  stepsFor({ leaves }: Roles): DetectorSteps {
    return {
      adding: this.tree.stores.flatMap(({ leaf }, store) => (leaves.includes(leaf) ? [this.adderFor(store)] : [])),
      searching: leaves.flatMap((leaf) => this.enumerators.last[leaf]),
      addsLast: true,
    };
  }

  lullFor(leaf: number): Omit<Lull, 'after'> | null {
    const { rule, key } = this.context;
    const anchors = this.tree.anchors.filter(({ anchor }) => rule.plan.slots[anchor].leaf === leaf);
    const stores = this.tree.stores.flatMap((store, index) => (store.leaf === leaf ? [index] : []));
    if (anchors.length + stores.length !== 1 || isPausedByTrigger(rule.plan, key)) return null;
    const search = anchors[0] ?? this.semiJoinOf(stores[0]);
    if (search === null) {
      const { state, hasOtherUsers } = this.stores[stores[0]];
      return hasOtherUsers ? null : { store: state, restarts: true };
    }
    const first = firstStoreOf(search);
    return first === undefined ? null : { store: this.stores[first].state, restarts: false };
  }

  search(anchor: Entry, edge: Edge): void {
    const { leaves } = anchor.roles;
    const byLeaf = edge === 'last' ? this.enumerators.last : this.enumerators.first;
    for (let i = 0; i < leaves.length; i++) {
      const enumerators = byLeaf[leaves[i]];
      for (let j = 0; j < enumerators.length; j++) enumerators[j](anchor);
    }
  }

  sweep(expiry: Expiry): void {
    const keep = consumes(this.context.rule.plan) ? isUnconsumed : null;
    for (const { state, feeds } of this.stores) if (feeds) state.sweep(expiry.ofSlot, keep);
    this.pruner?.prune(expiry);
  }

  held(): Held {
    return {
      events: this.stores.reduce((sum, { state, feeds }) => sum + (feeds ? state.size : 0), 0),
      partialMatches: 0,
    };
  }

  retained(keep: (entry: Entry, leaf: number) => void): void {
    for (const [index, { state }] of this.stores.entries()) {
      for (const entry of state.entries()) keep(entry, this.tree.stores[index].leaf);
    }
  }

  leafStores(): readonly { readonly leaf: number; readonly buffer: EventBuffer }[] {
    return this.stores.map(({ state }, index) => ({ leaf: this.tree.stores[index].leaf, buffer: state }));
  }

  inspect(): readonly PartialMatch[] {
    return listByLeaf((keep) => this.retained(keep));
  }

  private adderFor(index: number): Step {
    const store = this.stores[index];
    const buffer = store.state;
    if (this.pruner?.keepsLastOnly) return (entry) => buffer.replace(entry);
    const chains = this.semiJoinOf(index);
    const semiJoin = chains && semiJoinFor(this.running, chains);
    if (semiJoin === null && !store.hasOtherUsers) return (entry) => buffer.add(entry);
    return (entry) => {
      if (store.feeds && (semiJoin === null || semiJoin(entry))) buffer.add(entry);
    };
  }

  private semiJoinOf(store: number): SemiJoin | null {
    const semiJoin = this.tree.semiJoins[this.tree.stores[store].leaf];
    return semiJoin && !(semiJoin.yieldsToSharing && this.stores[store].hasOtherUsers) ? semiJoin : null;
  }

  /** Rules share a leaf unless what it holds depends on the rule: on its consumption, pruning or deadlines. */
  private open({ leaf, key }: Store): Shared<EventBuffer> {
    const { rule } = this.context;
    const { plan, code } = rule;
    const semiJoin = this.tree.semiJoins[leaf];
    const isPrivate =
      consumes(plan) ||
      this.pruner !== null ||
      triggersOf(plan).wait !== null ||
      semiJoin?.inTime[0].steps.some((step) => step.checks.some(({ expr }) => readsRuleState(expr)));
    const likeness = [
      plan.window,
      key.map(signatureOf),
      semiJoin && !semiJoin.yieldsToSharing
        ? [...semiJoin.inTime, ...semiJoin.alongJoins].map((chain) => this.likenessOf(chain))
        : null,
    ];
    const isAnchor = this.tree.anchors.some(({ anchor }) => plan.slots[anchor].leaf === leaf);
    const create = (): EventBuffer => new EventBuffer(code.keyOf(key));
    return rule.share(leaf, isPrivate ? null : JSON.stringify(likeness), isAnchor, create);
  }

  private likenessOf({ anchor, steps }: Chain): unknown {
    return steps.map(({ slot, store, probe, checks }) => [
      anchor,
      slot,
      this.stores[store].id,
      probe.map((term) => [term.slot, term.signature]),
      checks.map(({ expr }) => [signatureOf(expr), eventRefsOf(expr)]),
    ]);
  }
}
