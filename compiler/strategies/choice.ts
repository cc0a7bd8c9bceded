import type { RulePlan, Strategy } from '../plan.js';

export interface Choice {
  readonly strategy: Exclude<Strategy, 'auto'>;
  readonly reason: string;
}

/** What `auto` picks for a rule, and why. */
export function autoChoice(plan: RulePlan): Choice {
  if (plan.kind !== 'pattern') {
    return {
      strategy: 'tree',
      reason: 'it has no pattern to detect, so all strategies but the reference run it alike',
    };
  }
  return { strategy: 'tree', reason: 'it stores events, never combinations of them, and joins only at a trigger' };
}
