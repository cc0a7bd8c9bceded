import fc from 'fast-check';
import jsonld from 'jsonld';
import { expect, test } from 'vitest';
import { PlainExpander } from '../../formats/rdf/plain-jsonld.js';

const EX = 'http://example.org/';
const mostly = (usual, odd, weight = 15) => fc.oneof({ weight, arbitrary: usual }, { weight: 1, arbitrary: odd });
const among = (...values) => fc.constantFrom(...values);

const definition = mostly(
  fc.oneof(
    among(`${EX}p`, 'ex:q', null, '_:p'),
    among('@id', '@vocab', '@none', 'ex:date').map((type) => ({ '@id': 'ex:p', '@type': type })),
    among({ '@language': 'DE' }, { '@language': null }, { '@container': '@set' }).map((more) => ({
      '@id': 'ex:r',
      ...more,
    })),
  ),
  among(
    ...['@id', '@type', '@graph', '@value', '@nest', '@list'],
    ...['@list', '@index', '@language', '@graph', ['@set', '@id']].map((c) => ({ '@id': 'ex:c', '@container': c })),
    { '@reverse': 'ex:p' },
    { '@id': 'ex:j', '@type': '@json' },
    { '@id': 'ex:d', '@direction': 'rtl' },
    { '@id': 'ex:s', '@context': { a: 'ex:scoped' } },
    5,
  ),
  5,
);
const terms = fc.record(
  {
    '@vocab': among(EX, `${EX}v#`, '', null),
    '@base': among(`${EX}base/`, 'folder/', null),
    '@language': among('en', null),
    id: among('@id'),
    type: among('@type'),
    a: definition,
    b: definition,
    T: definition,
  },
  { requiredKeys: [] },
);
const context = mostly(
  terms.map((own) => ({ ex: EX, ...own })),
  among(
    undefined,
    null,
    [],
    [{ ex: EX }, { '@vocab': EX }],
    { '@context': { ex: EX } },
    { '@propagate': false, a: EX },
  ),
);

const name = mostly(among('T', 'a', 'ex:x', `${EX}y`, '_:n', 'rel', '../up', '', 'a b'), among('@json', '@odd', '@id'));
const scalar = fc.oneof(name, among(1, 2.5, true, null));
const { node } = fc.letrec((tie) => {
  const literal = fc.oneof(
    fc.record({ '@value': scalar, '@type': name }, { requiredKeys: ['@value'] }),
    fc.record({ '@value': name, '@language': among('EN', 'de') }),
  );
  const one = fc.oneof({ maxDepth: 2 }, scalar, scalar, literal, tie('node'));
  const value = mostly(one, fc.array(mostly(one, among([1])), { maxLength: 3 }), 3);
  const oddKey = among(...'@value @language @list @set @reverse @index @context @odd @id @type __proto__'.split(' '));
  const member = mostly(
    fc.oneof(
      fc.tuple(among('@id', 'id'), name),
      fc.tuple(among('@type', 'type'), mostly(name, fc.array(name, { maxLength: 2 }), 3)),
      { weight: 4, arbitrary: fc.tuple(among('a', 'b', 'c', 'ex:p', `${EX}p`, '7'), value) },
    ),
    fc.oneof(fc.tuple(oddKey, value), fc.tuple(among('@graph'), fc.array(one, { maxLength: 2 }))),
  );
  return { node: fc.array(member, { maxLength: 4 }).map(Object.fromEntries) };
});
const body = fc.oneof(
  node,
  fc.record({ '@graph': fc.array(node, { maxLength: 3 }), '@id': name }, { requiredKeys: ['@graph'] }),
);

test('what is expanded without the library is what the library makes of it', async () => {
  const documentLoader = () => Promise.reject(new Error('no context is loaded'));
  let plain = 0;
  const numRuns = 3000;
  const property = fc.asyncProperty(context, body, async (own, rest) => {
    const document = JSON.parse(JSON.stringify({ ...rest, '@context': own }));
    const expanded = (await PlainExpander.under(own, { documentLoader }))?.expand(document);
    if (!expanded) return;
    plain++;
    const expected = await jsonld.expand(document, { documentLoader });
    // The order of keys becomes that of the triples.
    expect(JSON.stringify(expanded)).toBe(JSON.stringify(expected));
  });
  await fc.assert(property, { seed: 1, numRuns });
  expect(plain).toBeGreaterThan(numRuns / 3);
});
