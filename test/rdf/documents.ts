// Writes RDF in which a few layouts recur, with odd values, stray triples and damage among them.
import { Parser } from 'n3';
import { nquadsText } from '../../formats/rdf/events/triple.js';
import { N3Driver } from '../../formats/rdf/n3.js';
import { compile, Knowledge } from '../../index.js';

const PATHS = [
  'a.v > 1 AND a.sensor = a.note',
  'a.result.v > a.sensor.limit AND a.seen = a.result',
  'a.^about.v > 1 AND a.type = a.result.missing',
  '1 IN a.v AND a.part = a.sensor',
];
const SCHEMA = `@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix : <http://e/> .
  :speed rdfs:subPropertyOf :v ; rdfs:domain :A . :B rdfs:subClassOf :A . :part a <http://www.w3.org/2002/07/owl#TransitiveProperty> .`;

/** Readers for new rules have learnt nothing yet. */
export function rulesFor(number: number) {
  const { needs } = compile(`CONDITION ${number % 7 ? 'A' : 'ANY'} AS a AND ${PATHS[number % PATHS.length]} ACTION`);
  const schema = [undefined, SCHEMA, `${SCHEMA} :sensor rdfs:range :A .`][number % 3];
  return { needs, knowledge: schema === undefined ? undefined : new Knowledge(new Parser().parse(schema)) };
}

const HEAD = `@base <http://e/base/> . @prefix : <http://e/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
PREFIX prov: <http://www.w3.org/ns/prov#>\n`;
/** Templates begin after this much. */
const PADDING = `#${'-'.repeat(4000)}\n`.repeat(17);

// `$` is a record's number, T a time, V a value, X a text, S a sensor.
const LAYOUTS = [
  ':e$ a :A ; :time T ; :v V ; :sensor S .',
  ':e$ :note X ;\n  :v V ; # V\r\n  :other X, V ;\n  a :B, :C ;\n  :timestamp T ; .',
  '<http://e/e$> a :A ; :time T ; :result [ :v V ; :unit :kmh ] ; :sensor S .',
  '[] a :A ; :at T ; :speed V ; :result [\n :w 1 ] .',
  '_:e$ a :A . _:e$ :time T . _:e$ :v V ; :part S.',
  '<e$> a :A ; :time [ :inXSD T ] ; :seen T ; :v V .',
  ':e$ a :A ; :time T ; :result :r$ .\n:r$ :v V .',
  ':r$ :about :e$ ; :v V .\n:e$ a :A ; :time T .',
  ':e$ a :Other ; :time T ; :list ( V X ) .',
  ':e$ :time T ; :v V, V ; a :A .',
  '[ a :A ; :time T ] :result\n [ :time T ; :v V ] .',
  'PREFIX prov: <http://www.w3.org/ns/prov#>\n@prefix : <http://e/> .\n:e$ a :A ; prov:atTime T .',
  ':e$ a :A, :T$ ; :time T ; :p$ V ; <http://h$/v> X .',
  ':g$ {\n :e a :A ; :time T ; :v V ; :sensor S .\n}',
  ':g$ prov:generatedAtTime T .\nGRAPH :g$ { :e a :A ; :result :r . :r :v V ; :about :e }',
  ':g$ { :a a :A ; :time T ; :v V . :b a :A ; :time T ; :note X . }',
  ':g$ { :e a :B ; :v V . }\n:g$ :when T .',
  ':g$ { :g$ a :A ; :time T ; :v V }',
  ':g$ :time T . :g$ { :x :v V }',
];
const FIRST_WITH_GRAPH = 13;
const STRAYS = [
  ':e$ :v 7 .',
  ':e$ :time T .',
  ':e$ :other 1 .',
  '_:e$ :v 7 .',
  ':r$ :v 8 .',
  ':x :about :e$ ; :v 9 .',
  ':x$ a :A ; :time :e$ .',
  ':x$ a :A ; :time T ; :result :e$ ; :sensor :r$ .',
  ':e$ a :A ; :time T ; :v V ; :sensor S .',
  'S :limit V .',
  'S :time T ; :part :whole .',
  ':g$ :time T .',
  ':g$ { :e :v 6 }',
  '@prefix : <http://f/> .',
  '@base <http://f/> .',
  '@prefix new: <http://e/> . new:e$ :v 5 .',
  ':x :note """long\n:e$ a :A ; :time 1 .\n""" .',
  '# :e$ :v 1 .',
];
const ODD = {
  T: [
    '"soon"',
    '1800000000000',
    '"2020-01-01"',
    '"2020-01-01T00:00:00.0000001+02:00"',
    '"2020-01-01T00:00:61Z"',
    ':e1',
  ],
  V: [
    '1e999',
    '-0',
    '+5',
    '007',
    '.5',
    '1E3',
    '12345678901234567890',
    'true',
    'false',
    '"NaN"^^xsd:double',
    '" 2"^^xsd:int',
  ],
  X: [
    '""',
    '"\\"é\\u00e9\\n😀"',
    '"\\U0001F600"',
    '"2020-01-01"',
    '"a"@EN-gb',
    "'b'",
    '"\t"',
    '"2020-01-01T00:00:00Z"^^xsd:dateTime',
  ],
  S: [
    ':sé',
    '<http://e/sé>',
    ':s.1',
    ':s\\-1',
    ':e3',
    '<http://e/s1>',
    '_:s',
    '[]',
    '<urn:cepra:term#a%20b>',
    '"s1"',
    ':',
  ],
};
const DAMAGE = ['', ...' \r\n\0<>"\'\\{}[]|^_:.;,-@#a1é\ufeff'];

