// Threads are held to one thread, with blocks so small that cuts fall everywhere.
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Parser } from 'n3';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Gate } from '../../formats/rdf/templates/admission.js';
import { formatNamed } from '../../formats/table.js';
import { Inputs } from '../../hosts/files/inputs.js';
import { ReaderPool } from '../../hosts/files/threads/pool.js';
import { compile, Knowledge } from '../../index.js';
import { Withdrawal } from '../../stream/optimistic.js';
import { documentOf, rulesFor } from '../rdf/documents.js';
import { outcomeOf, saved } from './read.js';

const pool = new ReaderPool({ threads: 2, entry: new URL('../../dist/block-worker.cjs', import.meta.url) });
let blocksSent = 0;

beforeAll(async () => {
  const open = pool.open.bind(pool);
  pool.open = (...args) => {
    const channel = open(...args);
    const send = (task) => channel.send(task)?.finally(() => blocksSent++) ?? null;
    return { ...channel, send };
  };
  pool.expect(Number.POSITIVE_INFINITY, ['csv', 'json', 'turtle']);
  await pool.started();
}, 30_000);
afterAll(() => pool.close());

const { needs } = compile('CONDITION ANY AS a AND a.v > 1 AND a.note != a.r.w PARTITION BY k ACTION');
const knowledge = new Knowledge(
  new Parser().parse(`@prefix : <urn:x/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    :below rdfs:subPropertyOf rdfs:subPropertyOf . :other :below :v . :v rdfs:domain :Valued . :x :w 1 .`),
);

async function expectAlike(name, content, { blockBytes, stream = false, hasKnowledge = false, isGzip = false }) {
  const file = saved(name, isGzip ? gzipSync(content) : content);
  const rules = { needs, knowledge: hasKnowledge ? knowledge : undefined };
  const read = async (settings) => {
    const inputs = new Inputs([file], rules, { stream, maxDelay: 5, keepsRejections: true, ...settings });
    const outcome = await outcomeOf(inputs, needs);
    // A block's late events are rejected after its malformed ones.
    if (stream) outcome.rejections.sort((a, b) => a.line - b.line);
    return outcome;
  };
  expect(await read({ pool, blockBytes })).toEqual(await read({ pool: new ReaderPool({ threads: 0 }) }));
}

const seldom = (usual, ...odd) =>
  fc.oneof(
    { weight: 60, arbitrary: fc.constantFrom(...usual) },
    { weight: odd.length, arbitrary: fc.constantFrom(...odd) },
  );
const settings = fc.record({
  blockBytes: fc.integer({ min: 60, max: 400 }),
  stream: fc.boolean(),
  hasKnowledge: fc.boolean(),
  isGzip: fc.boolean(),
});
const many = (record) => fc.array(record, { minLength: 40, maxLength: 90, size: 'max' });

async function holds(texts, name, numRuns, given = settings) {
  const before = blocksSent;
  const property = fc.asyncProperty(texts, given, (text, chosen) => expectAlike(name, text, chosen));
  await fc.assert(property, { seed: 13, numRuns, endOnFailure: true });
  expect(blocksSent - before).toBeGreaterThan(numRuns);
}

test('CSV, with cells over several lines, and conventions that a late row settles', { timeout: 60_000 }, async () => {
  const row = fc.record({
    time: seldom(
      [(n) => n],
      () => 'soon',
      (n) => n - 9,
      () => '03/04/1970',
      () => '13/01/1970',
    ),
    k: fc.oneof({ weight: 150, arbitrary: fc.constantFrom('a', 'ö', '7') }, fc.constantFrom('1.1', '1.10')),
    v: seldom(['1', '25', ''], '1.500', '1,5', '2.25', '1,500'),
    note: seldom(['x', '"a;b"'], '"one\nA;5;k;1;x;1\nthree"', '5" disk', '"open', 'é'.repeat(300)),
    end: seldom(['\n', '\r\n'], '\r', '\n\n'),
  });
  const text = (rows) =>
    `\ufeffExport\ntype;time;k;v;note;other\n${rows.map(({ time, k, v, note, end }, n) => `T${n >> 4};${time(n)};${k};${v};${note};${n}${end}`).join('')}`;
  await holds(many(row).map(text), 'a.csv', 150);
});

test('JSON Lines', { timeout: 60_000 }, async () => {
  const line = seldom(
    [(n) => `{"type":"A","time":${n},"k":"ö${n % 3}","v":${n}}`, (n) => `{"id":"e${n}","time":${n},"r":"x","other":2}`],
    () => '{',
    () => '',
    (n) => `{"time":${n - 9},"v":12345678901234567890,"note":[1,{"a":2}],"r":{"w":1}}`,
    (n) => `{"time":3,"timestamp":"1970-01-01T00:00:00.0${n}Z","rare${n}":1}`,
  );
  await holds(
    many(line).map((lines) => lines.map((write, n) => write(n)).join('\n')),
    'a.jsonl',
    60,
  );
});

