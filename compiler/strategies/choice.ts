import { commonKey } from '../analysis/keys.js';
import { slotsOf } from '../analysis/walk.js';
import type { PatternPlan, RulePlan, Strategy } from '../plan.js';
import { treeOf } from './tree.js';

export interface Choice {
  readonly strategy: Exclude<Strategy, 'auto'>;
  readonly reason: string;
}

/** With more slots than this, a net's tokens multiply faster than its joins thin them out. */
const MAX_SLOTS_FOR_NET = 4;

/** Whether some trigger would go through all pairs of two operands of an `AND`, with nothing of its own to narrow them. */
function repeatsAJoin(plan: PatternPlan): boolean {
  const key = commonKey(plan);
  if (plan.checks.every((check) => check.late || key.implied.has(check))) return false;
  return treeOf(plan, key).searches.some(
    (search) =>
      search.kind === 'merge' &&
      search.checks.length > 0 &&
      search.checks.every((check) => !check.slots.includes(search.anchor)),
  );
}

/** What `auto` picks for a rule, and why. */
export function autoChoice(plan: RulePlan): Choice {
  if (plan.kind !== 'pattern') {
    return {
      strategy: 'tree',
      reason: 'it has no pattern to detect, so all strategies but the reference run it alike',
    };
  }
  // Under `unrestricted` every pair that the net stores fires at the next trigger, so none is stored for nothing.
  const suitsNet =
    plan.mode === 'unrestricted' && plan.window !== null && slotsOf(plan.pattern).length <= MAX_SLOTS_FOR_NET;
  if (suitsNet && repeatsAJoin(plan)) {
    return {
      strategy: 'petri',
      reason: 'it joins the operands of the AND once, where the tree would at every trigger',
    };
  }
  return { strategy: 'tree', reason: 'it stores events, never combinations of them, and joins only at a trigger' };
}
