import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printExpression, printFile, printPattern, printRule } from '../../grammar/print.js';
import { rule } from './arbitraries.js';
import { acceptedRules, expressionOf, fileOf, meaningOf, ruleOf, withoutSpans } from './support.js';

test('any rule is read back as the tree that was printed', () => {
  const roundTrip = fc.property(rule, (tree) => {
    expect(withoutSpans(fileOf(printRule(tree)).rules)).toEqual(withoutSpans([tree]));
  });
  fc.assert(roundTrip, { seed: 1, numRuns: 500 });
});

test('every conformance case parses, and keeps its tree when printed', () => {
  expect(acceptedRules.length).toBeGreaterThan(1000);
  for (const source of acceptedRules) expect(meaningOf(printFile(fileOf(source)))).toEqual(meaningOf(source));
});

test('a file is printed with its prefixes and lookups', () => {
  const source = 'prefix :<urn:a> lookup w(?c,$d){ SELECT ?w {} } rule R condition A[windowsize:90 sec] action callX()';
  expect(printFile(fileOf(source))).toBe(
    'PREFIX : <urn:a>\n\nLOOKUP w(?c, ?d) { SELECT ?w {} }\n\nRULE R\nCONDITION (A)[WindowSize:90s]\nACTION call X()\n',
  );
});

test.each([
  ['((1 + 2)) * (3)', '(1 + 2) * 3'],
  ['(1 - 2) - (3 - 4)', '1 - 2 - (3 - 4)'],
  ['¬(a.x ≥ 120min) ∨ (b ∧ c)', 'NOT a.x >= 2h OR b AND c'],
  [String.raw`'say "\d"'`, String.raw`"say \"\d\""`],
])('%s is printed as %s', (written, printed) => {
  expect(printExpression(expressionOf(written))).toBe(printed);
});

test('a pattern is printed in plain spelling', () => {
  expect(printPattern(ruleOf('((A) → ¬(B ∨ C) → D{1,} as d)').pattern)).toBe('A -> NOT (B OR C) -> D+ AS d');
});
