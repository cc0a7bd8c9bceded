// Holds compiled templates to the libraries, which define the formats.
import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { Parser } from 'n3';
import { describe, expect, test } from 'vitest';
import { cellAt } from '../../events/batch.js';
import { idAt } from '../../events/row.js';
import { openInput } from '../../formats/open.js';
import { formatNamed } from '../../formats/table.js';
import { decimalAt, POINT } from '../../formats/templates/literals.js';
import { compile, Knowledge } from '../../index.js';
import { editedFile, FILES, OPTIONS, objectOf, plainFile } from './edited-files.js';

const SEED = Number(process.env.TEMPLATE_SEED ?? 13);
const RUNS = Number(process.env.TEMPLATE_RUNS ?? 25);
const encoder = new TextEncoder();

const RULES = `
  RULE one CONDITION A AS a AND a.v > 1 AND a.user.name = "x" ACTION new X(user = a.user, limit = a.sensor.limit)
  RULE two CONDITION (B AS a -> Moving AS b)[WindowSize:1s] AND a.speed = "1.10" AND b.sensor = a.id
    PARTITION BY user.name ACTION new Y(name = a.name, roles = a.user.roles)`;
const SCHEMA = `@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix : <http://example.org/> .
  :speed rdfs:domain :Moving . :speed rdfs:subPropertyOf :v . :C rdfs:subClassOf :A .`;

const plainRules = () => ({ needs: compile(RULES).needs });
const rulesWithKnowledge = () => ({ ...plainRules(), knowledge: new Knowledge(new Parser().parse(SCHEMA)) });

/** All that reading gives. `byLibrary` counts the events that no template read. */
async function read(name, bytes, rules, { size = 2 ** 20, stream = false, templates = true, options = {} } = {}) {
  const create = await formatNamed(name).load();
  let byLibrary = 0;
  const load = async () => (readOptions, sink) => {
    const event = (read) => {
      byLibrary++;
      sink.event(read);
    };
    const reader = create(readOptions, { ...sink, event });
    return templates ? reader : Object.assign(reader, { learner: undefined });
  };
  function* chunks() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.slice(at, at + size);
  }
  const rows = [];
  const rejections = [];
  const input = { name: 'in', format: { load }, stream, chunks, keepsRejections: true };
  const reading = await openInput(input, rules, { size: 2 ** 30, ...options }, (rejection) =>
    rejections.push(rejection),
  );
  let error = '';
  try {
    for await (const batch of reading.batches()) {
      for (let row = 0; row < batch.length; row++) {
        const { types, paths, isNamed } = batch.schemas[batch.schemaOf[row]];
        const cells = paths.map((_, column) => cellAt(batch, batch.columns[column], row));
        const kind = [types, [...(types.implied ?? [])].sort(), isNamed];
        rows.push(
          shown([String(idAt(batch, row)), batch.lines[row], batch.times[row], kind, cells, batch.originalOf?.(row)]),
        );
      }
    }
  } catch (thrown) {
    if (thrown.name !== 'InputError') throw thrown;
    error = thrown.message;
  }
  const { types, properties } = reading.vocabulary;
  const names = [[...types].sort(), [...properties].sort()];
  const conventions = reading.conventions.map(({ way, isAssumed }) => `${way} ${isAssumed}`);
  // How much is read before bytes that are no UTF-8 depends on the chunks.
  const result = isUtf8(bytes) ? { rows, rejections, error, names, conventions } : { hasStopped: error !== '' };
  return { result, byLibrary, byTemplates: rows.length - byLibrary };
}

function shown(value) {
  return JSON.stringify(value, (_, part) => {
    if (typeof part === 'bigint' || Object.is(part, -0)) return `${typeof part} ${part}`;
    return part instanceof Map ? { map: [...part] } : part;
  });
}

