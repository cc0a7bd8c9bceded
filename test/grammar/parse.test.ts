import { describe, expect, test } from 'vitest';
import { parse } from '../../grammar/parse.js';
import { printExpression, printPattern } from '../../grammar/print.js';
import { expressionOf, fileOf, meaningOf, ruleOf, withoutSpans } from './support.js';

describe('the pattern ends where a condition starts', () => {
  test.each([
    ['A AS a -> B AS b AND a.x = b.x', 'A AS a -> B AS b', ['a.x = b.x']],
    ['A AND flag', 'A AND flag', []],
    ['A AND NOT (B OR C) AND D+ AND E* AS e', 'A AND NOT (B OR C) AND D+ AND E* AS e', []],
    ['A AND B+ MODE recent', 'A AND B+', []],
    ['A AND x + 1 > 2 AND flag', 'A', ['x + 1 > 2', 'flag']],
    ['A AND x * (2) > 2', 'A', ['x * 2 > 2']],
    ['A AS a AND NOT (a IS B OR a.x)', 'A AS a', ['NOT (a IS B OR a.x)']],
    ['A AS a AND ((x AND y) OR BOUND(a))', 'A AS a', ['x AND y OR BOUND(a)']],
    ['A AS a AND a.k = 1 OR a.k = 2', 'A AS a', ['a.k = 1 OR a.k = 2']],
    ['A AND true', 'A', ['true']],
    ['A[WindowSize:1s] AND flag', 'A', ['flag']],
    ['A -> (B OR C)[WindowSize:1s]', 'A -> (B OR C)', []],
  ])('%s', (head, pattern, parts) => {
    const rule = ruleOf(head);
    expect(printPattern(rule.pattern)).toBe(pattern);
    expect(rule.parts.map(({ expression }) => printExpression(expression))).toEqual(parts);
  });
});

test.each([
  ['1 + 2 * 3 % 4 - 5', '(1 + ((2 * 3) % 4)) - 5'],
  ['-a.x * 2', '(-a.x) * 2'],
  ['NOT a = b AND c OR d', '((NOT (a = b)) AND c) OR d'],
  ['a + 1 IN b.p AND c IS T', '((a + 1) IN (b.p)) AND (c IS T)'],
  ['c.speed-b.speed', 'c.speed - b.speed'],
  ['IF(a.x<1,a.in<2,a.y>2)', 'IF(a.x < 1, a.in < 2, a.y > 2)'],
  ['a.x=<http://example.org/a#b>', 'a.x = <http://example.org/a#b>'],
  ['¬a ≠ b ∧ c ≤ d ∨ e ≥ f', 'NOT a != b AND c <= d OR e >= f'],
  ["LOOKUP('weight', a)", 'lookup(weight, a)'],
  ["aggregate(m, 'max-rpm', {}, AVG)", "AGGREGATE(m, '`max-rpm`', {}, AVG)"],
])('%s is read as %s', (written, explicit) => {
  expect(withoutSpans(expressionOf(written))).toEqual(withoutSpans(expressionOf(explicit)));
});

test.each([
  ['9007199254740993', { value: 9007199254740993n }],
  ['1.5e3', { value: 1500 }],
  ['1.1 S', { ms: 1100 }],
  ['2days', { ms: 172_800_000 }],
  ['NULL', { value: null }],
  [String.raw`"\d+\\ \" \' # //"`, { value: String.raw`\d+\ " \' # //` }],
  ['"two\nlines"', { value: 'two\nlines' }],
  ['e.^ex:p.`a b`', { steps: [{ inverse: true, name: { prefix: 'ex', local: 'p' } }, { name: { text: 'a b' } }] }],
  ["AGGREGATE(m, '*', {m.a}, COUNT)", { property: null }],
  ["AGGREGATE(m, 'car.ex:v', {}, SUM)", { property: { steps: [{ name: { text: 'car' } }, { name: { local: 'v' } }] } }],
])('the value %s', (written, expected) => {
  expect(expressionOf(written)).toMatchObject(expected);
});

