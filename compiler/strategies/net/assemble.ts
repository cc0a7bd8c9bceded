// The whole net: the pattern's subnet, then the wait for a deadline, the last `NOT`s, and the selection.
import { printDuration } from '../../../grammar/print.js';
import type { CommonKey } from '../../analysis/keys.js';
import { consumes, isOpenToTheRight, triggersOf } from '../../analysis/triggers.js';
import { isJoin } from '../../analysis/walk.js';
import type { PatternPlan } from '../../plan.js';
import { arc, Draft, NO_GUARD } from './draft.js';
import { checkLines, collectorLine, shortened, slotLabel } from './labels.js';
import type { Guard, InhibitorArc, Structure } from './model.js';
import { Negations } from './negations.js';
import { Operators, type Subnet } from './operators.js';

export function assemble(plan: PatternPlan, key: CommonKey): Structure {
  const draft = new Draft();
  const negations = new Negations(plan, key, draft);
  const matches = new Operators(plan, key, draft, {
    gap: null,
    checks: plan.checks.filter((check) => isJoin(check) && !key.implied.has(check)),
    hasCommonKey: key.size > 0,
    fits: plan.window !== null,
    inhibitorsFor: (join) => negations.closedBy(join),
  }).build(plan.pattern);
  addSelection(plan, draft, addTriggers(plan, draft, matches, negations.rest()));
  return draft.structure;
}

/** A match becomes a candidate at once or, if it uses a gap that is open to the right, at its deadline. */
function addTriggers(plan: PatternPlan, draft: Draft, matches: Subnet, inhibitors: readonly InhibitorArc[]): string {
  const candidates = draft.place({ kind: 'candidates', label: 'candidates' });
  const open = plan.gaps.filter(isOpenToTheRight);
  const alwaysWaits = open.some(({ scope }) => scope === null);
  const slots = [...new Set(open.flatMap(({ scope }) => scope ?? []))];
  const branchGuard = (isBound: boolean): Guard => {
    if (alwaysWaits || open.length === 0) return NO_GUARD;
    const names = shortened(slots.map((slot) => slotLabel(plan, slot)).join(', '));
    return { ...NO_GUARD, branch: { slots, isBound }, lines: [`binds ${isBound ? 'any' : 'none'} of ${names}`] };
  };
  if (!alwaysWaits) {
    const closed = inhibitors.filter((inhibitor) => inhibitor.before.length > 0);
    const arcs = [arc('take', matches.place), ...closed, arc('put', candidates)];
    draft.step('immediate', 'complete', arcs, branchGuard(false));
  }
  if (open.length > 0) {
    const { deadlineEdge: edge, wait } = triggersOf(plan);
    const waiting = draft.place({ kind: 'waiting', label: `${matches.label}, waiting`, edge });
    const label = wait === null ? 'window ends' : `after ${printDuration(wait)}`;
    draft.step('immediate', 'wait', [arc('take', matches.place), arc('put', waiting)], branchGuard(true));
    draft.step('deadline', label, [arc('take', waiting), ...inhibitors, arc('put', candidates)]);
  }
  return candidates;
}

function addSelection(plan: PatternPlan, draft: Draft, candidates: string): void {
  const holders = draft.structure.places.filter(
    (place) => place.kind === 'waiting' || (place.kind === 'store' && place.gap === null),
  );
  const resets = consumes(plan) ? holders.map(({ id }) => arc('reset', id)) : [];
  const detections = draft.place({ kind: 'detections', label: plan.name });
  const checks = plan.checks.filter((check) => !isJoin(check));
  const collectors = plan.gaps.flatMap((gap) => (gap.kind === 'collect' ? [collectorLine(plan, gap)] : []));
  const guard = { ...NO_GUARD, checks, lines: [...collectors, ...checkLines(plan, checks)] };
  draft.step('selection', plan.mode, [arc('take', candidates), ...resets, arc('put', detections)], guard);
}
