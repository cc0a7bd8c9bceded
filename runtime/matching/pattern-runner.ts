// Runs a pattern rule on any detector: triggers, deadlines, expiry and saved state.
import { type CommonKey, commonKey } from '../../compiler/analysis/keys.js';
import { consumes, type Triggers, triggersOf } from '../../compiler/analysis/triggers.js';
import type { Lull } from '../../compiler/emit/intake.js';
import type { Gap, PatternPlan } from '../../compiler/plan.js';
import type { Key } from '../../values/key.js';
import type { Entry, Roles } from '../state/entry.js';
import { Queue } from '../state/queue.js';
import type {
  CapturedRunner,
  Copies,
  Held,
  PartialMatch,
  RuleContext,
  Runner,
  SavedRunner,
  Scope,
  Step,
} from '../state/runner.js';
import type { IsExpired } from './buffer.js';
import { consumedAmong, inStreamOrder, type LeafEntries } from './captured.js';
import { type DeadlinePruner, deadlinePrunerFor } from './deadline-pruner.js';
import type { Detector, DetectorKind, DetectorSteps, Expiry } from './detector.js';
import { Fit } from './fit.js';
import { GapWatch, type MatchKey } from './gaps.js';
import { listByLeaf } from './inspection.js';
import { Seekers } from './seeking/seeker.js';
import { Selection } from './selection.js';

/** Fewer waiting events than this cost less to keep until their deadlines than to look at twice. */
const FEW_ANCHORS = 4096;

export class PatternRunner implements Runner {
  readonly phase = 1;
  private readonly fit: Fit;
  private readonly triggers: Triggers;
  private readonly watches: readonly (GapWatch | null)[];
  private readonly stepsByRoles: (readonly Step[])[] = [];
  private readonly selection: Selection;
  private readonly detector: Detector;
  /** Time only grows, so deadlines fall due in the order of their events. */
  private readonly anchors = new Queue<Entry>();
  private readonly deadlinePruner: DeadlinePruner | null;
  private hasAlarm = false;
  private roomUntilSweep = 0;

  constructor(
    private readonly rule: RuleContext<PatternPlan>,
    kind: DetectorKind,
  ) {
    const { plan } = rule;
    const key = commonKey(plan);
    const fit = new Fit(plan.window);
    const matchKeyOf = commonKeyReader(rule, key);
    const ownGaps = kind.ownGaps?.(plan, key) ?? [];
    this.fit = fit;
    this.triggers = triggersOf(plan);
    const seekers = new Seekers(rule);
    this.watches = plan.gaps.map((_, gap) =>
      ownGaps.includes(gap) ? null : new GapWatch({ rule, key, fit, seekers }, gap, matchKeyOf),
    );
    this.selection = new Selection(rule, this.watches, (entry) => seekers.forget(entry));
    this.deadlinePruner = deadlinePrunerFor(rule, key, this.watches);
    const grow = (amount: number): void => {
      this.roomUntilSweep -= amount;
    };
    this.detector = kind.create({ rule, key, fit, selection: this.selection, watches: this.watches, seekers, grow });
  }

  accept(entry: Entry): void {
    const { roles } = entry;
    this.stepsByRoles[roles.index] ??= this.stepsFor(roles);
    const steps = this.stepsByRoles[roles.index];
    for (let i = 0; i < steps.length; i++) steps[i](entry);
  }

  stepsFor(roles: Roles): readonly Step[] {
    const { selection } = this;
    const { adding, searching, addsLast } = this.detectorSteps(roles);
    const firing = this.hasSlotIn(roles, this.triggers.onArrival)
      ? [...searching, (entry: Entry) => selection.finish(entry.time)]
      : [];
    const waiting = this.hasSlotIn(roles, this.triggers.onDeadline) ? [(entry: Entry) => this.wait(entry)] : [];
    // After firing, since a gap that keeps just its last event must not lose that to the trigger.
    const watching = this.watchingSteps(roles);
    const isKept = adding.length + waiting.length + watching.length > 0;
    const detecting = addsLast ? [...firing, ...adding] : [...adding, ...firing];
    return [...detecting, ...waiting, ...watching, ...(isKept ? [() => this.sweepIfDue()] : [])];
  }

  lullFor(leaf: number): Lull | null {
    const { window, leaves } = this.rule.plan;
    const isPlain = window?.unit === 'time' && this.triggers.onDeadline.length === 0 && leaves[leaf].gap === null;
    const lull = isPlain && this.detector.lullFor?.(leaf);
    return lull ? { ...lull, after: window.size } : null;
  }

