import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { compile, HostError, RejectionError } from '../../index.js';
import { ran, started } from './support.js';

const PAIR = 'CONDITION A AS a -> B AS b ACTION call Out(v = a.v)';
const ABSENCE = 'CONDITION (A -> NOT B)[WindowSize:5s] ACTION';
const eventsOf = (found) => found.map(({ events }) => events.join(' '));

describe('push', () => {
  test('quads in the wrong place get a pointer to the right one', () => {
    expect(() => started(PAIR).engine.push({ termType: 'Quad' })).toThrow('give quads to pushQuads');
    expect(() => started(PAIR, { knowledge: [] })).toThrow('new Knowledge(quads)');
  });

  test.each([0, 100])('copies what it needs, so that the object may be reused (maxDelay %i)', (maxDelay) => {
    const rules = 'CONDITION A AS a -> B ACTION call Out(v = a.v, deep = a.p.q, tagged = "x" IN a.tags)';
    const { engine, found } = started(rules, { maxDelay });
    engine.push({ type: 'X', time: 0 });
    const event = { id: 'a', type: 'A', time: 1, v: 1, p: { q: 2 }, tags: ['x', 'y'] };
    engine.push(event);
    event.p.q = 9;
    event.tags[0] = 'z';
    engine.push(Object.assign(event, { id: 'b', type: 'B', time: 2, v: 9 }));
    engine.end();
    expect(found[0].actions).toEqual([{ call: 'Out', values: { v: 1, deep: 2, tagged: true } }]);
  });

  test('takes times, types and ids in each of their forms', () => {
    const { found } = ran(PAIR, [
      { type: ['X', 'A'], time: '1970-01-01T01:00:01+01:00' },
      { id: 7, type: 'A', time: new Date(2000) },
      { time: 2500 },
      { id: 'b', type: 'http://example.org/t#B', time: 3000.9 },
    ]);
    expect(eventsOf(found)).toEqual(['#1 b', '7 b']);
    expect(found[0].time).toBe('1970-01-01T00:00:03.000Z');
  });

  test.each([
    [null, 'malformed', /must be an object/],
    [{ type: 'A' }, 'no-time', /has no time/],
    [{ id: 'x', type: 'A', time: 'soon' }, 'bad-time', /Event x has "soon"/],
    [{ type: 'A', time: Number.POSITIVE_INFINITY }, 'bad-time', /Infinity/],
    [{ type: 'A', time: new Date(Number.NaN) }, 'bad-time', /Invalid Date/],
    [{ type: 5, time: 20 }, 'malformed', /for its type/],
    [{ id: {}, type: 'A', time: 20 }, 'malformed', /for its id/],
    [{ id: 'x', type: 'A', time: 9 }, 'late', /Event x .* is late/],
  ])('refuses %j and goes on', (event, cause, message) => {
    const { engine, found } = ran(PAIR, [{ id: 'a', type: 'A', time: 10 }]);
    expect(() => engine.push(event)).toThrow(RejectionError);
    engine.push({ id: 'b', type: 'B', time: 10 });
    expect(eventsOf(found)).toEqual(['a b']);

    const rejections = [];
    const lenient = started(PAIR, { onReject: (rejection) => rejections.push(rejection) }).engine;
    lenient.advanceTo(10);
    lenient.push(event);
    expect(rejections).toEqual([{ cause, message: expect.stringMatching(message), event }]);
  });

  test('is refused after the end', () => {
    const { engine } = started(PAIR);
    engine.end();
    expect(() => engine.push({ type: 'A', time: 0 })).toThrow(/has ended/);
  });
});