describe.each(FILES)('%s', (_, format, file) => {
  test('gives the same with templates as without, however its records are changed', async () => {
    const all = [plainRules(), rulesWithKnowledge()];
    for (const rules of all) {
      const { byTemplates, byLibrary } = await read(format, plainFile(file, 2000), rules);
      expect(byTemplates).toBeGreaterThan(byLibrary);
    }
    const counts = { byTemplates: 0, byLibrary: 0 };
    const how = fc.record({
      stream: fc.boolean(),
      size: fc.constantFrom(2 ** 20, 1000, 97),
      options: fc.constantFrom(...OPTIONS),
    });
    await fc.assert(
      fc.asyncProperty(editedFile(file), fc.constantFrom(...all), how, async (bytes, rules, way) => {
        const expected = await read(format, bytes, rules, { ...way, templates: false });
        const actual = await read(format, bytes, rules, way);
        expect(expected.byTemplates).toBe(0);
        expect(actual.result).toEqual(expected.result);
        counts.byTemplates += actual.byTemplates;
        counts.byLibrary += actual.byLibrary;
      }),
      { seed: SEED, numRuns: RUNS, endOnFailure: true },
    );
    expect(counts.byTemplates).toBeGreaterThan(counts.byLibrary);
  }, 600_000);
});

describe.each([
  ['csv', 'time,v,type\n', (time, v) => `${time},${v},A\n`, '.'],
  ['csv', 'type,time,v\r\n', (time, v) => `A,"${time}",${v.includes(',') ? `"${v}"` : v}\r\n`, ','],
  ['csv', 'type;v;time\n', (time, v) => `A;${v};${time}\n`, ','],
  ['jsonl', '', (time, v) => `{"type":"A","time":"${time}","v":${v}}\n`, '.'],
])('%s %j', (format, header, line, mark) => {
  test('times and numbers that differ from the last by a byte are read as the library reads them', async () => {
    const edit = fc.tuple(fc.nat(70), fc.constantFrom(...'0123456789:.,-+ TZe"/\0\n', ''));
    const style = fc.tuple(
      fc.constantFrom('T', ' '),
      fc.constantFrom(19, 21, 23, 26, 29),
      fc.constantFrom('Z', '', '+05:30', '-0800'),
    );
    const edits = fc.array(edit, { minLength: 200, maxLength: 200 });
    await fc.assert(
      fc.asyncProperty(style, edits, async ([between, length, zone], changes) => {
        const lines = Array.from({ length: 1400 }, (_, index) => {
          const time =
            new Date(Date.UTC(2027, 1, 28) + index * 97_531).toISOString().slice(0, -1) + (index * 7919 + 1e5);
          const v = String(((index * 37) % 1001) / 4 - 20).replace('.', mark);
          const text = line(time.slice(0, length).replace('T', between) + zone, v);
          const [at, byte] = (index % 4 === 0 && changes[index / 4 - 150]) || [text.length, ''];
          return at < text.length - 2 ? text.slice(0, at) + byte + text.slice(at + 1) : text;
        });
        const bytes = encoder.encode(header + lines.join(''));
        const actual = await read(format, bytes, plainRules());
        expect(actual.result).toEqual((await read(format, bytes, plainRules(), { templates: false })).result);
        expect(actual.byTemplates).toBeGreaterThan(100);
      }),
      { seed: SEED, numRuns: Math.ceil(RUNS / 2), endOnFailure: true },
    );
  }, 600_000);
});

test('a long decimal is read from its bytes only if that is how its number is printed', () => {
  const read = (text) => decimalAt(encoder.encode(`${text},`), 0, text.length, POINT);
  const counts = { printed: 0, read: 0 };
  const number = fc.tuple(fc.nat(2 ** 26), fc.nat(2 ** 26 - 1), fc.integer({ min: -68, max: -8 }));
  fc.assert(
    fc.property(fc.noBias(number), fc.integer({ min: -9, max: 9 }), ([high, low, power], step) => {
      for (const value of [(2 ** 52 + high * 2 ** 26 + low) * 2 ** power, -(2 ** (power + 52))]) {
        const printed = String(value);
        const near = printed.slice(0, -2) + String(Math.abs(Number(printed.slice(-2)) + step) % 100).padStart(2, '0');
        for (const text of [printed, near, value.toPrecision(17), value.toPrecision(16), `${printed}0`]) {
          if (text.length > 15 && !Number.isNaN(read(text))) expect(String(read(text))).toBe(text);
        }
        counts.printed++;
        counts.read += Number(read(printed) === value);
      }
    }),
    { seed: SEED, numRuns: RUNS * 400 },
  );
  expect(counts.read / counts.printed).toBeGreaterThan(0.9);
}, 600_000);

