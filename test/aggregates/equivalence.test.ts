import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AGGREGATE_FUNCTIONS } from '../../compiler/plan.js';
import { createAggregateRunner } from '../../runtime/aggregates/runner.js';
import { createReferenceRunner } from '../../runtime/detectors/reference/runner.js';
import { Time } from '../../values/value.js';
import { Harness, planOf } from './harness.js';

const small = fc.integer({ min: 0, max: 5 });
const values = fc.oneof(
  { weight: 25, arbitrary: small },
  fc.constantFrom(null, 0.5, '3', 'text', false, new Time(4), [1, 2]),
  fc.constant(null),
);

const streams = fc
  .array(
    fc.record({
      pause: fc.constantFrom(0, 0, 1, 1, 1, 2, 3, 7, 1e11),
      partition: fc.constantFrom(0, 0, 0, 1),
      passes: fc.constantFrom(true, true, true, false),
      c0: fc.constantFrom('a', 'a', 'a', 'b', 'b', 'c', null),
      c1: values,
      c2: values,
    }),
    { maxLength: 60, size: 'max' },
  )
  .map((events) => {
    const ordinals = [0, 0];
    let time = -9;
    return events.map(({ pause, passes, ...event }, seq) => {
      time += pause;
      return { ...event, seq, time, ordinal: ordinals[event.partition]++, roles: { leaves: passes ? [0] : [] } };
    });
  });

function windowsOf(unit, isStepped) {
  return fc
    .tuple(fc.integer({ min: 2, max: 3 }), fc.nat(12))
    .map(([step, more]) => ({ unit, size: step + more, step: isStepped ? step : null }));
}

function outcome(plans, entries, createFirst, createSecond = createFirst, handOver = -1) {
  let harness = new Harness(createFirst, plans);
  for (const entry of entries) {
    harness.push(entry);
    if (entry.seq !== handOver) continue;
    const next = new Harness(createSecond, plans);
    next.takeOver(harness);
    harness = next;
  }
  const waiting = harness.rules.map(({ runner }) => runner.waiting());
  harness.advanceTo(Infinity);
  return { fired: harness.fired, waiting, counts: harness.rules.map((rule) => rule.counts) };
}

test.each([
  ['no window', fc.constant(null)],
  ['sliding time', windowsOf('time', false)],
  ['stepped time', windowsOf('time', true)],
  ['sliding counts', windowsOf('events', false)],
  ['stepped counts', windowsOf('events', true)],
])('with %s, rules side by side equal the reference, also across a restore', (_, window) => {
  const fn = fc.constantFrom(...AGGREGATE_FUNCTIONS);
  const rule = fc.record({ fn, window, tests: fc.boolean(), rank: fc.constantFrom(0, 50, 95, 100) }).map(planOf);
  const property = fc.property(
    fc.array(rule, { minLength: 1, maxLength: 5 }),
    streams,
    fc.nat(30),
    (plans, entries, at) => {
      const expected = outcome(plans, entries, createReferenceRunner);
      expect(outcome(plans, entries, createAggregateRunner)).toEqual(expected);
      expect(outcome(plans, entries, createAggregateRunner, createAggregateRunner, at)).toEqual(expected);
      expect(outcome(plans, entries, createReferenceRunner, createAggregateRunner, at)).toEqual(expected);
      expect(outcome(plans, entries, createReferenceRunner, createReferenceRunner, at)).toEqual(expected);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 150 });
});
