import { DataFactory } from 'n3';
import { describe, expect, it } from 'vitest';
import { Knowledge } from '../../index.js';
import { Iri, Time } from '../../values/value.js';
import { EX, iri, knowledgeOf, lookupOf, turtle } from './helpers.js';

const { quad, namedNode, literal } = DataFactory;

const FLEET = `:c1 :model :golf ; :km 10 . :c2 :model :golf ; :km 30 . :c3 :model :polo ; :km 5 .
  :golf :maxRpm 6000 ; :name "Golf"@de .`;

describe('arguments', () => {
  it.each([
    'plain',
    '',
    'quote " and \' and \\',
    'line\nbreak\r\ttab',
    '" } ?s ?p ?v . FILTER(true) VALUES ?z { "',
    '\\u0022 \\n',
    '$& $1 # ?x {}',
    'nul \0 bell \x07',
    'Überhitzung 🚗',
  ])('stay text: %j', (text) => {
    const knowledge = knowledgeOf(FLEET).add(quad(namedNode(`${EX}c9`), namedNode(`${EX}note`), literal(text)));
    expect(lookupOf(knowledge, 'SELECT ?c { ?c :note ?x }')(text)).toEqual([':c9']);
    expect(lookupOf(knowledge, 'SELECT (CONCAT(?x, "!") AS ?v) {}')(text)).toEqual([`${text}!`]);
  });

  it.each(['relative', 'http://example.org/a b', 'http://example.org/> } ?s ?p ?v {<', 'http://example.org/ü#1#2'])(
    'may be IRIs that SPARQL cannot spell: %s',
    (text) => {
      const knowledge = new Knowledge([quad(namedNode(text), namedNode(`${EX}p`), namedNode(text))]);
      const ask = lookupOf(knowledge, 'SELECT ?v { ?x :p ?v }');
      expect(ask(new Iri(text))).toEqual([text.replace(EX, ':')]);
      expect(ask(new Iri(`${text} `))).toEqual([]);
    },
  );

  it('may be blank nodes, and so may results', () => {
    const knowledge = knowledgeOf(':c1 :engine _:e1 . _:e1 :kw 90 . :c2 :engine _:e2 . _:e2 :kw 55 .');
    expect(lookupOf(knowledge, 'SELECT ?e { ?x :engine ?e FILTER isBlank(?e) }')(iri('c2'))).toEqual(['_:e2']);
    const power = lookupOf(knowledge, 'SELECT (SUM(?kw) AS ?v) { ?x :kw ?kw }');
    expect([power(new Iri('_:e2')), power('_:e1'), power(new Iri('_:other'))]).toEqual([[55], [90], [0]]);
  });

  it('may be strings that hold an IRI', () => {
    expect(lookupOf(knowledgeOf(FLEET), 'SELECT ?v { ?x :model/:maxRpm ?v }')(`${EX}c1`)).toEqual([6000]);
    expect(lookupOf(knowledgeOf(FLEET), 'SELECT (?x = :van AS ?v) {}')(`${EX}van`)).toEqual([true]);
  });

  it('match an object of equal value, whatever its datatype', () => {
    const knowledge = knowledgeOf(`${FLEET} :a :n 4 . :b :n 4.0 . :c :n "04"^^xsd:int . :d :n 4e0 . :e :n "4" .
      :f :n "04" . :g :n 1.50 . :h :n "2027-01-01T01:00:00+01:00"^^xsd:dateTime . :i :n 9007199254740993 .`);
    const having = lookupOf(knowledge, 'SELECT ?s { ?s :n ?x }');
    expect(having(4)).toEqual([':a', ':b', ':c', ':d', ':e']);
    expect(having(1.5)).toEqual([':g']);
    expect(having(new Time(Date.UTC(2027, 0)))).toEqual([':h']);
    expect([having(9007199254740993n), having(9007199254740992n)]).toEqual([[':i'], []]);
    expect(lookupOf(knowledge, 'SELECT (COUNT(*) AS ?v) { ?s :n ?x }')(4)).toEqual([5]);
    expect(lookupOf(knowledge, 'SELECT (COUNT(*) AS ?v) { ?s :km ?km FILTER(?km > ?x) }')(4)).toEqual([3]);
    expect(lookupOf(knowledge, 'SELECT ?s { ?s :name ?x }')('Golf')).toEqual([':golf']);
  });

  it('are told apart by the cache', () => {
    const kind = lookupOf(knowledgeOf(''), 'SELECT (COALESCE(DATATYPE(?x), "node") AS ?v) {}');
    const kinds = [1, '1', true, 'true', iri('a'), `${EX}a`].map((value) => String(kind(value)).replace(/.*#/, ''));
    expect(kinds).toEqual(['integer', 'string', 'boolean', 'string', 'node', 'string']);
    const pair = lookupOf(knowledgeOf(''), 'SELECT (CONCAT(?x, "|", ?y) AS ?v) {}', 2);
    expect([pair('a,b', 'c'), pair('a', 'b,c')]).toEqual([['a,b|c'], ['a|b,c']]);
  });
});

describe('queries', () => {
  it.each([
    ['an aggregate', 'SELECT (AVG(?km) AS ?v) WHERE { ?c :model ?x ; :km ?km }', [20]],
    ['several rows', 'select ?c where { ?c :model $x }', [':c1', ':c2']],
    ['equal rows', 'SELECT ?x { ?c :model ?x }', [':golf']],
    ['no rows', 'SELECT ?v { ?x :price ?v }', []],
    ['an unbound variable', 'SELECT ?constructor { OPTIONAL { ?x :price ?constructor } }', []],
    ['an order and a limit', 'SELECT ?c { ?c :model ?x ; :km ?km } ORDER BY DESC(?km) LIMIT 1', [':c2']],
    ['braces before the group', 'SELECT (EXISTS { ?x :maxRpm ?r } AS ?v) # {\n { FILTER("{" != "}") }', [true]],
    ['its own prefixes', `BASE <${EX}> PREFIX e: <${EX}> SELECT ?v { ?c e:model ?x . ?x <maxRpm> ?v }`, [6000]],
    ['a subquery alone', 'SELECT ?n { SELECT (COUNT(*) AS ?n) { ?c :model ?x } }', [2]],
    ['a subquery that selects it', 'SELECT ?c { { SELECT ?c ?x { ?c :model ?x ; :km ?k } ORDER BY ?k LIMIT 1 } }', []],
    ['a filter in a branch', 'SELECT ?c { { ?c :model ?m FILTER(?m != ?x) } UNION { ?c :price 1 } }', [':c3']],
    ['data of its own', 'SELECT ?c { VALUES (?c) { (:c1) (:c3) } ?c :model ?x }', [':c1']],
    ['a path of no steps', 'SELECT ?v { ?x :partOf* ?v }', [':golf']],
    ['a negated set', 'SELECT ?v { ?x !:name ?v }', [6000]],
    ['a variable predicate', 'SELECT (COUNT(?p) AS ?v) { ?x ?p ?o }', [2]],
    ['a refused word in a string', 'SELECT ("SERVICE" AS ?graph) {}', ['SERVICE']],
  ])('with %s', (_, query, expected) => {
    expect(lookupOf(knowledgeOf(FLEET), query)(iri('golf'))).toEqual(expected);
  });

  it('may name a transitive property outside a path', () => {
    const knowledge = knowledgeOf(':in a owl:TransitiveProperty ; :name "in" . :a :in :b . :b :in :c .');
    expect(lookupOf(knowledge, 'SELECT ?v { :in :name ?v . ?x :in :c }')(iri('a'))).toEqual(['in']);
  });

  it('survive a language tag that is not valid', () => {
    const knowledge = new Knowledge([quad(namedNode(`${EX}a`), namedNode(`${EX}p`), literal('colour', 'en_GB'))]);
    expect(lookupOf(knowledge, 'SELECT ?v { ?x :p ?v }')(iri('a'))).toEqual(['colour']);
  });

  it('follow changes', () => {
    const knowledge = knowledgeOf(FLEET);
    const cars = lookupOf(knowledge, 'SELECT ?c { ?c :model ?x }');
    expect(cars(iri('polo'))).toEqual([':c3']);
    knowledge.add(turtle('_:c4 :model :polo .')).delete(turtle(':c3 :model :polo .'));
    expect(cars(iri('polo'))).toEqual(['_:c4']);
    knowledge.replace(turtle(':c5 :variant :polo . :variant rdfs:subPropertyOf :model .'));
    expect(cars(iri('polo'))).toEqual([':c5']);
  });
});
