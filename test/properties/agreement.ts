import assert from 'node:assert/strict';
import fc from 'fast-check';
import { aggregateRules, histories, replay, scenarios, sequenceRules } from '../../tools/testing/index.js';
import { optionsFor, upkeep } from './support.js';

/** Brute force can afford long histories only for narrow rules. */
export const cases = fc.oneof(
  { arbitrary: scenarios(), weight: 9 },
  { arbitrary: scenarios(fc.oneof(sequenceRules(), aggregateRules()), histories({ maxLength: 50 })), weight: 1 },
);

/** The strategies, with sweeps and restarts, give what an undisturbed reference gives. */
export function agreement(someCases, strategies) {
  return fc.property(someCases, upkeep, (scenario, care) => {
    const expected = replay(scenario, { strategy: 'reference' });
    for (const strategy of strategies) {
      const actual = replay(scenario, optionsFor(strategy, care, scenario.rules));
      assert.deepEqual({ [strategy]: actual }, { [strategy]: expected });
    }
  });
}
