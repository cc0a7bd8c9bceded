import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { compile, LimitError, MODES, type PlainEvent } from '../../index.js';
import { petriDetector } from '../../runtime/detectors/petri/detector.js';
import type { Detector } from '../../runtime/matching/detector.js';
import { patternRules, replay, scenarios } from '../../tools/testing/index.js';

function eventsOf(types: readonly string[]): PlainEvent[] {
  return types.map((type, time) => ({ type, time, key: time % 3 }));
}

function pushAll(condition: string, types: readonly string[], limits = {}) {
  const engine = compile(`CONDITION ${condition} ACTION`, { strategy: 'petri', limits }).start();
  for (const event of eventsOf(types)) engine.push(event);
  return engine;
}

describe.each(MODES)('under %s', (mode) => {
  it('agrees with the reference, also when it is swept or hands over to the tree and back', () => {
    const property = fc.property(scenarios(patternRules()), fc.integer({ min: 1, max: 8 }), (given, after) => {
      const scenario = { ...given, mode };
      const expected = replay(scenario, { strategy: 'reference' });
      expect(replay(scenario, { strategy: 'petri', sweep: true })).toEqual(expected);
      expect(replay(scenario, { strategy: 'petri', restart: { after, strategy: 'tree' } })).toEqual(expected);
      expect(replay(scenario, { strategy: 'tree', restart: { after, strategy: 'petri' } })).toEqual(expected);
    });
    fc.assert(property, { seed: 7 + MODES.indexOf(mode), numRuns: 60 });
  }, 60_000);
});

it.each([
  ['an AND of 16 operands', Array.from({ length: 16 }, (_, i) => `T${i}`), ' AND '],
  ['a sequence of 500', Array.from({ length: 500 }, (_, i) => `T${i}`), ' -> '],
])('detects %s', (_, types, operator) => {
  const events = eventsOf(operator === ' AND ' ? types.toReversed() : types);
  const detections = replay({ rules: `CONDITION ${types.join(operator)} ACTION`, events }, { strategy: 'petri' });
  expect(detections.map((detection) => detection.events.length)).toEqual([types.length]);
});

describe('a token explosion', () => {
  it('is refused within one event', () => {
    expect(() => pushAll('A{30} MODE chronicle', Array(29).fill('A'), { candidates: 10_000 })).toThrow(LimitError);
  });

  it('is refused when it builds up over many', () => {
    const types = [...Array(200).fill('A'), ...Array(200).fill('B')];
    expect(() => pushAll('A -> B -> C', types, { heldState: 10_000 })).toThrow(/heldState/);
  });
});

it.each([
  ['a window', '(A -> B -> C)[WindowSize:10ms]', 'AB'],
  ['consumption', 'A -> B -> C MODE chronicle', 'ABC'],
  ['recent', 'A -> B -> C MODE recent', 'AB'],
  ['a NOT between neighbours', 'A -> NOT A -> A PARTITION BY key', 'A'],
  ['deadlines', 'A -> NOT B FOR 5ms', 'AAB'],
])('keeps its marking small by %s', (_, condition, cycle) => {
  const [{ held }] = pushAll(condition, [...cycle.repeat(1000)]).report().rules;
  expect(held.events + held.partialMatches).toBeLessThan(25);
});

it('hands the tree an event that it holds for only one of two equal leaves', () => {
  const rules = 'CONDITION (X -> A -> B) OR (A -> C) ACTION';
  const scenario = { rules, events: eventsOf(['A', 'C']) };
  expect(replay(scenario, { strategy: 'petri', restart: { after: 1, strategy: 'tree' } })).toHaveLength(1);
});

it('lists its tokens by place, up to a cap', () => {
  const create = vi.spyOn(petriDetector, 'create');
  pushAll('A -> B -> C', ['A', 'A', 'B']);
  pushAll('A -> B', Array(1500).fill('A'));
  const [few, many] = create.mock.results.map(({ value }) => (value as Detector).inspect());
  create.mockRestore();
  expect(few.map(({ node, events }) => `${node}: ${events.map(({ time }) => time)}`)).toEqual([
    'p0: 0',
    'p0: 1',
    'p2: 0,2',
    'p2: 1,2',
  ]);
  expect(many).toHaveLength(1000);
});