test('keywords are names wherever that is unambiguous', () => {
  const [rule] = fileOf(`RULE Action CONDITION Action AS action -> Not AS not -> NOT Rule -> Mode AS latest
    AND not.mode = action.in PARTITION BY mode, by MODE recent ONCE PER every EVERY 1s
    ACTION new New(count = 1, action = latest.and)`).rules;
  expect(rule.name?.text).toBe('Action');
  expect(printPattern(rule.pattern)).toBe('`Action` AS action -> `Not` AS not -> NOT `Rule` -> `Mode` AS latest');
  expect(rule.partition).toHaveLength(2);
  expect(rule.actions).toMatchObject([{ target: { text: 'New' }, args: [{}, { property: { text: 'action' } }] }]);
});

test('spacing, letter case and the order of clauses make no difference', () => {
  const plain = 'CONDITION A AS a [WindowSize:15min, StepSize:5s] AND a.x PARTITION BY k MODE recent ACTION call Foo()';
  const other =
    '\uFEFFcondition\u00A0A as a and a.x\r\nmode recent // c\r\n[windowsize : 15 MIN,stepsize :5s] partition by k action callFoo();';
  expect(meaningOf(other)).toEqual(meaningOf(plain));
});

test('a lookup keeps its query, whatever braces its strings, IRIs and comments hold', () => {
  const query = ` SELECT ?w { ?c <urn:a#b> ?w . FILTER(?w < 3 && ?n != "}" && ?m != '''{\n''') # it's }\n } `;
  const { lookups, rules, comments } = fileOf(`LOOKUP weight(?c, ?n) {${query}} CONDITION (A OR B){2} ACTION`);
  expect(lookups).toMatchObject([{ parameters: [{ text: 'c' }, { text: 'n' }], query: { text: query } }]);
  expect(rules).toHaveLength(1);
  expect(comments).toEqual([]);
});

test('spans cover what was written', () => {
  const source = 'CONDITION A AS a AND (a.x + 1) * 2 > 3 AS big ACTION callFoo(v = 1) # c';
  const [{ span, parts, actions }] = fileOf(source).rules;
  const texts = [span, parts[0].span, parts[0].expression.span, actions[0].target.span];
  expect(texts.map(({ start, end }) => source.slice(start, end))).toEqual([
    source.slice(0, -4),
    '(a.x + 1) * 2 > 3 AS big',
    '(a.x + 1) * 2 > 3',
    'Foo',
  ]);
});

describe('nesting', () => {
  const codesOf = (head: string, nesting = 100) =>
    parse(`CONDITION ${head} ACTION`, { nesting }).problems.map(({ code }) => code);
  const shapes: Record<string, (depth: number) => string> = {
    patterns: (depth) => `${'A AND ('.repeat(depth)}B${')'.repeat(depth)}`,
    parentheses: (depth) => `A AND ${'('.repeat(depth)}1${')'.repeat(depth)}`,
    calls: (depth) => `A AND ${'ABS('.repeat(depth)}1${')'.repeat(depth)}`,
    negations: (depth) => `A AND ${'NOT '.repeat(depth)}a.x`,
    signs: (depth) => `A AND ${'- '.repeat(depth)}1`,
    chains: (depth) => `A AND 1${' + 1'.repeat(depth * 10)}`,
  };

  test.each(Object.entries(shapes))('of %s is refused past the limit, whatever the limit', (_, shape) => {
    expect(codesOf(shape(100))).toEqual([]);
    expect(codesOf(shape(101))).toEqual(['too-deep']);
    expect(codesOf(shape(101), 101)).toEqual([]);
    expect(codesOf(shape(5000))).toEqual(['too-deep']);
  });

  test('beyond what the stack holds is an error too', () => {
    expect(codesOf(shapes.calls(20_000), 1e9)).toEqual(['too-deep']);
    expect(codesOf(shapes.chains(2000), 1e9)).toEqual(['too-deep']);
  });

  test('does not count the length of flat lists', () => {
    expect(codesOf(`A${' -> A'.repeat(3000)} AND (a.x${' OR a.x'.repeat(3000)})`)).toEqual([]);
  });
});
