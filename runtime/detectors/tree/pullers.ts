// The tree's searches as functions of their anchor.
import { consumes, demandOf, type Edge } from '../../../compiler/analysis/triggers.js';
import { requiredSlots } from '../../../compiler/analysis/walk.js';
import { type ChainTarget, emitChain } from '../../../compiler/emit/chain.js';
import {
  type Chain,
  hasOneKey,
  type Merge,
  type Search,
  type Step,
  type Tree,
} from '../../../compiler/strategies/tree.js';
import type { Entry } from '../../engine/entry.js';
import type { Scope } from '../../engine/runner.js';
import type { EventBuffer } from '../../matching/buffer.js';
import type { DetectorContext } from '../../matching/detector.js';
import type { Lane } from '../../matching/lane.js';
import { OrderedSearch, type Range } from '../../matching/ordered-search.js';

/** Tells whether it found a candidate. With a pin, it looks only for those with that event in that slot. */
export type Puller = (anchor: Entry, pin?: Pin) => boolean;

interface Pin {
  readonly slot: number;
  readonly seq: number;
}

/** Null if a slot that every match needs has no events. The list holds until the next call. */
type RangesOf = (anchor: Entry) => (Range | null)[] | null;

function targetOf(context: DetectorContext, buffers: readonly EventBuffer[]): Omit<ChainTarget, 'selection' | 'trims'> {
  const { rule, fit, watches } = context;
  return { buffers, scope: rule.code.newScope(), fit, budget: rule, gaps: watches };
}

export function witnessFor(context: DetectorContext, chain: Chain, buffers: readonly EventBuffer[]): Puller {
  const { code, plan } = context.rule;
  return emitChain(code.emitter, plan, chain, 'newest', {
    ...targetOf(context, buffers),
    selection: null,
    trims: false,
  });
}

export function pullerFor(
  context: DetectorContext,
  tree: Tree,
  search: Search,
  buffers: readonly EventBuffer[],
): Puller {
  const { code, plan } = context.rule;
  const demand = demandOf(plan);
  let pull: Puller;
  if (search.kind === 'merge') pull = mergePuller(context, search, rangeReader(context, search, buffers));
  else {
    const hasOwnLeaves = new Set(search.steps.map((step) => step.store)).size === search.steps.length;
    const trims = !search.backwards && consumes(plan) && hasOneKey(tree, plan) && hasOwnLeaves;
    pull = emitChain(code.emitter, plan, search, demand, {
      ...targetOf(context, buffers),
      selection: context.selection,
      trims,
    });
  }
  return demand === 'onePerEvent'
    ? onePerEvent(context, search.steps, pull, rangeReader(context, search, buffers))
    : pull;
}

/** For each slot, the events that have the anchor's key and lie on the right side of it within the window. */
function rangeReader({ rule, fit }: DetectorContext, search: Search, buffers: readonly EventBuffer[]): RangesOf {
  const { steps, edge } = search;
  const probes = steps.map((step) => rule.code.keyOf(step.probe.map((term) => term.expr)));
  const required = new Set(requiredSlots(rule.plan.pattern, [search.anchor]));
  const isRequired = steps.map(({ slot }) => required.has(slot));
  const ranges: (Range | null)[] = rule.plan.slots.map(() => null);
  return (anchor) => {
    const earliest = fit.earliest(fit.positionOf(anchor));
    for (let i = 0; i < steps.length; i++) {
      const lane = buffers[steps[i].store].get(probes[i](anchor));
      if (edge === 'last') lane?.dropBefore(earliest, fit.isCounted);
      lane?.dropLeadingConsumed();
      const range = lane && lane.size > 0 ? rangeBeside(anchor, edge, lane) : null;
      if (range === null && isRequired[i]) return null;
      ranges[steps[i].slot] = range;
    }
    return ranges;
  };
}

function rangeBeside(anchor: Entry, edge: Edge, lane: Lane): Range {
  return edge === 'last'
    ? { lane, start: lane.head, end: lane.before(anchor.seq) }
    : { lane, start: lane.after(anchor.seq), end: lane.items.length };
}

function mergePuller({ rule, selection }: DetectorContext, merge: Merge, rangesOf: RangesOf): Puller {
  const scope: Scope = rule.code.newScope();
  const demand = demandOf(rule.plan);
  const search = new OrderedSearch(rule, scope, {
    ...merge,
    // With the anchor first, all candidates have one first event.
    demand: demand === 'oldestPerFirst' && merge.edge === 'first' ? 'oldest' : demand,
    isTaken: (entry, lane) => lane.skips(entry),
    accepts: () => selection.offer(scope),
  });
  return (anchor, pin) => {
    const ranges = rangesOf(anchor);
    if (!ranges) return false;
    const lane = pin && ranges[pin.slot]?.lane;
    if (lane) ranges[pin.slot] = { lane, start: lane.before(pin.seq), end: lane.after(pin.seq) };
    scope.slots[merge.anchor] = anchor;
    return search.run(ranges, pin?.slot);
  };
}

/** `cumulative` needs one candidate for each event that is in any, not every combination. */
function onePerEvent(context: DetectorContext, steps: readonly Step[], pull: Puller, rangesOf: RangesOf): Puller {
  const { rule, selection } = context;
  return (anchor) => {
    if (!pull(anchor)) return false;
    const ranges = rangesOf(anchor);
    for (const { slot } of steps) {
      const range = ranges?.[slot];
      for (let i = range?.start ?? 0; range && i < range.end; i++) {
        const entry = range.lane.items[i];
        rule.spend(1);
        if (!entry.consumed && !selection.has(rule.plan.slots[slot].leaf, entry))
          pull(anchor, { slot, seq: entry.seq });
      }
    }
    return true;
  };
}
