// Drops events that no window would, but that can be in no match to come.
import { triggersOf } from '../../../compiler/analysis/triggers.js';
import { cutsOf } from '../../../compiler/strategies/cuts.js';
import { hasOneKey, plainSequenceOf, type Tree } from '../../../compiler/strategies/tree.js';
import type { Entry } from '../../engine/entry.js';
import type { EventBuffer } from '../../matching/buffer.js';
import { Cutter } from '../../matching/cutter.js';
import type { DetectorContext, Expiry } from '../../matching/detector.js';
import { Lane } from '../../matching/lane.js';

/** A key with no more events than this on any level costs less to keep than to look at. */
const SMALL_LANE = 2;

export class Pruner {
  /** Whether there is anything to gain. */
  readonly isUseful: boolean;
  /** Later gaps first, since what they drop may be all that kept an earlier event. */
  private readonly cutters: readonly Cutter[];
  /** For a plain sequence with one key: the leaves of its slots but the last. */
  private readonly levels: readonly number[];
  /** Under `recent` with nothing but the key to join, only the newest chain to each level can be picked. */
  private readonly keepsNewestOnly: boolean;

  /** `buffersByLeaf` may be filled later. */
  constructor(
    context: DetectorContext,
    tree: Tree,
    private readonly buffersByLeaf: readonly (readonly EventBuffer[])[],
  ) {
    const { rule, key, watches } = context;
    const { plan } = rule;
    const { onDeadline, wait } = triggersOf(plan);
    // Where first events wait for their deadlines they are in no store, and a window bounds the rest.
    const cuts = onDeadline.length > 0 && wait === null ? [] : cutsOf(plan, key);
    const order = hasOneKey(tree, plan) ? (plainSequenceOf(tree, plan) ?? []) : [];
    this.cutters = cuts.sort((a, b) => b.gap - a.gap).map((cut) => new Cutter(context, cut, buffersByLeaf));
    this.levels = order.slice(0, -1).map((slot) => plan.slots[slot].leaf);
    this.keepsNewestOnly =
      plan.mode === 'recent' &&
      plan.checks.every((check) => key.implied.has(check)) &&
      watches.every((watch) => watch?.keepsLastOnly && watch.isUnconditional && watch.gap.after.length > 0);
    const isUnbounded = plan.window === null;
    this.isUseful =
      cuts.some(({ gap }) => isUnbounded || plan.gaps[gap].kind === 'not') ||
      (this.levels.length > 0 && (isUnbounded || this.keepsNewestOnly));
  }

  /** Whether each event that the rule stores supersedes the one before it with its key. */
  get keepsLastOnly(): boolean {
    return this.keepsNewestOnly && this.levels.length === 1;
  }

  prune({ oldestAnchor }: Expiry): void {
    for (const cutter of this.cutters) cutter.dropCutOff(oldestAnchor);
    if (this.levels.length > 1 || this.keepsNewestOnly) this.pruneSequence();
    for (const cutter of this.cutters) cutter.dropUnwatched();
  }

  private pruneSequence(): void {
    const byLevel = this.levels.map((leaf) => this.buffersByLeaf[leaf][0]);
    const buffers = [...new Set(byLevel)];
    for (const key of new Set(buffers.flatMap((buffer) => buffer.keysWithOver(SMALL_LANE)))) {
      const lanes = byLevel.map((buffer) => buffer.get(key) ?? new Lane([]));
      const isUseful = this.keepsNewestOnly ? inNewestChains(lanes) : isReached(lanes);
      for (const buffer of buffers) {
        const lane = buffer.get(key);
        if (lane) buffer.narrow(lane, (entry) => isUseful(entry, lane));
      }
    }
  }
}

type IsUseful = (entry: Entry, lane: Lane) => boolean;

/** An event is of use only after one on each level below it. */
function isReached(lanes: readonly Lane[]): IsUseful {
  const reachedFrom = new Map<Lane, number>();
  let seq = -1;
  for (const lane of lanes) {
    if (!reachedFrom.has(lane)) reachedFrom.set(lane, seq);
    seq = lane.items[lane.after(seq)]?.seq ?? Number.POSITIVE_INFINITY;
  }
  return (entry, lane) => entry.seq > (reachedFrom.get(lane) ?? -1);
}

/** Each level's last event, with the last one before it on each level below. */
function inNewestChains(lanes: readonly Lane[]): IsUseful {
  const kept = new Map<Lane, Set<Entry>>();
  let later: Entry[] = [];
  for (const lane of lanes.toReversed()) {
    const ends = new Set([...later.map(({ seq }) => lane.before(seq)), lane.items.length]);
    later = [...ends].filter((end) => end > lane.head).map((end) => lane.items[end - 1]);
    const known = kept.get(lane) ?? new Set();
    for (const entry of later) known.add(entry);
    kept.set(lane, known);
  }
  return (entry, lane) => kept.get(lane)?.has(entry) ?? false;
}
