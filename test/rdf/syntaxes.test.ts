import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseQuads } from '../../formats/rdf/quads.js';
import { PREFIXES, read, readTrig, type Setting } from './read.js';

const line = (n: number) => `<http://e/e${n}> <http://e/time> "${n}000" . <http://e/e${n}> <http://e/v> "${n}" .`;

describe.each(['ntriples', 'nquads', 'rdf'] as const)('%s', (format) => {
  const BAD = [
    '<http://e/s>',
    '<http://e/s> <http://e/p>',
    '<http://e/s> <http://e/time> "5"',
    '<http://e/s> <http://e/p> "cut',
    '<http://e/s> <http://e/time> "5" <http://e/g>',
    '<http://e/s> <http://e/time> "5" . nonsense',
    '<http://e/a b> <http://e/p> "1" .',
    'nonsense',
  ];

  it('loses only the bad line, however the text is cut and its lines end', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...BAD),
        fc.constantFrom('\n', '\r\n', '\r'),
        fc.integer({ min: 1, max: 400 }),
        fc.boolean(),
        async (bad, end, chunk, stream) => {
          const text = [line(1), '', '# note', bad, line(2), bad].join(end);
          const { found, rejections } = await read(text, { format, chunk, stream, paths: ['v'] });
          expect(found).toEqual(['e1@1 "1"', 'e2@2 "2"']);
          expect(rejections.map(({ line, text }) => [line, text])).toEqual([
            [4, bad],
            [6, bad],
          ]);
        },
      ),
      { seed: 2, numRuns: 200 },
    );
  });

  it('rejects a line past the limit', async () => {
    const text = `${line(1)}\n${'x'.repeat(500)}\n${line(2)}\n`;
    const { found, refused } = await read(text, { format, chunk: 90, limits: { eventSize: 200, eventNesting: 9 } });
    expect([found, refused]).toEqual([['e1@1', 'e2@2'], ['too-large:2']]);
  });
});

describe('the four syntaxes at once', () => {
  it.each([
    '<http://e/e2> <http://e/time> 2000 ;\n <http://e/v> """a\nb""" .',
    '<http://e/e2>\n\n <http://e/time> "2000" .',
    '<http://e/g> {\n<http://e/e2> <http://e/time> "2000" }',
    `${PREFIXES}:e2 :time 2000 .`,
  ])('turn from lines to %j', async (turtle) => {
    for (const chunk of [1, 13, 100, 1000]) {
      const { found, refused } = await read(`${line(1)}\n${turtle}\n${line(3)}`, { format: 'rdf', chunk });
      expect([found, refused]).toEqual([['e1@1', 'e2@2', 'e3@3'], []]);
    }
  });

  it('stop at a fault in Turtle, with its line', async () => {
    await expect(read(`${line(1)}\n${PREFIXES}no:a :b 1 .\n`, { format: 'rdf' })).rejects.toThrow(
      'in:4: syntax error: Undefined prefix',
    );
  });
});

describe('Turtle', () => {
  it.each([':a :b :c :d .', ':a :b "cut', ':a :b [ :c 1', '@prefix a: <:x> .'])('stops at %j', async (text) => {
    await expect(readTrig(text, { format: 'turtle' })).rejects.toThrow('in:3: syntax error');
  });

  it('reads annotated triples', async () => {
    const { found } = await readTrig(':a :time 1000 ; :v 1 {| :by :me |} .', { paths: ['v'] });
    expect(found).toEqual(['a@1 1']);
  });
});

