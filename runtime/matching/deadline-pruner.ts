// Drops the events whose wait a `NOT` has already ended, such as an order that was paid, and what ended it.
import type { CommonKey } from '../../compiler/analysis/keys.js';
import { isOpenToTheRight, triggersOf } from '../../compiler/analysis/triggers.js';
import { slotsOf } from '../../compiler/analysis/walk.js';
import type { PatternPlan } from '../../compiler/plan.js';
import type { Entry } from '../state/entry.js';
import type { Queue } from '../state/queue.js';
import type { RuleContext, Scope } from '../state/runner.js';
import type { GapWatch } from './gaps.js';

export class DeadlinePruner {
  /** The leaf of the events that wait. */
  readonly leaf: number;
  private readonly scope: Scope;
  /** The rule's one gap, if a look at a key's last event settles it, and the anchor is all there is to a match. */
  private readonly plainWatch: GapWatch | null;

  constructor(
    private readonly rule: RuleContext<PatternPlan>,
    private readonly slot: number,
    private readonly watches: readonly GapWatch[],
  ) {
    this.leaf = rule.plan.slots[slot].leaf;
    this.scope = rule.code.newScope();
    const isPlain = rule.plan.slots.length === 2 && watches[0].keepsLastOnly;
    this.plainWatch = isPlain ? watches[0] : null;
  }

  /** Whether one lookup shows that the anchor cannot fire. If so, that is counted, and the caller must drop it. */
  dropsAtSight(anchor: Entry): boolean {
    const { plainWatch, scope, slot } = this;
    if (plainWatch === null) return false;
    scope.slots[slot] = anchor;
    if (!plainWatch.hasEventAfter(scope, slot)) return false;
    this.rule.counts.vetoes[plainWatch.index]++;
    return true;
  }

  prune(anchors: Queue<Entry>): void {
    anchors.retain((anchor) => this.mayFire(anchor));
    this.scope.slots[this.slot] = null;
    // No event so far forbids an anchor that is left, and later anchors look only at later events.
    for (const { gap, sources } of this.watches) {
      if (gap.slots.length === 1) sources[0].buffer.sweep(() => true, null);
    }
  }

  private mayFire(anchor: Entry): boolean {
    const { rule, scope, slot } = this;
    rule.resetBudget();
    scope.slots[slot] = anchor;
    const veto = this.watches.find((watch) => !watch.holds(scope, { first: anchor, last: anchor, lastSlot: slot }));
    if (veto) rule.counts.vetoes[veto.index]++;
    return veto === undefined;
  }
}

/** Null unless some `NOT` begins right after the event that waits, and can be judged from that event alone. */
export function deadlinePrunerFor(
  rule: RuleContext<PatternPlan>,
  key: CommonKey,
  watches: readonly (GapWatch | null)[],
): DeadlinePruner | null {
  const { plan } = rule;
  const { onDeadline } = triggersOf(plan);
  const [slot] = onDeadline;
  if (onDeadline.length !== 1 || plan.leaves[plan.slots[slot].leaf].slots.length > 1) return null;
  const isJudgedEarly = ({ gap }: GapWatch): boolean => {
    const follows = gap.after.includes(slot) && (triggersOf(plan).wait !== null || slotsOf(plan.pattern).length === 1);
    const isKnown = (other: number): boolean => other === slot || gap.slots.includes(other);
    const isReady = gap.checks.every((check) => key.implied.has(check) || (!check.late && check.slots.every(isKnown)));
    return gap.kind === 'not' && isOpenToTheRight(gap) && follows && isReady;
  };
  const early = watches.filter((watch) => watch !== null).filter(isJudgedEarly);
  return early.length > 0 ? new DeadlinePruner(rule, slot, early) : null;
}
