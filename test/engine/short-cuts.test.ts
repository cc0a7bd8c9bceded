import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile } from '../../index.js';
import { check } from '../properties/support.js';
import { ran, randomEvents, started } from './support.js';

const DAY = 86_400_000;
const usually = (usual, ...others) => fc.oneof({ weight: 12, arbitrary: usual }, fc.constantFrom(...others));

const step = usually(
  fc.record({
    type: usually(fc.constantFrom('A', 'B', 'C'), undefined, ['A', 'B'], 7),
    leap: usually(fc.nat(3), -1, 0.5, DAY, DAY + 1, 400_000 * DAY, 1e16),
    form: usually(fc.constant('number'), 'text', 'none'),
    id: usually(fc.constant(undefined), 'own', 5, null, {}),
    source: usually(fc.constant(undefined), undefined, undefined, 'a'),
    echo: usually(fc.constant(null), 'push', 'close', 'throw'),
  }),
  ...['advance', 'advance', 'heartbeat', 'replace', 'null', 'end', 'close'],
);

const program = compile(
  'RULE pair CONDITION (A -> B)[WindowSize:5ms] ACTION RULE alone CONDITION (A -> NOT C)[WindowSize:4ms] ACTION',
  { limits: { candidates: 9 } },
);

/** All that a user could see. Options, even empty ones, send an event through every check. */
function story(steps, start, options, timeUnit) {
  const seen = [];
  let [now, echo] = [start, null];
  const onDetection = (detection) => {
    const asked = echo;
    echo = null;
    seen.push(detection.toJSON());
    if (asked === 'push') engine.push({ type: 'B', time: now + 1 }, options);
    else if (asked === 'close') engine.close();
    else if (asked === 'throw') throw new Error('from the callback');
  };
  const engine = program.start({ onDetection, timeUnit });
  const others = {
    advance: () => engine.advanceTo(now + 2),
    heartbeat: () => engine.advanceTo(now, { source: 'b' }),
    replace: () => engine.replace(program),
    null: () => engine.push(null, options),
    end: () => engine.end(),
    close: () => engine.close(),
  };
  const push = ({ type, leap, form, id, source, ...rest }) => {
    const time = { number: now + leap, text: new Date(now + Math.min(leap, DAY)).toISOString() }[form];
    if (leap <= DAY + 1) now += leap;
    echo = rest.echo;
    engine.push({ type, time, id }, source ? { source } : options);
  };
  for (const next of steps) {
    try {
      if (typeof next === 'string') others[next]();
      else push(next);
    } catch (error) {
      seen.push(error.message);
    }
    seen.push(engine.now);
  }
  engine.close();
  return [seen, engine.report()];
}

test('push does the same with an event that it checks less', () => {
  const steps = fc.array(step, { maxLength: 40, size: 'max' });
  const property = fc.property(
    steps,
    fc.constantFrom(0, 4e12),
    usually(fc.constant(undefined), 's'),
    (all, start, unit) => {
      expect(story(all, start, undefined, unit)).toEqual(story(all, start, {}, unit));
    },
  );
  check(property, 400);
});

test('an absence that is ruled out before its deadline counts as a veto, and the clock still runs to the last', () => {
  const events = [...randomEvents('AB', 3000), { type: 'A', time: 3000, k: 0 }, { type: 'B', time: 3001, k: 0 }];
  const [early, plain] = ['', 'AND b.v + a.v >= 0'].map((condition) => {
    const { engine, found } = started(
      `CONDITION (A AS a -> NOT B AS b)[WindowSize:30ms] ${condition} PARTITION BY k ACTION`,
    );
    for (const event of events) engine.push({ v: 0, ...event });
    engine.drain();
    return {
      found: found.map(({ id }) => id),
      now: engine.now,
      vetoes: engine.dispatcher.rules[0].counts.vetoes,
    };
  });
  expect(early).toEqual(plain);
  expect(early.now).toBe(3030);
});

test.each(['unrestricted', 'recent', 'chronicle', 'continuous', 'cumulative'])(
  'rules whose stores often expire whole find what the reference finds, in mode %s',
  (mode) => {
    const conditions = [
      '(A AS a -> B AS b)[WindowSize:4ms]',
      '(A AS a -> C AS b)[WindowSize:4ms] AND b.v > a.v',
      '(A AS a -> B -> C AS b)[WindowSize:9ms] AND a.k = b.k',
      '(A -> B -> C)[WindowSize:12ms, StepSize:4ms] PARTITION BY k',
      '(A -> NOT C -> B)[WindowSize:5ms] PARTITION BY k',
      '(B -> A -> NOT C)[WindowSize:5ms]',
    ];
    const rules = conditions.map((condition, i) => `RULE r${i} CONDITION ${condition} MODE ${mode} ACTION`).join('\n');
    const [found, expected] = ['tree', 'reference'].map((strategy) =>
      ran(rules, randomEvents('ABCD', 1500, 2), { strategy }).found.map((detection) => detection.toJSON()),
    );
    expect(found).toEqual(expected);
    expect(new Set(found.map(({ rule }) => rule)).size).toBe(conditions.length);
  },
);

test('a store that has expired whole is let go at its next event, without a sweep', () => {
  const { engine } = ran('RULE r CONDITION (A -> B)[WindowSize:1s] PARTITION BY k ACTION', randomEvents('A', 500));
  engine.push({ type: 'A', time: 1498, k: 0 });
  expect(engine.sizes().get('r')).toBe(501);
  engine.push({ type: 'A', time: 2498, k: 0 });
  expect(engine.sizes().get('r')).toBe(1);
});

test.each([1, 3, 20, 100, 1000])('the event that restarts a store counts towards a limit of %i', (heldState) => {
  for (const pattern of ['A -> B', 'A -> NOT B']) {
    const engine = compile(`CONDITION (${pattern})[WindowSize:1h] ACTION`, { limits: { heldState } }).start();
    for (let time = 0; time < heldState; time++) engine.push({ type: 'A', time });
    expect(() => engine.push({ type: 'A', time: heldState })).toThrow(/holds more than/);
  }
});
