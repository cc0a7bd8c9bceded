import { expect, test } from 'vitest';
import { openInput } from '../../formats/open.js';
import { formatNamed } from '../../formats/table.js';
import { needsOf } from './read.js';

const PREFIXES = '@prefix : <http://example.org/> . @prefix ldes: <https://w3id.org/ldes#> .\n';
const MEMBER =
  ':a a :Lot ; :time "2020-01-01T00:00:00Z" ; :seen "2026-05-04T09:00:00" ; :meta [ :at "2026-06-01T00:00:00Z" ] .\n';
const declared = (path) => `:stream ldes:timestampPath ${path} .\n`;

async function timesOf(text, { stream = false, ...options } = {}) {
  const input = {
    name: 'in',
    format: formatNamed('turtle'),
    stream,
    isRepeatable: !stream,
    chunks: () => [PREFIXES + text],
  };
  const reading = await openInput(input, { needs: needsOf([], ['Lot']) }, options, ({ message }) =>
    expect.fail(message),
  );
  const times = [];
  for await (const { times: all, length } of reading.batches()) times.push(...all.slice(0, length));
  return times.map((time) => new Date(time).toISOString().slice(0, 13));
}

test("a stream's declared time comes before the usual properties, and after --time", async () => {
  expect(await timesOf(MEMBER + declared(':seen'))).toEqual(['2026-05-04T09']);
  expect(await timesOf(declared(':seen') + MEMBER, { stream: true })).toEqual(['2026-05-04T09']);
  expect(await timesOf(MEMBER + declared('(:meta :at)'))).toEqual(['2026-06-01T00']);
  expect(await timesOf(declared(':seen') + MEMBER, { time: 'time' })).toEqual(['2020-01-01T00']);
});

test('a declaration that cannot be followed asks for --time', async () => {
  await expect(timesOf(MEMBER + declared(':seen, :time'))).rejects.toThrow('--time');
  await expect(timesOf(declared('(:meta :at)') + MEMBER, { stream: true })).rejects.toThrow('--time');
});

test('--time-zone holds in RDF too', async () => {
  expect(await timesOf(MEMBER, { time: 'seen', timeZone: 'Europe/Berlin' })).toEqual(['2026-05-04T07']);
});

test('a long stream follows its declaration from where that stands', async () => {
  const iso = (hours) => new Date(hours * 3_600_000).toISOString();
  const at = (hours) => `"${iso(hours)}"`;
  const members = Array.from(
    { length: 900 },
    (_, n) => `:e${n} a :Lot ; :time ${at(2 * n)} ; :seen ${at(2 * n + 1)} .\n`,
  );
  const times = await timesOf(members.toSpliced(400, 0, declared(':seen')).join(''), { stream: true });
  // The event before it is still open.
  expect(times).toEqual(members.map((_, n) => iso(2 * n + Number(n >= 399)).slice(0, 13)));
});