describe('the clock', () => {
  test('maxDelay sorts what is within it, and rejects what is not', () => {
    const late = [];
    const { engine, found } = started(PAIR, { maxDelay: 10, onReject: ({ event }) => late.push(event.id) });
    for (const [id, time] of [
      ['b1', 20],
      ['a1', 10],
      ['a2', 9],
      ['b2', 25],
    ])
      engine.push({ id, type: id[0].toUpperCase(), time });
    expect([late, found]).toEqual([['a2'], []]);
    engine.end();
    expect(eventsOf(found)).toEqual(['a1 b1', 'a1 b2']);
  });

  test('end proves no absence, and drain does', () => {
    const { engine, found } = ran(ABSENCE, [{ id: 'a', type: 'A', time: 0 }]);
    engine.end();
    expect([found.length, engine.report().rules[0].waiting]).toEqual([0, 1]);
    engine.drain();
    expect(found.map(({ timeMs }) => timeMs)).toEqual([5000]);
  });

  test('advanceTo releases held events, and never goes back', () => {
    const { engine, found } = started(ABSENCE, { maxDelay: 60_000 });
    engine.push({ id: 'a', type: 'A', time: 0 });
    engine.advanceTo('1970-01-01T00:00:05Z');
    engine.advanceTo(1000);
    expect([eventsOf(found), engine.now]).toEqual([['a'], 5000]);
    expect(() => engine.advanceTo('later')).toThrow(TypeError);
  });
});

describe('callbacks', () => {
  test('one that throws loses no other detection, and the engine goes on', () => {
    const seen = [];
    const engine = compile(PAIR).start({
      onDetection({ events }) {
        if (seen.push(events.join(' ')) === 1) throw new Error('first');
      },
    });
    engine.push({ id: 'a1', type: 'A', time: 0 });
    engine.push({ id: 'a2', type: 'A', time: 1 });
    expect(() => engine.push({ id: 'b1', type: 'B', time: 2 })).toThrow('first');
    engine.push({ id: 'b2', type: 'B', time: 3 });
    expect(seen).toEqual(['a1 b1', 'a2 b1', 'a1 b2', 'a2 b2']);
  });

  test('one may push, and its event takes its place in time', () => {
    const seen = [];
    const engine = compile(`RULE Quiet ${ABSENCE}\nRULE Reply CONDITION R -> X ACTION`).start({
      onDetection({ rule, events, time }) {
        seen.push(events.join(' '));
        if (rule === 'Quiet') engine.push({ id: 'r', type: 'R', time });
      },
    });
    engine.push({ id: 'a', type: 'A', time: 0 });
    engine.push({ id: 'x', type: 'X', time: 9000 });
    expect(seen).toEqual(['a', 'r x']);
  });

  test('a failing service is thrown or told, with its rule and detection', () => {
    const services = { Out: () => JSON.parse('{') };
    const pushBoth = ({ engine }) => [...'AB'].forEach((type, time) => void engine.push({ type, time }));
    expect(() => pushBoth(started(PAIR, { services }))).toThrow(HostError);
    const errors = [];
    const run = started(PAIR, { services, onError: (error) => errors.push(error) });
    pushBoth(run);
    expect(errors).toMatchObject([{ rule: 'rule1', detection: run.found[0].id, cause: expect.any(SyntaxError) }]);
  });

  test('settled waits for async services, and rejects with their failure', async () => {
    const done = [];
    const Out = async ({ v }) => {
      await null;
      if (v === 2) throw new Error('down');
      done.push(v);
    };
    const { engine } = started(PAIR, { services: { Out } });
    for (const event of [{ type: 'A', v: 1 }, { type: 'A', v: 2 }, { type: 'B' }]) engine.push({ ...event, time: 0 });
    expect(engine.pendingCalls).toBe(2);
    await expect(engine.settled()).rejects.toThrow('Service Out failed in rule rule1: down');
    expect([done, engine.pendingCalls]).toEqual([[1], 0]);
  });

  test('host functions get plain values and never null; an async one is an error', () => {
    const functions = { twice: (x) => 2 * x, later: async () => 1 };
    const { found } = ran(
      'CONDITION A AS a ACTION call Out(v = twice(a.v))',
      [
        { type: 'A', time: 0, v: 4 },
        { type: 'A', time: 0 },
      ],
      { functions },
    );
    expect(found.map(({ actions }) => actions[0].values)).toEqual([{ v: 8 }, {}]);
    expect(() => ran('CONDITION A AS a AND later(a) = 1 ACTION', [{ type: 'A', time: 0 }], { functions })).toThrow(
      /promise/,
    );
  });

  test('a mix of kinds is reported once, with its place', () => {
    const warnings = [];
    const { engine } = started('CONDITION A AS a\nAND a.v > 1 ACTION', {
      onWarning: (warning) => warnings.push(warning),
    });
    for (const time of [0, 1]) engine.push({ type: 'A', time, v: true });
    expect(warnings).toMatchObject([{ code: 'mixed-kinds', line: 2, column: 5 }]);
  });
});