describe.each([false, true])('JSON-LD with stream %s', (stream) => {
  const context = '"@context": {"@vocab": "http://e/"}';
  const event = (n: number, more = '') =>
    `{${context}, "@id": "http://e/a", "@type": "A", "time": ${n}000, "v": ${n}${more}}`;
  const setting: Setting = { stream, format: 'jsonld', paths: ['v'], chunk: 50 };

  it('keeps elements apart and repeated keys together', async () => {
    expect((await read(`[${event(1, ', "v": 5, "v": 6')},\n${event(2)}]`, setting)).found).toEqual([
      'a@1 [1,5,6]',
      'a@2 2',
    ]);
  });

  it('keeps graphs with one name apart', async () => {
    const graph = (n: number) =>
      `{"time": ${n}000, "@id": "http://e/g", "@graph": [{"@id": "e", "@type": "A", "v": ${n}}], ${context}}`;
    expect((await read(`[${graph(1)}, ${graph(2)}]`, setting)).found).toEqual(['e@1 1', 'e@2 2']);
  });

  it('follows nested, reverse and list values', async () => {
    const text = event(1, ', "r": {"v": 9007199254740993}, "@reverse": {"of": {"v": 2.5}}, "l": {"@list": [true]}');
    const { found } = await read(text, { ...setting, paths: ['r.v', '^of.v', 'l.first'] });
    expect(found).toEqual(['a@1 "9007199254740993" 2.5 true']);
  });

  it('rejects a bad line, one with no triples and an untimed one, each with its text', async () => {
    const lines = [event(1), '{"cut', '{"v": 1}', '"http://e/"', `{${context}, "@type": "A"}`, event(2)];
    const { found, rejections } = await read(lines.join('\n'), { ...setting, format: 'ndjsonld' });
    expect(found).toEqual(['a@1 1', 'a@2 2']);
    expect(rejections.map(({ text }) => text)).toEqual(lines.slice(1, 5));
  });

  it('stops at a syntax error in an array', async () => {
    await expect(read(`[${event(1)},\n{\n"v" 1}]`, setting)).rejects.toThrow('in:3: invalid JSON');
  });

  it('does not mix up the contexts of inputs that use one file name', async () => {
    for (const vocabulary of ['http://e/', 'http://f/']) {
      const files: Record<string, unknown> = { 'c.jsonld': ['inner.jsonld'], 'inner.jsonld': { '@vocab': vocabulary } };
      const readRelative = async (file: string) => JSON.stringify({ '@context': files[file] });
      const { events } = await read('{"@context": ["c.jsonld"], "@type": "A", "time": 1}', {
        ...setting,
        readRelative,
      });
      expect(events[0].types).toEqual([`${vocabulary}A`]);
    }
  });

  it('takes contexts from files only', async () => {
    const readRelative = async (file: string) =>
      file === 'c.jsonld' ? `{${context}}` : Promise.reject(new Error('no such file'));
    const using = (reference: string) =>
      read(`{"@context": "${reference}", "@id": "a", "time": 1000, "v": 1}`, { ...setting, readRelative });
    expect((await using('c.jsonld')).found).toEqual(['a@1 1']);
    expect((await using('https://example.org/c.jsonld')).found).toEqual(['a@1 1']);
    await expect(using('https://example.org/d.jsonld')).rejects.toThrow(/never fetched: save it as d.jsonld/);
  });
});

describe.each([false, true])('RDF/XML with stream %s', (stream) => {
  const head = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://e/">\n';
  const body =
    '<A rdf:about="a"><time>1000</time><r><R><v>é &amp; b</v></R></r></A>\n<A rdf:ID="b"/>\n<A><time>2000</time></A>\n';
  const setting: Setting = { stream, format: 'rdfxml', paths: ['r.v'], chunk: 9 };

  it('reads events with their lines', async () => {
    const { found, refused, events } = await read(`${head}${body}</rdf:RDF>`, setting);
    expect([found, refused]).toEqual([['a@1 "é & b"', '_:anon.3@2 null'], ['no-time:3']]);
    expect(String(events[0].id)).toBe('a');
  });

  it.each(['http://e/x/../a', 'http://e/./a', 'http://e/a'])('resolves %s', async (iri) => {
    const { events } = await read(`${head}<A rdf:about="${iri}"><time>1000</time></A></rdf:RDF>`, setting);
    expect(String(events[0].id)).toBe('http://e/a');
  });

  it.each(['x<!-- c -->y', 'x<![CDATA[y]]>', '<![CDATA[x]]>y'])('keeps all pieces of %s', async (text) => {
    const event = `<A rdf:about="a"><time>1000</time><r><R><v>${text}</v></R></r></A>`;
    expect((await read(`${head}${event}</rdf:RDF>`, setting)).found).toEqual(['a@1 "xy"']);
  });

  it.each(['', '</A>'])('stops where the document ends in %j', async (end) => {
    await expect(read(head + body + end, setting)).rejects.toThrow('in:5: syntax error');
  });
});

