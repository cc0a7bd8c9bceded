import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MODES } from '../../index.js';
import { PatternWriter } from '../../tools/testing/arbitraries/pattern-writer.js';
import { patternSketch } from '../../tools/testing/arbitraries/patterns.js';
import { histories, replay } from '../../tools/testing/index.js';
import { LAWS, ruleOf, substitute } from './laws.js';
import { anyStrategy, check, stream } from './support.js';

function operand(prefix) {
  return patternSketch(2).map(
    (sketch) => `(${new PatternWriter(prefix).write(sketch, { left: false, right: false })})`,
  );
}

/** Tied candidates may collect different events, and a `NOT` can hold no gap. */
function operandsFor({ left }, extent) {
  const refused = left.includes('NOT') ? /NOT| AS .c\d/ : extent === 'events' ? / AS .c\d/ : null;
  const suited = (prefix) => operand(prefix).filter((text) => !refused?.test(text));
  return fc.record({ P: suited('p'), Q: suited('q'), R: suited('r') }, { noNullPrototype: true });
}

/** Detections of one instant are compared in any order. */
function holds(law, extent, operands, scenario, strategy) {
  const [left, right] = [law.left, law.right].map((side) =>
    replay({ ...scenario, rules: ruleOf(substitute(side, operands)), drain: true }, { strategy })
      .map(({ time, events, bindings }) => [time, events, extent === 'yes' && Object.entries(bindings).sort()])
      .map((detection) => JSON.stringify(detection))
      .sort(),
  );
  return law.within ? left.every((detection) => right.includes(detection)) : left.join() === right.join();
}

describe.each(LAWS)('$left against $right', (law) => {
  const modesWhere = (extent) => MODES.filter((mode) => law.holds[mode] === extent);

  for (const extent of ['yes', 'events'].filter((extent) => modesWhere(extent).length > 0)) {
    test(`holds ${extent === 'yes' ? 'fully' : 'for events'} under ${modesWhere(extent).join(', ')}`, () => {
      const scenario = fc.record({
        events: histories({ maxLength: 12 }),
        mode: fc.constantFrom(...modesWhere(extent)),
      });
      const property = fc.property(operandsFor(law, extent), scenario, anyStrategy, (...drawn) =>
        holds(law, extent, ...drawn),
      );
      check(property, 50);
    });
  }

  if (law.counterexample) {
    test.each(MODES.filter((mode) => law.holds[mode] !== 'yes'))('has a counterexample under %s', (mode) => {
      const scenario = { mode, events: stream(law.counterexample.events) };
      const claimed = law.holds[mode] === 'no' ? 'events' : 'yes';
      expect(holds(law, claimed, law.counterexample, scenario, 'reference')).toBe(false);
    });
  }
});
