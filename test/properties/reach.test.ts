// Agreement on empty results proves nothing, so each feature must be seen in rules that fire.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AGGREGATE_FUNCTIONS } from '../../compiler/plan.js';
import { compile, MODES } from '../../index.js';
import { replay, scenarios } from '../../tools/testing/index.js';

const SAMPLE = 1400;

function nodesOf(pattern) {
  return pattern ? [pattern, ...(pattern.operands ?? []).flatMap(nodesOf)] : [];
}

const hasNode = (test) => (plan) => nodesOf(plan.pattern).some(test);
const nests = (outer, inner) =>
  hasNode(({ kind, operands }) => kind === outer && operands.some((node) => node.kind === inner));
const hasGap = (kind, test) => (plan) => plan.gaps?.some((gap) => gap.kind === kind && test(gap));
const isOpen = (left, right) => (gap) => !gap.after.length === left && !gap.before.length === right && !gap.wait;
const hasPart = (regex) => (plan) => plan.parts.some(({ text }) => regex.test(text));
const hasWindow = (unit, isStepped) => (plan) =>
  plan.window?.unit === unit && (plan.window.step !== null) === isStepped;

const IN_EVERY_MODE = {
  '->': hasNode(({ kind, repeat }) => kind === 'sequence' && !repeat),
  AND: hasNode(({ kind }) => kind === 'and'),
  OR: hasNode(({ kind }) => kind === 'or'),
  'A{n}': hasNode(({ repeat }) => repeat),
  NOT: hasGap('not', () => true),
  'a collector': (_, { bindings }) =>
    Object.entries(bindings).some(([alias, ids]) => alias[0] === 'c' && ids.length > 0),
  FOR: hasGap('not', ({ wait }) => wait !== null),
  'PARTITION BY': ({ partition }) => partition.length > 0,
  LATEST: ({ latest }) => latest.length > 0,
  ONCE: ({ once }) => once !== null,
};

const WINDOWS = {
  'a time window': hasWindow('time', false),
  'a stepped time window': hasWindow('time', true),
  'a counted window': hasWindow('events', false),
  'a stepped counted window': hasWindow('events', true),
  'no window': ({ window }) => window === null,
};

const IN_SOME_MODE = {
  'AND in ->': nests('sequence', 'and'),
  'OR in ->': nests('sequence', 'or'),
  '-> in AND': nests('and', 'sequence'),
  'OR in AND': nests('and', 'or'),
  '-> in OR': nests('or', 'sequence'),
  'AND in OR': nests('or', 'and'),
  'one alias in two branches': ({ leaves }) => new Set(leaves.map(({ alias }) => alias)).size < leaves.length,
  'a NOT between': hasGap('not', isOpen(false, false)),
  'a NOT that looks back': hasGap('not', isOpen(true, false)),
  'a NOT that waits': hasGap('not', isOpen(false, true)),
  'a NOT that does both': hasGap('not', isOpen(true, true)),
  'a NOT of several events': hasGap('not', ({ slots }) => slots.length > 1),
  'a NOT in a branch': hasGap('not', ({ scope }) => scope !== null),
  'a collector that waits': hasGap('collect', isOpen(false, true)),
  'A{n,}': hasGap('collect', ({ atLeast }) => atLeast > 1),
  ANY: ({ leaves }) => leaves.some(({ types }) => types.any),
  'an equality of two properties': hasPart(/^\w+\.k = \w+\.j$/),
  'an equality through a NOT': hasPart(/^\w+\.k = n\d+\.k$/),
  'a threshold join': hasPart(/^e\d+\.v [<>]=? e\d+\.v$/),
  'an aggregate in a pattern': (plan) => plan.kind === 'pattern' && plan.aggregates.length > 0,
  'ONCE EVERY': ({ once }) => once?.every,
  'ONCE UNTIL': ({ once }) => once?.until,
  'a silence': ({ kind }) => kind === 'silence',
  'a made event': (_, { events }) => events?.some((id) => id.startsWith('urn:')),
  'a third rule in a file': ({ name }) => name === 'rule3',
};

const sample = fc
  .sample(scenarios(), { seed: 1, numRuns: SAMPLE })
  .map((scenario) => ({ ...scenario, detections: replay(scenario) }));

/** The rules of the scenarios in which any fired, each with its detections. */
const fired = sample
  .filter(({ detections }) => detections.length > 0)
  .flatMap(({ rules, mode, detections }) =>
    compile(rules, { mode }).plan.rules.map((plan) => ({
      plan,
      detections: detections.filter(({ rule }) => rule === plan.name),
    })),
  );

function timesSeen(hasFeature) {
  return fired.filter(({ plan, detections }) => detections.some((detection) => hasFeature(plan, detection))).length;
}

test('most scenarios give detections', () => {
  expect(sample.filter(({ detections }) => detections.length > 0).length).toBeGreaterThan(SAMPLE / 2);
});

describe('rules fire with', () => {
  test.each(Object.entries({ ...IN_EVERY_MODE, ...WINDOWS }))('%s, in every mode', (_, hasFeature) => {
    for (const mode of MODES) {
      expect(
        timesSeen((plan, detection) => plan.mode === mode && hasFeature(plan, detection)),
        mode,
      ).toBeGreaterThan(0);
    }
  });

  test.each(Object.entries(IN_SOME_MODE))('%s', (_, hasFeature) => {
    expect(timesSeen(hasFeature)).toBeGreaterThan(1);
  });

  test.each(Object.entries(WINDOWS))('aggregates over %s', (_, hasFeature) => {
    expect(timesSeen((plan) => plan.kind === 'aggregate' && hasFeature(plan))).toBeGreaterThan(1);
  });

  test.each(AGGREGATE_FUNCTIONS)('%s', (name) => {
    expect(timesSeen((plan) => plan.aggregates.some(({ fn }) => fn === name))).toBeGreaterThan(1);
  });
});

test.each([
  ['ties', (event, previous) => event.time === previous?.time],
  ['events on the edge of a window', (event, previous) => event.time - previous?.time === 2000],
  ['events just inside it', (event, previous) => event.time - previous?.time === 999],
  ['times before 1970', ({ time }) => time < 0],
  ['missing keys', ({ k }) => k === undefined],
  ['keys of another kind', ({ k }) => k === '1'],
  ['values that are no numbers', ({ v }) => v === 'x'],
  ['several types', ({ type }) => Array.isArray(type)],
])('histories have %s', (_, hasFeature) => {
  const seen = sample.filter(({ events }) => events.some((event, i) => hasFeature(event, events[i - 1])));
  expect(seen.length).toBeGreaterThan(SAMPLE / 20);
});

test('a failure shrinks to a small rule and history', () => {
  const firesOnPairs = (scenario) => replay(scenario).some(({ events }) => events?.length > 1);
  const { counterexample } = fc.check(
    fc.property(scenarios(), (scenario) => !firesOnPairs(scenario)),
    { seed: 1 },
  );
  const [{ rules, events }] = counterexample;
  expect(events).toHaveLength(2);
  expect(rules.length).toBeLessThan(110);
});
