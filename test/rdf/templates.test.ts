// Holds the templates for RDF to n3 and the event finder, which define what a text means.
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { cellAt } from '../../events/batch.js';
import { idAt } from '../../events/row.js';
import { openInput } from '../../formats/open.js';
import { parseQuads } from '../../formats/rdf/quads.js';
import { RdfReader } from '../../formats/rdf/reader.js';
import { RecordTemplate } from '../../formats/rdf/templates/record-template.js';
import { RowWriter } from '../../formats/rdf/templates/rows.js';
import { Run } from '../../formats/rdf/templates/run.js';
import { formatNamed } from '../../formats/table.js';
import { documentOf, rulesFor } from './documents.js';

const SEED = Number(process.env.TEMPLATE_SEED ?? 13);
const RUNS = Number(process.env.TEMPLATE_RUNS ?? 25);

/** All that reading gives. */
async function read(name, bytes, rules, { size = 2 ** 20, templates = true, ...settings } = {}) {
  const create = await formatNamed(name).load();
  const load = async () => (options, sink) =>
    Object.assign(create(options, sink), templates ? {} : { learner: undefined });
  function* chunks() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.slice(at, at + size);
  }
  const [rows, rejections] = [[], []];
  const input = { name: 'in', format: { load }, stream: false, chunks, keepsRejections: true, ...settings };
  const reading = await openInput(input, rules, {}, (rejection) => rejections.push(rejection));
  try {
    for await (const batch of reading.batches()) {
      for (let row = 0; row < batch.length; row++) {
        const { types, paths, isNamed } = batch.schemas[batch.schemaOf[row]];
        const cells = paths.map((_, column) => cellAt(batch, batch.columns[column], row));
        const kind = [types, types.implied, isNamed];
        const all = [idAt(batch, row), batch.lines[row], batch.times[row], kind, cells, batch.originalOf?.(row)];
        rows.push(
          JSON.stringify(all, (_, value) => (typeof value === 'bigint' || Object.is(value, -0) ? `${value}n` : value)),
        );
      }
    }
  } catch (error) {
    if (error.name !== 'InputError') throw error;
    return { rows, rejections, error: error.message };
  }
  const { types, properties } = reading.vocabulary;
  return { rows, rejections, names: [[...types].sort(), [...properties].sort()] };
}

const count = (owner, method) => vi.spyOn(owner.prototype, method).mock;
const inStreaks = ({ contexts }) => [...new Set(contexts)].reduce((sum, { written }) => sum + written, 0);
afterEach(() => vi.restoreAllMocks());

describe.each([false, true])('with stream: %s, templates give what n3 and the finder give', (stream) => {
  test.each(['turtle', 'trig', 'nquads'] as const)('%s', { timeout: 600_000 }, async (format) => {
    const [rows, runs, restarts] = [count(RowWriter, 'write'), count(Run, 'close'), count(RdfReader, 'restart')];
    const streaks = count(RecordTemplate, 'writeAll');
    const drafts = fc.record({
      seed: fc.noBias(fc.nat()),
      strays: fc.constantFrom(0, 1, 1, 6),
      damages: fc.constantFrom(0, 0, format === 'nquads' ? 9 : 1),
      size: fc.constantFrom(2 ** 20, 2 ** 20, 9973),
      isGuessed: fc.boolean(),
      isBatch: fc.boolean(),
      keepsRejections: fc.constantFrom(true, !stream),
      blankScope: fc.constantFrom(undefined, 'input2'),
    });
    const agrees = fc.asyncProperty(drafts, async ({ seed, strays, damages, isGuessed, ...settings }) => {
      const bytes = documentOf({ seed, format, strays, damages });
      const name = isGuessed ? 'rdf' : format;
      const expected = await read(name, bytes, rulesFor(seed), { ...settings, stream, templates: false });
      expect(await read(name, bytes, rulesFor(seed), { ...settings, stream })).toEqual(expected);
    });
    await fc.assert(agrees, { seed: SEED, numRuns: RUNS, endOnFailure: true });
    expect(runs.calls.length).toBeGreaterThan(RUNS);
    expect(rows.calls.length).toBeGreaterThan(RUNS * 10);
    expect(inStreaks(streaks)).toBeGreaterThan(RUNS);
    expect(restarts.calls.length > 0).toBe(!stream);
  });
});

test('quads for the knowledge come from templates too, even with a new property in every line', async () => {
  const runs = count(Run, 'close');
  const lines = Array.from({ length: 4000 }, (_, n) => `<http://e/s${n}> <http://e/p${n}> "${n}"@en .\n`);
  const found = [];
  for await (const quads of parseQuads([lines.join('')], 'ntriples', { file: 'in' })) found.push(...quads);
  const written = found.map(
    ({ subject: s, predicate: p, object: o }) => `<${s.value}> <${p.value}> "${o.value}"@${o.language} .\n`,
  );
  expect(written).toEqual(lines);
  expect(runs.calls.reduce((sum, [phrases]) => sum + phrases, 0)).toBeGreaterThan(3900);
});

test('values stay right when the dictionary is full and starts again', async () => {
  const sensors = Array.from({ length: 9000 }, (_, n) => (n % 2 ? `s${n % 7}` : `s${n}${'x'.repeat(1500)}`));
  const event = (sensor, n) => `:e${n} a :A ; :time "${new Date(n).toISOString()}" ; :sensor :${sensor} .\n`;
  const bytes = new TextEncoder().encode(`@prefix : <http://e/> .\n${sensors.map(event).join('')}`);
  const { rows } = await read('turtle', bytes, rulesFor(12), { stream: true, keepsRejections: false });
  expect(rows.filter((row, n) => row.includes(`/${sensors[n]}"`)).length).toBe(sensors.length);
});

describe('among 6,000 plain events', () => {
  const event = (number) => `:e${number} a :A ; :time "${new Date(number).toISOString()}" ; :v 1 ; :sensor :s .\n`;
  const plain = `@prefix : <http://e/> .\n${Array.from({ length: 6000 }, (_, number) => event(number)).join('')}`;
  const readWith = (end, settings = {}) =>
    read('turtle', new TextEncoder().encode(plain + end), rulesFor(12), settings);

  test('the last line adds a value to one that was a row', async () => {
    const streaks = count(RecordTemplate, 'writeAll');
    const { rows } = await readWith(':e5000 :v 2 .');
    expect(inStreaks(streaks)).toBeGreaterThan(1000);
    expect(rows.filter((row) => row.includes('[1,2]'))).toEqual([expect.stringContaining('e5000')]);
  });

  test('a stream rejects that line', async () => {
    const streaks = count(RecordTemplate, 'writeAll');
    const { rejections } = await readWith(':e5000 :v 2 .', { stream: true, keepsRejections: false });
    expect(inStreaks(streaks)).toBeGreaterThan(1000);
    expect(rejections).toMatchObject([{ cause: 'after-end', line: 6002 }]);
  });

  test('an input that cannot be read twice gets no rows', async () => {
    const [written, runs] = [count(RowWriter, 'write'), count(Run, 'close')];
    const { rows } = await readWith('', { keepsRejections: false });
    expect([rows.length, written.calls.length, runs.calls.length > 0]).toEqual([6000, 0, true]);
  });
});
