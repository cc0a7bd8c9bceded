// Drops a plain sequence's events that no window would, but that can be in no match to come.
import type { Check } from '../../../compiler/plan.js';
import { hasOneKey, plainSequenceOf, type Tree } from '../../../compiler/strategies/tree.js';
import type { Key } from '../../../values/key.js';
import type { Entry } from '../../engine/entry.js';
import type { Scope } from '../../engine/runner.js';
import type { EventBuffer } from '../../matching/buffer.js';
import type { DetectorContext } from '../../matching/detector.js';
import type { GapWatch } from '../../matching/gaps.js';
import { Lane } from '../../matching/lane.js';

/** A slot before the last, with the `NOT`s after it that read no other slot. */
interface Level {
  readonly slot: number;
  readonly store: number;
  readonly cutters: readonly GapWatch[];
}

export class Pruner {
  private readonly scope: Scope;

  private constructor(
    private readonly context: DetectorContext,
    private readonly levels: readonly Level[],
    /** Under `recent` with nothing but the key to join, only the newest chain to each level can be picked. */
    private readonly keepsNewestOnly: boolean,
  ) {
    this.scope = context.rule.code.newScope();
  }

  /** Null where there is nothing to gain. */
  static of(context: DetectorContext, tree: Tree): Pruner | null {
    const { rule, key, watches } = context;
    const { plan } = rule;
    const order = plainSequenceOf(tree, plan);
    if (!order || !hasOneKey(tree, plan)) return null;
    const levels = order.slice(0, -1).map((slot, position): Level => {
      const cutters = watches.filter((watch): watch is GapWatch => {
        if (watch?.gap.kind !== 'not' || watch.gap.slots.length !== 1) return false;
        const { after, before, checks, slots } = watch.gap;
        const readsOnly = (check: Check): boolean =>
          !check.late && check.slots.every((other) => other === slot || other === slots[0]);
        const isKnown = checks.every((check) => readsOnly(check) || key.implied.has(check));
        return after.at(-1) === slot && before[0] === order[position + 1] && isKnown;
      });
      return { slot, store: tree.searches[0].steps.find((step) => step.slot === slot)?.store ?? 0, cutters };
    });
    const keepsNewestOnly =
      plan.mode === 'recent' &&
      plan.checks.every((check) => key.implied.has(check)) &&
      watches.every((watch) => watch?.keepsLastOnly && watch.isUnconditional && watch.gap.after.length > 0);
    const isWorthIt = keepsNewestOnly || plan.window === null || levels.some((level) => level.cutters.length > 0);
    return levels.length > 0 && isWorthIt ? new Pruner(context, levels, keepsNewestOnly) : null;
  }

  prune(buffers: readonly EventBuffer[]): void {
    const stores = [...new Set(this.levels.map((level) => level.store))];
    const pruned = new Set<Key | null>();
    for (const store of stores) {
      for (const key of buffers[store].lanes.keys()) {
        if (pruned.size !== pruned.add(key).size) this.pruneKey(buffers, stores, key);
      }
    }
    this.pruneCutters(buffers);
  }

  private pruneKey(buffers: readonly EventBuffer[], stores: readonly number[], key: Key | null): void {
    const useful = this.levels.map((level) => buffers[level.store].get(key)?.entries() ?? []);
    this.dropCutOff(useful);
    this.dropUnreached(useful);
    const kept = new Set((this.keepsNewestOnly ? newestChains(useful) : useful).flat());
    for (const store of stores) {
      const lane = buffers[store].get(key);
      if (lane) buffers[store].narrow(lane, (entry) => kept.has(entry));
    }
  }

  /** An event whose `NOT` has been hit lives on only through one of the next level that came before the hit. */
  private dropCutOff(useful: Entry[][]): void {
    for (let position = useful.length - 1; position >= 0; position--) {
      const level = this.levels[position];
      if (level.cutters.length === 0) continue;
      const next = new Lane(useful[position + 1] ?? []);
      useful[position] = useful[position].filter((entry) => {
        const hit = Math.min(...level.cutters.map((cutter) => this.firstHit(cutter, level, entry)));
        return (next.items[next.after(entry.seq)]?.seq ?? Number.POSITIVE_INFINITY) <= hit;
      });
    }
  }

  private dropUnreached(useful: Entry[][]): void {
    for (let position = 1; position < useful.length; position++) {
      const reachedFrom = useful[position - 1][0]?.seq ?? Number.POSITIVE_INFINITY;
      useful[position] = useful[position].filter((entry) => entry.seq > reachedFrom);
    }
  }

  /** Of a `NOT`'s events, only the first after each event that is still held can matter. */
  private pruneCutters(buffers: readonly EventBuffer[]): void {
    for (const level of this.levels) {
      for (const cutter of level.cutters.filter(({ keepsLastOnly }) => !keepsLastOnly)) {
        const hits = new Set(
          Array.from(buffers[level.store].entries(), (entry) => this.firstHit(cutter, level, entry)),
        );
        cutter.sources[0].buffer.sweep(
          () => false,
          (entry) => hits.has(entry.seq),
        );
      }
    }
  }

  private firstHit(cutter: GapWatch, { slot }: Level, entry: Entry): number {
    this.context.rule.resetBudget();
    this.scope.slots[slot] = entry;
    const hit = cutter.firstHit(this.scope, slot, entry.seq);
    this.scope.slots[slot] = null;
    return hit;
  }
}

/** Each level's last event, with the last one before it on each level below. */
function newestChains(useful: readonly Entry[][]): Entry[][] {
  const chains: Entry[][] = [];
  let later: Entry[] = [];
  for (const entries of useful.toReversed()) {
    const lane = new Lane(entries);
    const ends = [...later.map(({ seq }) => lane.before(seq)), entries.length];
    later = [...new Set(ends)].flatMap((end) => entries[end - 1] ?? []);
    chains.push(later);
  }
  return chains;
}