const TIME = (n) =>
  `"2027-01-01T00:00:${String(n % 60).padStart(2, '0')}Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>`;
const documents = settings.map((chosen) => ({ ...chosen, stream: false, blockBytes: 4 * chosen.blockBytes }));

test('Turtle', { timeout: 60_000 }, async () => {
  const statement = seldom(
    [(n) => `:e${n} a :A ;\n :time ${TIME(n)} ; :v ${n} .\n`, (n) => `[] a :B ; :time ${TIME(n)} ; :r [ :w ${n} ] .\n`],
    (n) => `:e${n - 1} :note """one.\ntwo.\n""" .\n`,
    (n) => (n % 4 ? '' : '@prefix : <urn:y/> .\n'),
  );
  const text = (statements) => `@prefix : <urn:x/> .\n${statements.map((write, n) => write(n)).join('')}`;
  await holds(many(statement).map(text), 'a.ttl', 25, documents);
});

test.each([
  ['turtle', 'a.ttl'],
  ['trig', 'a.trig'],
  ['nquads', 'a.nq'],
] as const)('%s that templates read', { timeout: 120_000 }, async (format, name) => {
  const before = blocksSent;
  const drafts = fc.record({ seed: fc.noBias(fc.nat()), strays: fc.nat(1), damages: fc.constantFrom(0, 0, 0, 1) });
  const agrees = fc.asyncProperty(drafts, async (draft) => {
    const file = saved(name, documentOf({ ...draft, format, records: 1500 }));
    const read = (settings) => {
      // These rules name all events. Which of the others are kept depends on where batches end.
      const rules = rulesFor(7 * draft.seed);
      return outcomeOf(new Inputs([file], rules, { keepsRejections: true, ...settings }), rules.needs);
    };
    expect(await read({ pool, blockBytes: 30_000 })).toEqual(await read({ pool: new ReaderPool({ threads: 0 }) }));
  });
  await fc.assert(agrees, {
    seed: Number(process.env.TEMPLATE_SEED ?? 13),
    numRuns: Number(process.env.TEMPLATE_RUNS ?? 8),
    endOnFailure: true,
  });
  expect(blocksSent - before).toBeGreaterThan(8);
});

test.each(['turtle', 'trig', 'nquads'] as const)('a stream of %s', { timeout: 300_000 }, async (format) => {
  const admitted = vi.spyOn(Gate.prototype, 'admit');
  const drafts = fc.record({
    seed: fc.noBias(fc.nat()),
    strays: fc.constantFrom(0, 2, 8),
    damages: fc.constantFrom(0, 0, format === 'nquads' ? 9 : 1),
  });
  const agrees = fc.asyncProperty(drafts, fc.boolean(), async (draft, isGuessed) => {
    const file = saved(`a.${EXTENSIONS[format]}`, documentOf({ ...draft, format, records: 2500, streak: 1200 }));
    const read = async (settings) => {
      const rules = rulesFor(7 * draft.seed);
      const input = isGuessed ? { ...file, format: formatNamed('rdf') } : file;
      const inputs = new Inputs([input], rules, { stream: true, maxDelay: 500, ...settings });
      const outcome = await outcomeOf(inputs, rules.needs);
      const rejections = outcome.rejections.map(({ line, cause, message }) => `${line} ${cause} ${message}`);
      return { ...outcome, rejections: rejections.sort() };
    };
    const blockBytes = format === 'nquads' ? 10_000 : 2500;
    expect(await read({ pool, blockBytes })).toEqual(await read({ keepsRejections: true }));
  });
  await fc.assert(agrees, {
    seed: Number(process.env.TEMPLATE_SEED ?? 13),
    numRuns: Number(process.env.TEMPLATE_RUNS ?? 8),
    endOnFailure: true,
  });
  expect(admitted.mock.calls.filter(([streak]) => 'batch' in streak).length).toBeGreaterThan(5);
  admitted.mockRestore();
});

const byFile = (a, b) => a.file.localeCompare(b.file);
const EXTENSIONS = { turtle: 'ttl', trig: 'trig', nquads: 'nq' };

