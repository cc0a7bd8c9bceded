import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { shardingOf } from '../../compiler/analysis/sharding.js';
import { compile } from '../../index.js';
import { chainedRules, histories, ruleFiles, scenarios } from '../../tools/testing/index.js';
import { check } from '../properties/support.js';
import { runSharded, runSingle } from './simulate.js';

const numRuns = 250;

const isSpread = (rules) => shardingOf(compile(rules).plan).rules.some(({ key }) => key.length > 0);

/** Keys that differ between leaves, and clauses and chains that the generated rules seldom line up with a key. */
const trickyRules = fc
  .subarray(
    [
      '(A AS a -> B AS b)[WindowSize:5s] AND a.k = b.j ACTION',
      '(A AS a AND B AS b)[WindowSize:5s] AND a.k = b.j ACTION',
      '(A AS a -> A AS b)[WindowSize:5s] AND a.k = b.j AND a.v > 1 ONCE PER b.j UNTIL C ACTION',
      '(A AS a -> NOT B AS b)[WindowSize:3s] AND a.k = b.j ACTION',
      '(A AS a -> NOT B AS b)[WindowSize:3s] AND a.k = b.k ONCE PER k UNTIL C ACTION',
      '(B* AS b -> A AS a)[WindowSize:3s] AND a.k = b.j ACTION',
      '(A AS a -> B AS b)[WindowSize:5s] AND STR(a.k) = STR(b.k) ACTION',
      'A AS a LATEST B AS p BEFORE a BY k ACTION call Out(v = p.v)',
      'A AS a ONCE PER k UNTIL B ACTION',
      'A AS a AND a.v > 1 ACTION new M(k = a.k, j = a.j)',
      '(A AS a -> C AS c)[WindowSize:4s] AND a.j = c.j ACTION new M(k = c.j, j = a.v)',
      '(M -> NOT C)[WindowSize:2s] PARTITION BY k ACTION',
      'B ONCE PER k UNTIL M ACTION',
      'M ACTION',
      '(NOT C)[WindowSize:2s, StepSize:1s] ACTION',
    ],
    { minLength: 1, maxLength: 3 },
  )
  .map((rules) => rules.map((rule) => `CONDITION ${rule}`).join('\n'));

/** Some share an id, some have none, and neighbours change places. */
const untidyHistories = fc
  .tuple(histories(), fc.array(fc.nat(17), { maxLength: 5 }), fc.constantFrom('own', 'own', 'same', 'none'))
  .map(([history, swaps, ids]) => {
    const events = history.map((event) => ({ ...event, id: { own: event.id, same: 'e', none: undefined }[ids] }));
    for (const at of swaps) events.splice(at + 3, 0, ...events.splice(at, 1));
    return events;
  });

const layouts = fc.record({
  shards: fc.constantFrom(2, 3, 4),
  pieceSize: fc.constantFrom(1, 5, 20),
  savesEvery: fc.constantFrom(0, 0, 3),
  maxDelay: fc.constantFrom(undefined, undefined, 0, 1500),
});

describe('a sharded run has the detections, ids and rejections of a single one', () => {
  test.each([
    ['for any rules', ruleFiles()],
    ['for rules that are spread', ruleFiles().filter(isSpread)],
    ['for chains that are spread', chainedRules().filter(isSpread), numRuns / 5],
    ['for keys that differ within a rule', trickyRules],
  ])('%s', (_, rules, runs = numRuns) => {
    let detections = 0;
    check(
      fc.property(scenarios(rules, untidyHistories), layouts, (scenario, layout) => {
        const single = runSingle(scenario, layout);
        expect(runSharded(scenario, layout)).toEqual(single);
        detections += single.detections.length;
      }),
      runs,
    );
    expect(detections).toBeGreaterThan(runs / 2);
  });
});
