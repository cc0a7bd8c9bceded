import { describe, expect, test } from 'vitest';
import type { Check, PatternPlan } from '../../compiler/plan.js';
import { analysed, planOf } from './helpers.js';

const W = '[WindowSize:5s]';
const patternOf = (body: string) => planOf(body, { functions: ['score'] }) as PatternPlan;
const brief = (checks: readonly Check[]) =>
  checks.map(({ part, slots, late }) => `${part}:${slots}${late ? ' late' : ''}`);
const valueIn = (expression: string) => planOf(`A AS a ACTION call Out(v = ${expression})`).actions[0].values[0].expr;

describe('patterns', () => {
  test('slots are numbered from left to right, and an OR of plain types is one', () => {
    const { pattern, leaves } = patternOf(`((A OR (B OR any)) -> NOT C -> D{2} AS d)${W}`);
    expect(leaves).toMatchObject([
      { slots: [0], gap: null, types: { any: true, names: [{ text: 'A' }, { text: 'B' }] } },
      { slots: [1], gap: 0 },
      { slots: [2, 3], alias: 'd' },
    ]);
    expect(pattern).toMatchObject({ operands: [{ slot: 0 }, { gap: 0 }, { kind: 'sequence', repeat: true }] });
  });

  test('a gap lies between the nearest operands with slots, of any enclosing sequence', () => {
    const { gaps } = patternOf(`(NOT X -> (A AND B) -> NOT X -> NOT Y -> ((C AND NOT Z) OR (D -> E*)))${W}`);
    expect(gaps.map(({ after, before, scope }) => [after, before, scope])).toEqual([
      [[], [1, 2], null],
      [[1, 2], [5, 7], null],
      [[1, 2], [5, 7], null],
      [[1, 2], [], [5]],
      [[7], [], [7]],
    ]);
  });

  test('MODE overrides the default, in any letter case', () => {
    expect(planOf('A', { mode: 'recent' })).toMatchObject({ mode: 'recent' });
    expect(planOf('A MODE Chronicle', { mode: 'recent' })).toMatchObject({ mode: 'chronicle' });
  });
});

describe('where a part applies', () => {
  test('one leaf alone makes a filter, also through LATEST', () => {
    const plan = patternOf(
      `(A{3} AS a -> B AS b)${W} AND a.v > p.v AND SUM(b.v) > 1 AND b.v > 1 AND 1 < 2 LATEST P AS p BEFORE a`,
    );
    expect(plan.leaves.map(({ filter }) => brief(filter))).toEqual([['0:0'], ['1:3', '2:3']]);
    expect(plan.leaves[0].filter[0].expr).toMatchObject({ right: { event: { of: 'slot', slot: 0, latest: 0 } } });
    expect(brief(plan.checks)).toEqual(['3:']);
  });

  test('a counted alias is written out for each event, and its aggregate lists all', () => {
    const plan = patternOf(`(A{2} AS a -> B AS b)${W} AND a.k = b.k AND SUM(a.v) > 1 AND a.v <= AVG(a.v)`);
    expect(brief(plan.checks)).toEqual(['0:0,2', '0:1,2', '1:0,1', '2:0,1', '2:0,1']);
    expect(plan.checks[4].expr).toMatchObject({ left: { event: { slot: 1 } } });
  });

  test('aliases in several branches are combined only where one match can bind them', () => {
    const plan = patternOf(`(((A AS a -> B AS b) OR (B AS b -> A AS a)) -> C AS c)${W} AND a.k = b.k AND a.k = c.k`);
    expect(brief(plan.checks)).toEqual(['0:0,1', '0:2,3', '1:0,4', '1:3,4']);
  });

  test('gaps take the parts that narrow them, and the match takes aggregates over collectors', () => {
    const plan = patternOf(
      `(A+ AS a -> B AS b -> NOT C AS c)${W} AND a.k = b.k AND c.k = b.k AND COUNT(a) > b.n AND a.v > 1`,
    );
    expect(plan.gaps.map(({ checks }) => brief(checks))).toEqual([['0:0,1'], ['1:1,2']]);
    expect(plan.checks).toMatchObject([{ part: 2, slots: [1], collectors: [0], late: true }]);
    expect(brief(plan.leaves[0].filter)).toEqual(['3:0']);
  });

  test('a lookup or host function is late unless it reads exactly one alias', () => {
    const parts = 'lookup(l, a.k) > 1 AND lookup(l, a.k) > score(b) AND score(a.k, b.k) > 1 AND a.v > lookup(l)';
    const plan = patternOf(`(A AS a -> B AS b)${W} AND ${parts}`);
    expect(brief(plan.leaves[0].filter)).toEqual(['0:0']);
    expect(brief(plan.checks)).toEqual(['1:0,1', '2:0,1 late', '3:0 late']);
  });

  test('an aggregate rule filters by every part without an aggregate, and has equal aggregates once', () => {
    const plan = planOf(`(A AS a)${W} AND lookup(on) AND AGGREGATE(a, 'v', {a.k}, sum) AS s AND s > a.v AND a.v > 0
      PARTITION BY site ONCE EVERY 1h ACTION call Out(s = SUM(a.v), n = COUNT(a), k = a.k)`);
    expect(plan).toMatchObject({
      kind: 'aggregate',
      groups: [{ event: { of: 'self' }, path: { text: 'k' } }],
      aggregates: [{ fn: 'SUM' }, { fn: 'COUNT', argument: { value: true } }],
      once: { key: [{ path: { text: 'site' } }, { path: { text: 'k' } }] },
    });
    expect([brief(plan.leaves[0].filter), brief(plan.checks)]).toEqual([['0:0', '3:0'], ['2:0']]);
    expect(plan.actions[0].values[2].expr).toMatchObject({ event: { of: 'alias', alias: 'a' } });
  });

  test('a silence filters by its alias and checks the rest', () => {
    const plan = planOf('(NOT A AS a)[WindowSize:5s, StepSize:5s] AND a.v > 1 AND lookup(on)');
    expect([plan.kind, brief(plan.leaves[0].filter), brief(plan.checks)]).toEqual(['silence', ['0:0'], ['1: late']]);
  });
});