test('RDF documents give their events early, or else withdraw them', { timeout: 300_000 }, async () => {
  const seen = { kept: 0, withdrawn: 0 };
  const draft = fc.record({
    seed: fc.noBias(fc.nat()),
    format: fc.constantFrom('turtle', 'trig', 'nquads'),
    strays: fc.constantFrom(0, 0, 1, 3),
    damages: fc.constantFrom(0, 0, 0, 0, 0, 1),
  });
  const drafts = fc.array(draft, { minLength: 1, maxLength: 2 });
  const agrees = fc.asyncProperty(drafts, fc.constantFrom(undefined, 8000), async (all, sortBytes) => {
    const files = all.map((one, place) =>
      saved(`${place}.${EXTENSIONS[one.format]}`, documentOf({ ...one, records: 600 })),
    );
    const inputs = (settings) => new Inputs(files, rules, { keepsRejections: files.length === 1, ...settings });
    const rules = rulesFor(7 * all[0].seed);
    const sorted = await outcomeOf(inputs({ pool: new ReaderPool({ threads: 0 }) }), rules.needs);
    const [hopeful, rejections] = [inputs({ pool, blockBytes: 6000, sortBytes }), []];
    seen.kept++;
    const outcome = await outcomeOf(hopeful, rules.needs, 'optimistic', rejections).catch((error) => {
      if (!(error instanceof Withdrawal)) throw error;
      seen.kept--;
      seen.withdrawn++;
      return outcomeOf(hopeful, rules.needs, 'sorted', rejections);
    });
    // The command withdraws what came before a fault. Of two files with faults, either may be named.
    if (sorted.fault !== null)
      return void expect(outcome.fault).toEqual(files.length > 1 ? expect.any(String) : sorted.fault);
    expect({ ...outcome, rejections: rejections.sort(byFile) }).toEqual(sorted);
    if (sortBytes) expect(await outcomeOf(inputs({ pool, blockBytes: 6000, sortBytes }), rules.needs)).toEqual(sorted);
  });
  await fc.assert(agrees, {
    seed: Number(process.env.TEMPLATE_SEED ?? 13),
    numRuns: Number(process.env.TEMPLATE_RUNS ?? 20),
    endOnFailure: true,
  });
  expect(Math.min(seen.kept, seen.withdrawn)).toBeGreaterThan(3);
});

const PREFIX = '@prefix : <urn:x/> .\n';
const EVENTS = Array.from({ length: 300 }, (_, n) => `:e${n} a :A ; :time ${1e12 + (n >> 2)} ; :r :r${n} .\n`).join('');

test.each([
  ['nothing', '', true],
  ['a value of an earlier event', ':e7 :v 2 .', false],
  ['a value that no rule reads', ':e7 :unread 2 .', true],
  ['a node that an earlier event has read', ':r7 :w 2 .', false],
  ['a second time', ':e7 :time 1000000000099 .', false],
  ['an earlier event as a time', ':x :time :e7 .', false],
  ['the earliest event', ':x :time 999999999999 .', false],
  ['another property for times', ':s <https://w3id.org/ldes#timestampPath> :v . :x :v 1000000000000 .', false],
  ['another meaning of a prefix', '@prefix : <urn:y/> .', false],
])('a last line with %s', async (_, last, holds) => {
  const files = [saved('last.ttl', `${PREFIX}${EVENTS}${last}\n`)];
  const inputs = new Inputs(files, { needs }, { pool, blockBytes: 500 });
  const early = await outcomeOf(inputs, needs, 'optimistic').catch((error) => error);
  expect(early instanceof Withdrawal).toBe(!holds);
  const alone = new Inputs(files, { needs }, { pool: new ReaderPool({ threads: 0 }) });
  const expected = await outcomeOf(alone, needs);
  expect(holds ? early : await outcomeOf(inputs, needs)).toEqual(expected);
});

test('N-Triples', { timeout: 60_000 }, async () => {
  const statement = seldom(
    [(n) => `_:e${n} <urn:x/time> ${TIME(n)} .\n`, (n) => `_:e${n - 1} <urn:x/v> "${n}" .\n`],
    () => 'nonsense\n',
    (n) => `_:e${n - 1} <urn:x/note> "${'é'.repeat(900)}" .\n`,
  );
  await holds(
    many(statement).map((lines) => lines.map((write, n) => write(n)).join('')),
    'a.nt',
    25,
    documents,
  );
});

test('a fault in a late block has its line, and the events of a stream before it count', async () => {
  const rows = Array.from({ length: 200 }, (_, n) => `${n},${n < 150 ? 'a' : `1.1${'0'.repeat(n % 2)}`},2\n`);
  const inputs = new Inputs(
    [saved('b.csv', `time,k,v\n${rows.join('')}`)],
    { needs },
    { pool, blockBytes: 64, stream: true },
  );
  const { events, fault } = await outcomeOf(inputs, needs);
  expect([events.length, fault]).toEqual([151, expect.stringMatching(/b\.csv:153: .* would be one key/)]);
});

test('only a few blocks are read ahead of a consumer that has stopped', async () => {
  const rows = Array.from({ length: 5000 }, (_, n) => `${n},a,2\n`);
  const inputs = new Inputs(
    [saved('c.csv', `time,k,v\n${rows.join('')}`)],
    { needs },
    { pool, blockBytes: 64, stream: true },
  );
  const before = blocksSent;
  const steps = inputs.sorted(() => {});
  for (let step = 0; step < 5; step++) await steps.next();
  await new Promise((resolve) => setTimeout(resolve, 300));
  await steps.return();
  // The file has some 700.
  expect(blocksSent - before).toBeLessThan(40);
});