export interface Draft {
  seed: number;
  format: 'turtle' | 'trig' | 'nquads';
  /** How many of each there are. */
  strays: number;
  damages: number;
  records?: number;
  /** If given, so many records in a row have one layout. */
  streak?: number;
}

export function documentOf({ seed, format, strays, damages, records = 300, streak }: Draft): Uint8Array {
  let state = seed;
  const draw = (below: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % below;
  };
  const pick = <Item>(items: readonly Item[]) => items[draw(items.length)];
  const oddness = pick([1e9, 200, 20]) * (streak === undefined ? 1 : 8);
  const isSteady = draw(2) === 0 || streak !== undefined;
  const usual = {
    T: (number: number) => `"${new Date(1e12 + 1000 * ((number >> 2) + draw(2))).toISOString()}"^^xsd:dateTime`,
    V: () => pick([`${draw(99)}`, `${draw(99)}.5`, `"${draw(9)}"^^xsd:double`].slice(isSteady ? 2 : 0)),
    X: () => `"k${draw(5)}"`,
    S: () => `:s${draw(5)}`,
  };
  const filled = (layout: string, number: number) =>
    layout
      .replace(/\b[TVXS]\b/g, (name) => (draw(oddness) === 0 ? pick(ODD[name]) : usual[name](number)))
      .replaceAll('$', String(number));
  const fits = (text: string) => format !== 'turtle' || !text.includes('{');
  const layouts = Array.from(
    { length: 1 + draw(3) },
    () => LAYOUTS[draw(fits('{') ? LAYOUTS.length : FIRST_WITH_GRAPH)],
  );
  const lines = Array.from({ length: records }, (_, number) =>
    filled(isSteady ? layouts[Math.floor(number / (streak ?? 150)) % layouts.length] : pick(layouts), number),
  );
  for (let count = 0; count < strays; count++) {
    const at = draw(records);
    lines.splice(at, 0, filled(pick(STRAYS.filter(fits)), pick([draw(records), Math.max(0, at - draw(14))])));
  }
  let text = `${lines.join(pick(['\n', '\r\n', '\n\n', ' # end\n', '\n# next\n  ']))}${pick(['\n', ''])}`;
  if (format === 'nquads') text = asQuads(HEAD + text);
  for (let count = 0; count < damages; count++) {
    const at = draw(text.length);
    text = text.slice(0, at) + pick(DAMAGE) + text.slice(at + draw(2));
  }
  const lead = format === 'nquads' ? '<x:a> <x:b> <x:c> .\n' : HEAD;
  return new TextEncoder().encode(lead + PADDING + text);
}

function asQuads(trig: string): string {
  let text = '';
  const driver = new N3Driver('TriG', { add: (triple) => (text += `${nquadsText(triple)}\n`) });
  driver.start(0);
  driver.write(trig);
  driver.end();
  return text.replaceAll('_:anon.', '_:n');
}