  wake(instant: number): void {
    const { anchors, selection } = this;
    selection.isDeadline = true;
    this.hasAlarm = false;
    for (let anchor = anchors.peek(); anchor !== undefined; anchor = anchors.peek()) {
      const deadline = this.deadlineOf(anchor);
      const isDue = deadline <= instant;
      // One that is forbidden already is not worth an alarm, but the last keeps the clock running to its deadline.
      if (!isDue && !(anchors.size > 1 && this.deadlinePruner?.dropsAtSight(anchor))) {
        this.setAlarm(deadline);
        break;
      }
      anchors.shift();
      if (!isDue || anchor.consumed) continue;
      this.rule.resetBudget();
      this.detector.search(anchor, this.triggers.deadlineEdge);
      selection.finish(instant);
    }
    selection.isDeadline = false;
  }

  begin(): void {
    this.roomUntilSweep = this.rule.roomAfter(0);
  }

  collect(): void {
    this.deadlinePruner?.prune(this.anchors);
    this.dropExpired();
  }

  held(): Held {
    const { events, partialMatches } = this.detector.held();
    const buffers = this.watches.flatMap((watch) => watch?.sources ?? []);
    return {
      events: buffers.reduce((sum, { buffer }) => sum + buffer.size, events + this.anchors.size),
      partialMatches,
    };
  }

  inspect(): readonly PartialMatch[] {
    const inside = this.detector.inspect();
    // A leaf may store an event that also waits for its deadline.
    const isNew = ({ node, events }: PartialMatch): boolean =>
      !inside.some((other) => other.node === node && other.events[0].seq === events[0].seq);
    return [...inside, ...listByLeaf((keep) => this.retainedBesideDetector(keep)).filter(isNew)];
  }

  waiting(): number {
    return this.anchors.size;
  }

  /** Each event keeps only the roles that it is held for: in the others, what ruled it out may be gone. */
  save(copies: Copies): CapturedRunner {
    const { plan, code } = this.rule;
    // Restoring an event that the deadline pruner has dropped would make it wait again.
    const lists = this.heldByDetector(copies).filter(({ leaf }) => leaf !== this.deadlinePruner?.leaf);
    for (const { leaf, buffer } of this.watches.flatMap((watch) => watch?.sources ?? [])) {
      lists.push({ leaf, entries: buffer.entries() });
    }
    const anchors = this.anchors.toArray();
    const waitingLeaves = new Set(this.triggers.onDeadline.map((slot) => plan.slots[slot].leaf));
    for (const leaf of waitingLeaves) {
      const entries = waitingLeaves.size > 1 ? anchors.filter(({ roles }) => roles.leaves.includes(leaf)) : anchors;
      lists.push({ leaf, entries });
    }
    if (consumes(plan)) lists.push(consumedAmong(lists));
    return { entries: inStreamOrder(lists, code.emitter.layout), data: null };
  }

  restore({ entries }: SavedRunner): void {
    for (const entry of entries) {
      this.rule.resetBudget();
      this.detector.add(entry);
      const waits = this.hasSlotIn(entry.roles, this.triggers.onDeadline);
      if (waits && this.deadlineOf(entry) > this.rule.clock.now) this.wait(entry);
      for (const watch of this.watchingSteps(entry.roles)) watch(entry);
    }
  }

  restored(): void {
    this.detector.restored?.();
  }

  private heldByDetector(copies: Copies): LeafEntries[] {
    const stores = this.detector.leafStores?.();
    if (stores) {
      for (const { buffer } of stores) if (!copies.has(buffer)) copies.set(buffer, buffer.entries());
      return stores.map(({ leaf, buffer }) => ({ leaf, entries: copies.get(buffer) ?? [] }));
    }
    this.collect();
    const lists = this.rule.plan.leaves.map((_, leaf) => ({ leaf, entries: [] as Entry[] }));
    this.detector.retained((entry, leaf) => lists[leaf].entries.push(entry));
    return lists;
  }

  /** The events that gaps and deadlines need, whatever the strategy. */
  private retainedBesideDetector(keep: (entry: Entry, leaf: number) => void): void {
    for (const { buffer, leaf } of this.watches.flatMap((watch) => watch?.sources ?? [])) {
      for (const entry of buffer.entries()) keep(entry, leaf);
    }
    for (const anchor of this.anchors) {
      for (const leaf of anchor.roles.leaves)
        if (this.hasSlotIn({ leaves: [leaf] }, this.triggers.onDeadline)) keep(anchor, leaf);
    }
  }

