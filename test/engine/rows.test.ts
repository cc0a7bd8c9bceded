import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { numberedRules } from '../../benchmarks/workloads/rules.js';
import { BatchBuilder } from '../../events/builder.js';
import { pathsIn } from '../../formats/open.js';
import { compile, Knowledge } from '../../index.js';
import { readPlainPath } from '../../runtime/access/plain.js';
import { Dispatcher } from '../../runtime/dispatch/dispatcher.js';
import { turtle } from '../knowledge/helpers.js';

const STEPPED = '(A AS a)[WindowSize:40ms, StepSize:20ms]';
const CONDITIONS = [
  '(A AS a -> A AS b)[WindowSize:30ms] AND a.v > 2 AND b.s = "x" PARTITION BY k ACTION new P(v = a.v, id = ID(b))',
  '(A AS a -> NOT B AS b)[WindowSize:9ms] AND a.v <= 0 AND b.v IN (1, "3", "x") PARTITION BY k ACTION',
  'A AS a AND a.v = 3 ACTION new A2(k = a.k)',
  'A AS a AND a.v = "2" PARTITION BY s ACTION',
  'A AS a AND a.v = 4 ACTION',
  'A AS a AND a.v >= 4 AND a.s != "y" ACTION',
  'B AS b AND b.s != "y" ACTION',
  'B AS b AND b.v + 1 > 4 ONCE UNTIL A ACTION',
  `${STEPPED} AND AVG(a.v) > 1 PARTITION BY k ACTION new M(mean = AVG(a.v), last = a.s, id = ID(a))`,
  `${STEPPED} AND SUM(a.v) < 9 PARTITION BY k ACTION new M(sum = SUM(a.v), last = a.s)`,
  `${STEPPED} AND AGGREGATE(a, 'v', {a.k}, SUM) > 3 ACTION new M(k = a.k, at = TIME(a))`,
  `${STEPPED} AND AGGREGATE(a, 'v', {a.k, a.s}, MAX) > 2 ACTION new M(k = a.k)`,
  `${STEPPED} AND COUNT(a) > 1 PARTITION BY s ACTION new M(n = COUNT(a), distinct = COUNT_DISTINCT(a.v))`,
  `${STEPPED} AND a.s = "x" AND SUM(a.v) > 1 PARTITION BY k ACTION`,
  '((A OR B) AS a)[WindowSize:30ms, StepSize:7ms] AND SUM(a.v) > 5 PARTITION BY k ACTION new M(v = a.v)',
  '(A AS a)[WindowSize:50ms, StepSize:50ms] AND AVG(a.v) > 1 ACTION',
];

const WITH_KNOWLEDGE = [
  'A AS a AND a.k.limit > 1 PARTITION BY k.site ACTION',
  'A AS a AND a.k.site = "http://example.org/x" ACTION',
  'A AS a AND a.k.limit < a.v ACTION new K(limit = a.k.limit)',
  '(A AS a -> B AS b)[WindowSize:9ms] AND a.k.limit > b.k.limit PARTITION BY k.site ACTION new K(limit = a.k.limit)',
  `${STEPPED} AND SUM(a.v) > a.k.limit PARTITION BY k ACTION new K(limit = a.k.limit)`,
  `${STEPPED} AND SUM(a.v) > 1 PARTITION BY k.site ACTION new K(sum = SUM(a.v))`,
  `${STEPPED} AND SUM(a.k.limit) > 1 PARTITION BY k ACTION new K(sum = SUM(a.k.limit))`,
];

const odd = fc.constantFrom(null, '2', '3', 'x', true, 2.5, [1, 2], [3], { v: 1 });
const mostly = (usual) => fc.oneof({ weight: 12, arbitrary: usual }, { weight: 1, arbitrary: odd });
const events = fc.array(
  fc.record({
    type: fc.constantFrom('A', 'A', 'A', 'A', 'A', 'B', 'C'),
    gap: fc.constantFrom(0, 0, 0.5, 1, 1, 2, 3, 30),
    k: mostly(fc.constantFrom('p', 'q', 'r', '1', 1)),
    s: mostly(fc.constantFrom('x', 'y', 'y', 'y')),
    v: mostly(fc.nat(4)),
    endsBatch: fc.nat(9).map((n) => n === 0),
  }),
  { maxLength: 150, size: 'max' },
);

const TYPES = { A: ['A'], B: ['B'], C: ['C'] };

function pushEach(engine, stream, _, between) {
  for (const event of stream) {
    engine.push(event);
    if (event.endsBatch) between();
  }
}

