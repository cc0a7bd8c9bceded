import fc from 'fast-check';
import { expect, test } from 'vitest';
import { orderRules } from '../../compiler/analysis/order.js';
import { analysed } from './helpers.js';

const namesOf = (rules: readonly { name: string }[] | null) => rules?.map(({ name }) => name);

test('the order is that of taking the first rule whose feeders are all taken', () => {
  const types = fc.uniqueArray(fc.constantFrom(...'ABCDEFGHIJKL'), { minLength: 1, maxLength: 2 });
  const files = fc.array(fc.record({ reads: types, makes: types.map((made) => made.slice(1)) }), { maxLength: 10 });
  const property = fc.property(files, (rules) => {
    const source = rules.map(
      ({ reads, makes }) => `CONDITION ${reads.join(' OR ')} ACTION ${makes.map((type) => `new ${type}()`)}`,
    );
    const left = rules.map((rule, i) => ({ ...rule, name: `rule${i + 1}` }));
    const expected: string[] = [];
    for (;;) {
      const next = left.findIndex(({ reads }) => !left.some(({ makes }) => makes.some((type) => reads.includes(type))));
      if (next < 0) break;
      expected.push(left.splice(next, 1)[0].name);
    }
    const { plan, errors } = analysed(source.join('\n'));
    expect(errors.some(({ code }) => code === 'rule-circle')).toBe(left.length > 0);
    if (left.length === 0) expect(namesOf(plan.rules)).toEqual(expected);
  });
  fc.assert(property, { seed: 9, numRuns: 150 });
});

test('superclasses change the order, and can close a circle', () => {
  const { plan } = analysed(`PREFIX : <http://example.org/>
    RULE Page CONDITION Alert ACTION new Paged()
    RULE Heat CONDITION Reading ACTION new Fire()`);
  const knowing = (pairs: Record<string, string>) => (term: string) => {
    const parent = pairs[term.replace('http://example.org/', '')];
    return parent ? [term, `http://example.org/${parent}`] : [term];
  };
  expect(namesOf(plan.rules)).toEqual(['Page', 'Heat']);
  const { order, circle } = orderRules(plan.rules, knowing({ Fire: 'Alert' }));
  expect([namesOf(order), circle]).toEqual([['Heat', 'Page'], null]);
  expect(namesOf(orderRules(order, knowing({})).order)).toEqual(['Page', 'Heat']);
  expect(namesOf(orderRules(order, knowing({ Fire: 'Alert', Paged: 'Reading' })).circle)).toEqual(['Page', 'Heat']);
});

test('a made event feeds neither ANY nor a type of another namespace', () => {
  const source =
    'PREFIX a: <http://example.org/a#> PREFIX b: <http://example.org/b#> CONDITION ANY OR a:T ACTION new b:T()';
  expect(analysed(source).problems).toEqual([]);
});