describe('detections', () => {
  test('have different ids even for events that are alike in everything', () => {
    const twins = [...'AABB'].map((type) => ({ id: 'same', type, time: 0 }));
    expect(new Set(ran(PAIR, twins).found.map(({ id }) => id)).size).toBe(4);
  });

  test('print as their JSON', () => {
    const [detection] = ran(
      PAIR,
      [...'AB'].map((type) => ({ id: type, type, time: 0 })),
    ).found;
    expect(inspect(detection)).toBe(inspect(JSON.parse(JSON.stringify(detection))));
  });

  test("users' text never becomes code", () => {
    const name = '"]; throw 1; /* \\';
    const rules = `CONDITION \`${name}\` AS a AND a.\`${name}\` = '*/ throw 2' ACTION call Out(\`__proto__\` = a.\`${name}\`)`;
    const { found } = ran(
      rules,
      [0, 1].map((time) => ({ type: name, time, [name]: '*/ throw 2' })),
    );
    expect(found.map(({ actions }) => JSON.stringify(actions[0].values))).toEqual(
      new Array(2).fill('{"__proto__":"*/ throw 2"}'),
    );
  });
});

test.each([
  ['(A -> Z)[WindowSize:1s]', 'type', 'no event had the type Z'],
  ['(A -> B)[WindowSize:1s] PARTITION BY car', 'partition', 'car'],
  ['(A AS a -> B)[WindowSize:1s] AND a.v > 0 AND a.v = 7', 'condition', 'a.v = 7'],
  ['(A AS a -> B AS b)[WindowSize:1s] AND a.v > b.v', 'condition', 'a.v > b.v'],
  ['A -> NOT X -> B', 'gap', 'NOT X'],
  ['(A -> NOT Z)[WindowSize:1s]', 'waiting', 'deadline'],
  ['(B -> A)[WindowSize:1s]', 'pattern', 'order'],
  ['(A AS a)[WindowSize:1s] AND SUM(a.v) > 5', 'condition', 'SUM(a.v) > 5'],
])('the report says where %s stopped', (condition, cause, words) => {
  const { engine } = ran(
    `CONDITION ${condition} ACTION`,
    [...'AXB'].map((type, time) => ({ type, time, v: time + 1 })),
  );
  expect(engine.report().rules[0].stoppedAt).toMatchObject({ cause, message: expect.stringContaining(words) });
});

test('a misspelt sign, keyword or unit hides no other error in its rule', () => {
  const rules = 'CONDITION (A AS a -> B)[WindowSize:15mins] AND a.k == b.k && ABSS(a.v) > 1 MODE cronicle ACTON';
  expect(() => compile(rules)).toThrow(
    expect.objectContaining({
      diagnostics: [
        'unknown-unit',
        'unknown-operator',
        'unknown-alias',
        'unknown-operator',
        'unknown-function',
        'unknown-mode',
        'unknown-keyword',
      ].map((code) => expect.objectContaining({ code })),
    }),
  );
});