function pushBatches(engine, stream, program, between) {
  const builder = new BatchBuilder(pathsIn({ needs: program.blueprint.needs }));
  for (const [line, event] of stream.entries()) {
    const { id, time, type } = event;
    const read = (path) => readPlainPath(event, path);
    builder.add({ id, time, line, file: '', types: TYPES[type], isNode: false, isGraph: false, read });
    if (!event.endsBatch && line < stream.length - 1) continue;
    const batch = builder.seal();
    engine.pushSlice({ batch, from: 0, to: batch.length });
    if (event.endsBatch) between();
  }
}

const FACTS = turtle('<p> :limit 1, 3; :site :x. <q> :limit 2; :site :x, :y. <r> :site :y; :limit 0.');

/** The knowledge changes between batches, and at each detection. */
function outcome(program, stream, feed, hasKnowledge = false) {
  const [found, warnings, failures] = [[], [], []];
  const knowledge = hasKnowledge ? new Knowledge(FACTS.slice(1)) : undefined;
  let changes = 0;
  const change = () => {
    changes++;
    knowledge?.add(FACTS[(3 * changes) % FACTS.length]).delete(FACTS[changes % FACTS.length]);
  };
  const engine = program.start({
    knowledge,
    onDetection(detection) {
      found.push(JSON.stringify(detection));
      change();
    },
    onWarning: ({ message, line }) => warnings.push(`${line} ${message}`),
    onRuleFailure: ({ message }) => failures.push(`${engine.now} ${message}`),
  });
  feed(engine, stream, program, change);
  const { now } = engine;
  const { events, rules } = engine.report();
  engine.drain();
  return { found, warnings: warnings.sort(), failures, now, events, rules };
}

test.each([
  ['without knowledge', CONDITIONS, false],
  ['as the knowledge changes', [...WITH_KNOWLEDGE, CONDITIONS[0], CONDITIONS[8]], true],
])('rows of batches give what the same events give one by one, %s', (_, choices, hasKnowledge) => {
  const limit = fc.constantFrom(1e6, 1e6, 1e6, 7);
  const property = fc.property(
    fc.subarray(choices, { minLength: 1, maxLength: 4 }),
    events,
    limit,
    (conditions, drawn, heldState) => {
      const rules = conditions.map((condition, i) => `RULE r${i} CONDITION ${condition}`).join('\n');
      const program = compile(rules, { limits: { heldState } });
      let time = 1000;
      const stream = drawn.map(({ gap, ...event }, i) => {
        time += gap;
        return { ...event, id: `e${i}`, time };
      });
      expect(outcome(program, stream, pushBatches, hasKnowledge)).toEqual(
        outcome(program, stream, pushEach, hasKnowledge),
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test.each([
  ['a filter refuses', 'CONDITION A AS a AND a.s = "x" PARTITION BY k ACTION'],
  ['a filter on the knowledge refuses', 'CONDITION A AS a AND a.k.limit > 5 ACTION', [true]],
  ['an index refuses', numberedRules(50, (n) => `A AS a AND a.s = "x${n}"`)],
  ['a stepped window sums', 'CONDITION (A AS a)[WindowSize:1h, StepSize:1h] AND AVG(a.v) > 9 PARTITION BY k ACTION'],
])('rows that %s are not dispatched', (_, rules, ways = [false, true]) => {
  const deliver = vi.spyOn(Dispatcher.prototype, 'deliver');
  const stream = Array.from({ length: 1000 }, (_, time) => ({ id: `e${time}`, type: 'A', time, k: 'p', s: 'y', v: 1 }));
  for (const hasKnowledge of ways) outcome(compile(rules), stream, pushBatches, hasKnowledge);
  expect(deliver.mock.calls.length).toBeLessThan(10);
  deliver.mockRestore();
});

test('a node that is summed has what the knowledge said of it when it came', () => {
  const program = compile(`CONDITION ${STEPPED} AND SUM(a.v) > a.limit ACTION new K(sum = SUM(a.v))`);
  const knowledge = new Knowledge(turtle('<e1> :limit 1.'));
  const sums = [];
  const engine = program.start({ knowledge, onDetection: ({ actions }) => sums.push(actions[0].values.sum) });
  const builder = new BatchBuilder(pathsIn({ needs: program.blueprint.needs }));
  for (const [time, id] of ['e0', 'e1', 'e2'].entries()) {
    const read = (path) => readPlainPath({ v: 1 }, path);
    const types = id === 'e2' ? TYPES.C : TYPES.A;
    builder.add({ id, time, line: time, file: '', types, isNode: true, isGraph: true, read });
  }
  engine.pushSlice({ batch: builder.seal(), from: 0, to: 3 });
  knowledge.replace(turtle('<e1> :limit 9.'));
  engine.advanceTo(20);
  expect(sums).toEqual([2]);
});
