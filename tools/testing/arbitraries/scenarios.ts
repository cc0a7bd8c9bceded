import fc from 'fast-check';
import type { Scenario } from '../replay.js';
import { chance } from './choices.js';
import { ruleFiles } from './files.js';
import { histories, type TimedEvent } from './histories.js';
import { mode } from './rules.js';

/** Rules, a mode and a history: all that `replay` needs. */
export function scenarios(
  rules: fc.Arbitrary<string> = ruleFiles(),
  events: fc.Arbitrary<TimedEvent[]> = histories(),
): fc.Arbitrary<Scenario> {
  return fc.record({ events, rules, mode, drain: chance(75) }, { noNullPrototype: true });
}
