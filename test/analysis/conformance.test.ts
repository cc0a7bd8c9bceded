import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { locate } from '../../grammar/diagnostic.js';
import { analysed } from './helpers.js';

function casesOf(file: string) {
  const lines = readFileSync(`test/conformance/${file}.jsonl`, 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

test.each(casesOf('refusals'))('refuses $name with one error', ({ rules, errorLine }) => {
  expect(locate(rules, analysed(rules).errors)).toMatchObject([{ line: errorLine }]);
});

test.each(['examples', 'generated', 'peers', 'recipes', 'reports'])('accepts all of %s', (file) => {
  for (const { rules, mode = 'unrestricted', expected } of casesOf(file)) {
    const { plan, problems, errors } = analysed(rules, { mode });
    expect(errors, rules).toEqual([]);
    expect(JSON.parse(JSON.stringify(plan)), rules).toStrictEqual(plan);
    const doubts = problems.filter(({ code }) => code === 'never-fires').map(({ message }) => message);
    for (const { rule } of expected) expect(doubts.join(), rules).not.toContain(`rule \`${rule}\``);
  }
});

test('the only recipes with a warning are the two sequences that have no window', () => {
  const warned = casesOf('recipes').flatMap(({ rules }) =>
    analysed(rules).problems.map(({ code, span }) => [code, rules.slice(span.start, span.end)]),
  );
  expect(warned).toEqual([
    ['unbounded-state', 'A AS a -> B AS b'],
    ['unbounded-state', 'O AS o -> P AS p'],
  ]);
});
