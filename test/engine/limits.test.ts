import { describe, expect, test } from 'vitest';
import { compile, LimitError, STRATEGIES } from '../../index.js';
import { ran, randomEvents, started } from './support.js';

const thousand = Array.from({ length: 1000 }, (_, time) => ({ type: 'A', time }));
const sixteen = Array.from({ length: 16 }, (_, i) => `T${i}`);

describe.each(STRATEGIES)('under %s', (strategy) => {
  test('too many candidates stop the engine, with the rule and the remedy', () => {
    const { engine } = started('RULE Burst CONDITION A{10} ACTION', {}, { strategy, limits: { candidates: 50_000 } });
    expect(() => thousand.forEach((event) => void engine.push(event))).toThrow(
      /Rule Burst tried .*50,000.*MODE.*--max-candidates/,
    );
    expect(() => engine.push({ type: 'X', time: 1000 })).toThrow(LimitError);
  });

  test('too much state stops the engine', () => {
    const run = () => ran('RULE Hoard CONDITION A -> B ACTION', thousand, { strategy, limits: { heldState: 500 } });
    expect(run).toThrow(/Rule Hoard holds more than 500 .*window.*--max-held-state/);
  });

  test('what has left the window does not count as held', () => {
    const { engine } = ran('CONDITION (A -> B)[WindowSize:50ms] ACTION', thousand, {
      strategy,
      limits: { heldState: 200 },
    });
    expect(engine.report().events).toBe(1000);
  });

  test('with onRuleFailure the other rules go on, also one that shared its leaf', () => {
    const failures = [];
    const rules = 'RULE Wild CONDITION A -> B{6} ACTION\nRULE Tame CONDITION A -> C ACTION';
    const options = { strategy, limits: { candidates: 2000 } };
    const { engine, found } = started(rules, { onRuleFailure: (error) => failures.push(error.rule) }, options);
    [...`A${'B'.repeat(40)}AC`].forEach((type, time) => void engine.push({ type, time }));
    expect(failures).toEqual(['Wild']);
    expect(found.filter(({ rule }) => rule === 'Tame')).toHaveLength(2);
    expect(engine.report().rules[0]).toMatchObject({ failure: { limit: 'candidates' }, held: { events: 0 } });
  });
});

describe('a mode that picks does not try every combination', () => {
  test.each([
    ['recent', 991],
    ['chronicle', 100],
    ['continuous', 991],
    ['cumulative', 100],
  ])('A{10} under %s', (mode, count) => {
    expect(ran('CONDITION A{10} ACTION', thousand, { mode }).found).toHaveLength(count);
  });

  test('cumulative binds a thousand events that have 10^23 combinations', () => {
    const { found } = ran('CONDITION A{10} -> B MODE cumulative ACTION', [...thousand, { type: 'B', time: 1000 }]);
    expect(found.map(({ events }) => events.length)).toEqual([1001]);
  });

  test('the longest count that compiles also runs', () => {
    const events = Array.from({ length: 2000 }, (_, time) => ({ type: 'A', time }));
    expect(ran('CONDITION A{2000} MODE chronicle ACTION', events).found).toHaveLength(1);
    expect(() => compile('CONDITION A{2001} MODE chronicle ACTION')).toThrow(/--max-rule-size/);
  });

  test('an AND of sixteen like operands', () => {
    const rules = `CONDITION (${sixteen.map(() => 'A').join(' AND ')}) MODE chronicle ACTION`;
    expect(ran(rules, thousand, { limits: { candidates: 1000 } }).found).toHaveLength(62);
  });

  test('an AND of sixteen with a join that never holds', () => {
    const pattern = sixteen.map((type) => `${type} AS ${type.toLowerCase()}`).join(' AND ');
    const rules = `CONDITION (${pattern})[WindowSize:200ms] AND t3.v > t9.v + 200 MODE chronicle ACTION`;
    const { engine } = ran(rules, randomEvents(sixteen, 1000), { limits: { candidates: 20_000 } });
    expect(engine.report().rules[0].stoppedAt.message).toContain('t3.v > t9.v + 200');
  });
});

test('keys count as state', () => {
  const events = thousand.map((event, k) => ({ ...event, k }));
  const run = (rules) => () => ran(rules, events, { limits: { heldState: 500 } });
  expect(run('CONDITION B AS b LATEST A AS a BEFORE b BY k ACTION call Out(k = a.k)')).toThrow(LimitError);
  expect(run('CONDITION A ONCE PER k UNTIL B ACTION')).toThrow(LimitError);
});

test('options are checked', () => {
  expect(() => compile('', { limits: { candidate: 5 } })).toThrow(/no limit "candidate"/);
  expect(() => compile('', { limits: { nesting: 0 } })).toThrow(/1 or more/);
  expect(() => compile('', { strategy: 'rete' })).toThrow(/auto, tree/);
  expect(() => compile('CONDITION A ACTION').start({ maxDelay: '5s' })).toThrow(/milliseconds/);
});