describe('names and values', () => {
  test('PER reads from an alias only where a path follows it, and UNTIL reads the same from itself', () => {
    const { once } = planOf(`(A AS o -> B)${W} ONCE PER o.customer, o UNTIL R AS r AND r.v > 1`);
    expect(once).toMatchObject({
      key: [
        { event: { of: 'alias', alias: 'o' }, path: { text: 'customer' } },
        { event: { of: 'self' }, path: { text: 'o' } },
      ],
      until: {
        key: [{ event: { of: 'self' } }, { event: { of: 'self' } }],
        condition: { left: { event: { of: 'self' } } },
      },
    });
  });

  test('equal paths have one id across rules, also when a named value starts them', () => {
    const { plan } = analysed(`CONDITION A AS a AND a.car.^owns = 1 PARTITION BY car ACTION
      CONDITION B AS b AND b.car AS car AND car.^owns = 1 AND b.car.owns = 1 ACTION`);
    expect(plan.paths.map(({ id, text }) => `${id} ${text}`)).toEqual(['0 car', '1 car.^owns', '2 car.owns']);
  });

  test('PREFIX : puts bare types in its namespace, but no services', () => {
    const { plan } = analysed('PREFIX : <http://example.org/> CONDITION `ANY` ACTION callPage()');
    expect(plan.rules[0].leaves[0].types).toEqual({
      any: false,
      names: [{ text: 'ANY', bare: 'ANY', iri: 'http://example.org/ANY' }],
    });
    expect(plan.rules[0].actions[0].target).toEqual({ text: 'Page', bare: 'Page', iri: null });
  });

  test.each([
    ['a.x + a.y', { operator: '+' }],
    ['a.x + "-" + a.y', { operator: 'join', left: { operator: 'join' } }],
    ['a.x + a.y + lower(a.z)', { operator: 'join', left: { operator: '+' }, right: { name: 'LOWER' } }],
    ['-2s', { op: 'constant', value: -2000 }],
    ['-9007199254740993', { op: 'bigint', digits: '-9007199254740993' }],
    ['ID(a)', { op: 'id' }],
    ['TIME(a)', { op: 'time' }],
    ['TIME(ID(a))', { op: 'builtin', name: 'TIME' }],
  ])('%s', (expression, expected) => {
    expect(valueIn(expression)).toMatchObject(expected);
  });
});