  private hasSlotIn({ leaves }: Pick<Roles, 'leaves'>, slots: readonly number[]): boolean {
    return slots.some((slot) => leaves.includes(this.rule.plan.slots[slot].leaf));
  }

  private detectorSteps(roles: Roles): DetectorSteps {
    const { detector } = this;
    if (detector.stepsFor) return detector.stepsFor(roles);
    return { adding: [(entry) => detector.add(entry)], searching: [(entry) => detector.search(entry, 'last')] };
  }

  private watchingSteps({ leaves }: Roles): Step[] {
    return this.watches.flatMap((watch) => leaves.flatMap((leaf) => watch?.stepsFor(leaf) ?? []));
  }

  private wait(anchor: Entry): void {
    if (!this.hasAlarm) this.setAlarm(this.deadlineOf(anchor));
    this.anchors.push(anchor);
  }

  private setAlarm(instant: number): void {
    this.hasAlarm = true;
    this.rule.setAlarm(instant);
  }

  private deadlineOf(anchor: Entry): number {
    const { wait } = this.triggers;
    return wait === null ? this.fit.expiry(anchor.time) : anchor.time + wait;
  }

  private sweepIfDue(): void {
    if (--this.roomUntilSweep < 0) this.sweep();
  }

  private dropExpired(): void {
    const expiry = this.expiry();
    for (const watch of this.watches) watch?.sweep(expiry.ofGap(watch.gap));
    this.detector.sweep(expiry);
    if (this.fit.isCounted) this.releasePartitions();
  }

  private releasePartitions(): void {
    const held = new Set<Key>();
    const keep = ({ partition }: Entry): void => void held.add(partition);
    this.detector.retained(keep);
    this.retainedBesideDetector(keep);
    const step = this.rule.plan.window?.step ?? 1;
    this.rule.ordinals?.release(
      (partition) => held.has(partition),
      (ordinal) => ordinal % step === 0,
    );
  }

  private sweep(): void {
    if (this.anchors.size > FEW_ANCHORS) this.collect();
    else this.dropExpired();
    const { events, partialMatches } = this.held();
    this.rule.hold(events + partialMatches);
    this.roomUntilSweep = this.rule.roomAfter(events + partialMatches);
  }

  private expiry(): Expiry {
    const { fit, triggers } = this;
    const oldestAnchor = triggers.wait === null ? undefined : this.anchors.peek();
    // No match to come has its last event before this one, or before now.
    const earliest = fit.earliest(oldestAnchor?.time ?? this.rule.clock.now);
    const ofSlot: IsExpired = fit.isCounted ? this.countedExpiry() : (entry) => entry.time < earliest;
    const ofGap = (gap: Gap): IsExpired => {
      if (gap.kind === 'not' && gap.wait !== null) return (entry) => !oldestAnchor || entry.seq <= oldestAnchor.seq;
      // A rule that waits looks back from a first event that may be as old as the window.
      const looksFurther = gap.after.length === 0 && triggers.onDeadline.length > 0;
      return looksFurther ? (entry) => entry.time < fit.earliest(earliest) : ofSlot;
    };
    return { ofSlot, ofGap, oldestAnchor };
  }

  private countedExpiry(): IsExpired {
    const oldestAnchors = new Map<Key, number>();
    for (const { partition, ordinal } of this.anchors) {
      if (!oldestAnchors.has(partition)) oldestAnchors.set(partition, ordinal);
    }
    return ({ partition, ordinal }) =>
      ordinal < this.fit.earliest(oldestAnchors.get(partition) ?? this.rule.ordinals?.counts.get(partition) ?? 0);
  }
}

function commonKeyReader({ plan, code }: RuleContext<PatternPlan>, key: CommonKey): MatchKey {
  if (key.size === 0) return partitionOf;
  const byLeaf = key.byLeaf.map((terms) => code.keyOf(terms ?? []));
  const bySlot = plan.slots.map(({ leaf }) => byLeaf[leaf]);
  return (scope, slot) => bySlot[slot](scope.slots[slot] as Entry);
}

function partitionOf(scope: Scope, slot: number): Key {
  return (scope.slots[slot] as Entry).partition;
}
