import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile } from '../../index.js';
import { TimingWheel } from '../../stream/timing-wheel.js';

test('items come out by time and then by arrival, however far apart they are', () => {
  const time = fc.oneof(
    fc.nat(40).map((n) => n / 4),
    fc.nat(9).map((n) => 4096 * n),
    fc.integer({ min: -2e4, max: 2e4 }),
  );
  const steps = fc.array(fc.option(time, { freq: 3 }), { maxLength: 200, size: 'max' });
  const property = fc.property(steps, fc.constantFrom(1, 5000, 1e6), fc.constantFrom(0, 8e15), (times, span, start) => {
    const wheel = new TimingWheel(span);
    const waiting = [];
    for (const time of [...times, ...times.map(() => null)]) {
      const item = { time: start + time, next: null };
      if (time !== null && wheel.add(item)) waiting.push(item);
      waiting.sort((a, b) => a.time - b.time);
      if (time === null && waiting.length > 0) expect(wheel.shift()).toBe(waiting.shift());
      expect(wheel.first === (waiting[0] ?? null) && wheel.size === waiting.length).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

const RULES = `RULE each CONDITION ANY AS e ACTION call Seen(v = e.v, name = e.user.name, id = e.id)
  RULE missing CONDITION A AS a -> NOT B FOR 7ms PARTITION BY k ACTION
  RULE sums CONDITION (B AS b)[WindowSize:10ms, StepSize:5ms] AND COUNT(b) > 1 ACTION`;
const programs = [RULES, `${RULES} RULE more CONDITION A AS a AND a.other > 1 ACTION`].map((rules) => compile(rules));
const step = fc.record({
  offset: fc.oneof(
    { weight: 30, arbitrary: fc.integer({ min: -60, max: 12 }).map((n) => n / 2) },
    fc.constantFrom(5000, 1e14),
  ),
  type: fc.constantFrom('A', 'B', 'C'),
  k: fc.nat(2),
  chance: fc.nat(99),
});

/** All that a caller can see, in the order in which it happens. */
function story(steps, maxDelay: number, start: number, hasWheel: boolean): string[] {
  const seen: string[] = [];
  let [newest, next] = [start, 0];
  const act = () => {
    const { offset, type, k, chance } = steps[next++];
    const time = newest + offset;
    if (offset < 1e14) newest = Math.max(newest, time);
    if (chance === 0 && offset < 1e14) engine.advanceTo(time - maxDelay / 2);
    else
      engine.push({
        type,
        time,
        k,
        v: next / 2,
        other: k,
        user: { name: `u${k}` },
        id: chance % 3 ? undefined : `e${next}`,
      });
  };
  const engine = programs[0].start({
    maxDelay,
    onWarning: ({ message }) => seen.push(message),
    onReject: ({ message }) => seen.push(message),
    onDetection(detection) {
      seen.push(JSON.stringify(detection));
      if (steps[next]?.chance < 15) act();
    },
  });
  if (!hasWheel) {
    engine.sequencer.holder.hold = engine.sequencer.holder.holdInBatch;
    engine.sequencer.openToHold = () => {};
  }
  while (next < steps.length) {
    const { chance } = steps[next];
    if (chance === 98)
      seen.push(
        JSON.stringify(programs[0].start({ maxDelay, snapshot: engine.snapshot(), onWarning() {} }).snapshot()),
      );
    if (chance === 99) engine.replace(programs[next % 2]);
    act();
    seen.push(`${next} ${engine.now} ${engine.nextDue}`);
  }
  engine.drain();
  return seen;
}

test('pushed events that wait in the wheel give what they give from batches, at the same moments', () => {
  const steps = fc.array(step, { maxLength: 150, size: 'max' });
  const property = fc.property(steps, fc.constantFrom(1, 20, 9000), fc.constantFrom(0, 1.7e12), (...input) => {
    expect(story(...input, true)).toEqual(story(...input, false));
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
