import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventRefsOf, joinsOf } from '../../compiler/analysis/walk.js';
import { analysed } from './helpers.js';

const { pattern, expression } = fc.letrec<{ pattern: string; expression: string }>((tie) => {
  const pick = (...choices: string[]) => fc.constantFrom(...choices);
  const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((texts) => texts.join(' '));
  const group = (inner: fc.Arbitrary<string>) => inner.map((text) => `(${text})`);
  const operand = (inner: fc.Arbitrary<string>) =>
    joined(pick('', '', '', 'NOT'), inner, pick('', '', '', '+', '{2}'), pick('', 'AS a', 'AS b', 'AS c'));
  const nested = group(joined(tie('pattern'), pick('->', '->', 'AND', 'OR'), tie('pattern')));
  return {
    pattern: fc.oneof({ maxDepth: 3 }, operand(pick('A', 'B', 'ANY')), nested, nested, group(operand(nested))),
    expression: fc.oneof(
      { maxDepth: 2 },
      pick('a.v', 'b.v', 'c', 'p.v', 'n', '1', "AGGREGATE(a, 'v', {b.k}, SUM)"),
      group(joined(tie('expression'), pick('=', '<', '+', 'OR'), tie('expression'))),
      joined(pick('COUNT', 'TIME', 'ID'), group(tie('expression'))),
    ),
  };
});

test('any rule gets errors in their place, or a plan whose checks read only their own slots', () => {
  const clauses = fc.subarray(['[WindowSize:5s]', 'LATEST P AS p BEFORE a', 'ONCE PER b.k UNTIL U', 'MODE recent']);
  const parts = fc.array(fc.tuple(expression, fc.constantFrom('> 1', '> 1', 'AS n')), { maxLength: 2 });
  let accepted = 0;
  const property = fc.property(pattern, parts, clauses, (pattern, parts, clauses) => {
    const source = `CONDITION ${pattern} ${parts.map((part) => `AND ${part.join(' ')}`).join(' ')} ${clauses.join(' ')} ACTION`;
    const { plan, problems, errors } = analysed(source);
    for (const { span } of problems) expect(source.slice(span.start, span.end)).not.toBe('');
    expect(plan.rules).toHaveLength(errors.length === 0 ? 1 : 0);
    for (const rule of plan.rules) {
      accepted++;
      for (const { expr, slots } of [...rule.leaves.flatMap(({ filter }) => filter), ...joinsOf(rule)]) {
        for (const event of eventRefsOf(expr)) expect(slots).toContain(event.of === 'slot' && event.slot);
      }
    }
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
  expect(accepted).toBeGreaterThan(20);
});