describe('templates', () => {
  const lines = (length, members) =>
    encoder.encode(
      Array.from({ length }, (_, index) => `${objectOf([['time', index], ['type', '"A"'], ...members(index)])}\n`).join(
        '',
      ),
    );

  test('read on while the dictionary is replaced and a column turns out not to recur', async () => {
    const bytes = lines(200_000, (index) => [
      ['v', `"${index % 9 ? 'value' : 'wért'} ${index}"`],
      ['sensor', `"s${index % 5}"`],
    ]);
    const actual = await read('jsonl', bytes, plainRules());
    const expected = await read('jsonl', bytes, plainRules(), { templates: false });
    expect(actual.result.rows.findIndex((row, index) => row !== expected.result.rows[index])).toBe(-1);
    expect(actual.byTemplates).toBeGreaterThan(199_000);
  }, 60_000);

  test('are not compiled for a small input, but are kept from one message to the next', async () => {
    const rules = plainRules();
    const message = lines(5000, (index) => [
      ['v', index],
      ['text', `"${'x'.repeat(200)}"`],
    ]);
    const byLibrary = [];
    for (let count = 0; count < 5; count++)
      byLibrary.push((await read('jsonl', message, rules, { options: { size: 0, isBatch: true } })).byLibrary);
    expect(byLibrary[0]).toBe(5000);
    // The first record, and the one that two chunks share.
    expect(byLibrary[4]).toBe(2);
  });

  test.each([
    ['a number', (index) => index % 7, {}],
    ['a number or an object', (index) => (index % 3 ? index % 7 : '{"other":1}'), {}],
    ['a time', (index) => `"${new Date(index).toISOString()}"`, { time: 'k' }],
  ])('give %s to a path that ends there and to one that goes on', async (_, valueAt, options) => {
    const rules = { needs: compile('CONDITION A AS a ACTION new X(k = a.k, name = a.k.^code.name)').needs };
    const bytes = lines(3000, (index) => [['k', valueAt(index)]]);
    const actual = await read('jsonl', bytes, rules, { options });
    expect(actual.result).toEqual((await read('jsonl', bytes, rules, { options, templates: false })).result);
    expect(actual.byTemplates).toBeGreaterThan(2000);
  });

  test.each(['idField', 'typeField', 'time'])('heed %s, at any depth and in any letter case', async (option) => {
    const bytes = lines(2000, (index) => [
      ['id', index],
      ['k', `"1${index % 3}"`],
      ['a.b', `"2${index % 3}"`],
      ['c', `{"d":"3${index % 3}"}`],
    ]);
    for (const name of ['k', 'K', 'a.b', 'c.d']) {
      const options = { [option]: name };
      const actual = await read('jsonl', bytes, plainRules(), { options });
      expect(actual.result).toEqual((await read('jsonl', bytes, plainRules(), { options, templates: false })).result);
      expect(actual.byTemplates).toBeGreaterThan(1000);
    }
  });

  test('take up a key that first comes late', async () => {
    const bytes = lines(60_000, (index) =>
      index < 1000
        ? []
        : [
            ['v', index],
            ['id', index],
          ],
    );
    const { result, byLibrary } = await read('jsonl', bytes, plainRules());
    expect(JSON.parse(result.rows.at(-1))[4][0]).toBe(59_999);
    expect(byLibrary).toBeLessThan(20_000);
  });
});
