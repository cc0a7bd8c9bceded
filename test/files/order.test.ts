import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Inputs } from '../../hosts/files/inputs.js';
import { Spool } from '../../hosts/files/spool.js';
import { TemporaryFile } from '../../hosts/files/temporary.js';
import { compile } from '../../index.js';
import { Withdrawal } from '../../stream/optimistic.js';
import { outcomeOf, saved } from './read.js';

const { needs } = compile('CONDITION ANY AS a AND a.v != 1 ACTION');

/** How far each row is from its place, in rows. Several rows have one time. */
const shifts = fc.array(
  fc.oneof(
    { weight: 400, arbitrary: fc.constant(0) },
    { weight: 40, arbitrary: fc.integer({ min: -6, max: 6 }) },
    { weight: 8, arbitrary: fc.constant(Number.NaN) },
    { weight: 2, arbitrary: fc.integer({ min: -150, max: 150 }) },
  ),
  { minLength: 0, maxLength: 150, size: 'max' },
);
const VALUES = [1.5, 'text', null, true, [1, 'a'], 'x'.repeat(40)];
const timeOf = (shift, row) => Math.floor((row + shift) / 3) / 2;

function filesOf(all) {
  const line = (place) => (shift, row) =>
    `${JSON.stringify({ id: `${place}.${row}`, type: `T${row % 3}`, time: timeOf(shift, row), v: VALUES[row % 6] })}\n`;
  return all.map((rows, place) => saved(`${place}.jsonl`, rows.map(line(place)).join('')));
}

const byPlace = (a, b) => a.file.localeCompare(b.file) || a.line - b.line;

test('documents come in one order from memory, from the disk, and optimistically', { timeout: 60_000 }, async () => {
  const seen = { kept: 0, withdrawn: 0 };
  const pages = vi.spyOn(TemporaryFile.prototype, 'append');
  const property = fc.asyncProperty(fc.array(shifts, { minLength: 1, maxLength: 3 }), async (all) => {
    const files = filesOf(all);
    const sorted = await outcomeOf(new Inputs(files, { needs }), needs);
    const rows = all.flatMap((each, place) => each.map((shift, row) => [`${place}.${row}`, timeOf(shift, row)]));
    const expected = rows.filter(([, time]) => !Number.isNaN(time)).sort((a, b) => a[1] - b[1]);
    expect(sorted.events.map((event) => JSON.parse(event)[0])).toEqual(expected.map(([id]) => id));

    const inputs = () => new Inputs(files, { needs }, { blockBytes: 200, sortBytes: 5000 });
    expect(await outcomeOf(inputs(), needs)).toEqual(sorted);

    const [hopeful, rejections] = [inputs(), []];
    seen.kept++;
    const outcome = await outcomeOf(hopeful, needs, 'optimistic', rejections).catch((error) => {
      expect(error).toBeInstanceOf(Withdrawal);
      seen.kept--;
      seen.withdrawn++;
      return outcomeOf(hopeful, needs, 'sorted', rejections);
    });
    expect({ ...outcome, rejections: rejections.sort(byPlace) }).toEqual(sorted);
  });
  await fc.assert(property, { seed: 13, numRuns: 80 });
  expect(Math.min(seen.kept, seen.withdrawn)).toBeGreaterThan(5);
  expect(pages.mock.calls.length).toBeGreaterThan(100);
  pages.mockRestore();
});

test('events of one time do not pile up in a merge', async () => {
  const file = saved('still.csv', `time,v\n${'1,2\n'.repeat(5000)}`);
  const inputs = new Inputs([file, file], { needs }, { blockBytes: 100 });
  let [most, count] = [0, 0];
  for await (const merge of inputs.optimistic(() => {})) {
    for (let slice = merge.shift(); slice !== null; slice = merge.shift()) count += slice.to - slice.from;
    if (count > 0) most = Math.max(most, merge.waiting.size);
  }
  expect(count).toBe(10_000);
  expect(most).toBeLessThan(500);
});

test('events far ahead of their neighbours end an optimistic run before they fill the memory', async () => {
  const rows = Array.from({ length: 3000 }, (_, n) => `${n % 5 ? n : 9999},2\n`);
  const inputs = new Inputs([saved('ahead.csv', `time,v\n${rows.join('')}`)], { needs }, { blockBytes: 100 });
  await expect(outcomeOf(inputs, needs, 'optimistic')).rejects.toBeInstanceOf(Withdrawal);
});

test('held text comes back whole from the disk, up to the limit', () => {
  const texts = Array.from({ length: 100 }, (_, n) => `${n}é`.repeat(n === 50 ? 2e6 : 30_000));
  const spool = new Spool(2 ** 26);
  for (const text of texts) expect(spool.add(Buffer.from(text))).toBe(true);
  const chunks = Array.from(spool.chunks(), (chunk) => Buffer.from(chunk));
  spool.close();
  expect([chunks.length > 2, Buffer.concat(chunks).toString() === texts.join('')]).toEqual([true, true]);
  const small = new Spool(1000);
  expect(texts.every((text) => small.add(Buffer.from(text)))).toBe(false);
});
