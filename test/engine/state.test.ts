import { describe, expect, test } from 'vitest';
import { ran, randomEvents } from './support.js';

const KEYS = 10;

describe('state that cannot matter any more is dropped', () => {
  test.each([
    ['recent over a sequence', 'A -> B -> C -> D PARTITION BY k MODE recent', 'ABCD'],
    ['recent with an inferred key', 'A AS a -> B AS b -> C AS c AND a.k = b.k AND b.k = c.k MODE recent', 'ABCD'],
    ['recent with a count', 'A{3} -> B PARTITION BY k MODE recent', 'AAAB'],
    ['neighbours', 'A AS a -> NOT A -> A AS b AND b.v > a.v PARTITION BY k', 'A'],
    ['neighbours by equality', 'A AS a -> NOT A AS n -> A AS b AND b.k = a.k AND n.k = a.k', 'A'],
    ['three neighbours', 'A AS a -> NOT A -> A -> NOT A -> A AS c AND c.v > a.v PARTITION BY k', 'A'],
    ['a NOT with a condition', 'A AS a -> NOT B AS n -> C AND n.v > a.v - 50 PARTITION BY k', 'ABC'],
    ['a NOT after an OR', '(A AS a OR D AS d) -> NOT B -> C', 'ABCD'],
    ['a NOT of a sequence', 'A -> NOT (B -> D) -> C', 'ABCD'],
    ['a NOT beside a collector', 'A -> (B+ AND NOT D) -> C', 'ABCD'],
    ['a NOT before a wait', 'A -> NOT B -> C -> NOT D FOR 2ms', 'ABCD'],
    ['a wait with a condition', 'A AS a -> NOT B AS b FOR 20ms AND b.v > a.v PARTITION BY k', 'AB'],
    ['chronicle that keeps up', 'A -> B -> C PARTITION BY k MODE chronicle', 'ABBBCCC'],
    ['a window', '(A -> B -> C)[WindowSize:50ms] PARTITION BY k', 'ABC'],
    ['a counted window', '(A -> B)[WindowSize:4events] PARTITION BY k', 'AB'],
  ])('%s', (_, pattern, types) => {
    const rules = `CONDITION ${pattern} ACTION`;
    const events = randomEvents(types, 30_000, KEYS);
    const { engine, found } = ran(rules, events);
    expect(found.length).toBeGreaterThan(100);
    expect(engine.report().rules[0].held.events).toBeLessThan(10 * KEYS);

    // Reports sweep, so this compares a run that prunes all the time with one that never does.
    const head = events.slice(0, 600);
    const pruned = ran(rules, []);
    for (const event of head) {
      pruned.engine.push(event);
      pruned.engine.report();
    }
    expect(JSON.stringify(pruned.found)).toBe(JSON.stringify(ran(rules, head, { pruning: false }).found));
  });

  test('a key that has gone quiet is forgotten', () => {
    const events = Array.from({ length: 50_000 }, (_, time) => ({ type: 'A', time, k: time }));
    const { engine } = ran('CONDITION (A -> B)[WindowSize:100ms] PARTITION BY k ONCE EVERY 1s ACTION', events);
    expect(engine.report().rules[0].held).toEqual({ events: 100, partialMatches: 0 });
  });

  test('a rule that looks back and waits keeps its events for both spans', () => {
    const { engine, found } = ran('CONDITION (A AND NOT B)[WindowSize:10ms] ACTION', [
      { type: 'B', time: 0 },
      { type: 'A', time: 9 },
      { type: 'X', time: 18 },
    ]);
    engine.report();
    engine.drain();
    expect(found).toEqual([]);
  });
});

describe('sharing', () => {
  const rules = ['C', 'D', 'E']
    .map((last) => `CONDITION (A -> ${last})[WindowSize:1s] PARTITION BY k ACTION`)
    .join('\n');
  const events = randomEvents('ACDE', 400);
  const held = ({ engine }) => engine.report().rules.reduce((sum, rule) => sum + rule.held.events, 0);

  test('equal leaves hold their events once', () => {
    const shared = ran(rules, events);
    const apart = ran(rules, events, { sharing: { leaves: false } });
    expect(held(apart)).toBe(3 * held(shared));
    expect(JSON.stringify(shared.found)).toBe(JSON.stringify(apart.found));
  });

  test('an event reaches only the rules whose filter it may meet', () => {
    const many = Array.from({ length: 100 }, (_, v) => `CONDITION A AS a AND a.v = ${v} PARTITION BY k ACTION`).join(
      '\n',
    );
    const { engine, found } = ran(many, [...randomEvents('A', 500), { type: 'A', time: 500, v: 1 }]);
    const { rules: reports } = engine.report();
    expect(found).toHaveLength(500);
    expect(reports.reduce((sum, rule) => sum + rule.events, 0)).toBe(501);
    expect(reports.map((rule) => rule.withoutPartition)).toEqual(new Array(100).fill(1));
  });
});

test.each(['tree', 'automaton', 'petri'])('%s lets go of a match once its wait is over', (strategy) => {
  for (const pattern of ['A -> NOT B FOR 20ms', '(A AS a OR C AS c) -> NOT B FOR 20ms PARTITION BY k']) {
    const { engine, found } = ran(`CONDITION ${pattern} ACTION`, randomEvents(`${'A'.repeat(40)}BC`, 5000), {
      strategy,
    });
    const { events, partialMatches } = engine.report().rules[0].held;
    expect(found.length).toBeGreaterThan(1000);
    expect(events + partialMatches).toBeLessThan(100);
  }
});