describe('parseQuads', () => {
  const quadsIn = async (text: string, format: string, file = 'k') => {
    const quads = [];
    for await (const batch of parseQuads([text], format, { file })) quads.push(...batch);
    return quads;
  };

  it('gives RDF/JS quads, with blank nodes that belong to their file', async () => {
    const [[one], [other]] = await Promise.all(
      ['a', 'b'].map((file) => quadsIn('<x:g> { _:s <x:p> "o"@en }', 'trig', file)),
    );
    expect(one).toMatchObject({
      subject: { termType: 'BlankNode' },
      object: { language: 'en' },
      graph: { value: 'x:g' },
    });
    expect(one.subject.equals(other.subject)).toBe(false);
  });

  it('throws at a bad line', async () => {
    await expect(quadsIn('\nnonsense\n', 'ntriples')).rejects.toThrow('k:2:');
  });
});

describe('RDF/XML as editors save it', () => {
  const namespaces = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://e/"';
  const readWith = (declarations: string, value: string) =>
    read(
      `<!DOCTYPE A [${declarations}]>\n<A ${namespaces} rdf:about="a" xmlns:e="http://e/" e:time="1000"><v>${value}</v></A>`,
      {
        format: 'rdfxml',
        paths: ['v'],
        chunk: 7,
      },
    );

  it.each([
    ['<!ENTITY b "&a;y&a;"> <!ENTITY a "x">', '&b;', 'xyx'],
    [`<!ENTITY a "it's"> <!ENTITY b '"&a;"'> <!ENTITY none "">`, '&b;&none;', `"it's"`],
    ['<!ENTITY a "&#233;&#x41;&amp;&#38;#60;">', '&a;', 'éA&<'],
    ['<!-- <!ENTITY a "old"> --> <!ENTITY a "first"> <!ENTITY a "second">', '&a;', 'first'],
    ['<!ENTITY __proto__ "$&amp;"> <!ENTITY unused SYSTEM "other.xml">', '&__proto__;', '$&'],
  ])('reads a node without rdf:RDF, and the entities %s', async (declarations, value, text) => {
    expect((await readWith(declarations, value)).found).toEqual([`a@1 "${text}"`]);
  });

  const chain = (length: number, times: number) =>
    `<!ENTITY e0 "lol">${Array.from({ length }, (_, n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(times)}">`).join('')}`;

  it.each([
    ['expand to over 10 times', chain(12, 10), '&e12;'],
    ['expand to over 10 times', chain(5, 10), '&e5;'.repeat(100)],
    ['nested over 40 deep', chain(50, 1), '&e50;'],
    ['refers to itself', '<!ENTITY a "&b;"> <!ENTITY b "&a;">', '&a;'],
    ['is not declared', '<!ENTITY a "&b;">', '&a;'],
    ['is never read', '<!ENTITY a SYSTEM "other.xml">', '&a;'],
    ['holds markup', '<!ENTITY a "<b/>">', '&a;'],
  ])('stops at entities with "%s"', async (reason, declarations, value) => {
    await expect(readWith(declarations, value)).rejects.toThrow(new RegExp(`^in:2: .*${reason}`));
  });
});

describe('a long literal on standard input', () => {
  const first = '<x:b> <x:/time> "500" .\r\n# note\r';
  it.each([
    `${PREFIXES}:a :time 1000; :v """x\ry\r\nz\n""" .\r\n`,
    `${first}<x:/a> <x:/v> """x\ry\r\nz\n"""; <x:/time> 1000 .`,
    `${first}<x:/a> <x:/v>\r\n\r\n"""x\ry\r\nz\n"""; <x:/time> 1000 .\r`,
  ])('keeps its line ends, however %j is cut', async (text) => {
    for (const chunk of [1, 2, 3, 7, 40, text.length]) {
      const { found, refused } = await read(text, { format: 'rdf', paths: ['v'], chunk });
      expect([found.at(-1), refused]).toEqual(['a@1 "x\ry\r\nz\n"', []]);
    }
  });
});

it('finds the contexts that a JSON-LD context refers to from its own folder', async () => {
  const files: Record<string, unknown> = {
    'my terms/a.jsonld': ['b.jsonld', { '@version': 1.1, '@import': './more/c.jsonld' }],
    'my terms/b.jsonld': { '@vocab': 'http://e/', r: { '@id': 'http://e/r', '@context': '../d.jsonld' } },
    'my terms/more/c.jsonld': { at: { '@id': 'http://e/time', '@container': ['@set'] } },
    'd.jsonld': { w: 'http://e/v' },
  };
  const { found } = await read('{"@context": "my terms/a.jsonld", "@id": "a", "at": 1000, "r": {"w": 5}}', {
    format: 'jsonld',
    paths: ['r.v'],
    readRelative: async (file) => JSON.stringify({ '@context': files[file] }),
  });
  expect(found).toEqual(['a@1 5']);
});
