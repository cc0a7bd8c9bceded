import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Document } from '../../formats/document.js';
import { FutureGuard } from '../../formats/future-guard.js';
import { mergeByTime } from '../../formats/merge.js';
import { formatOfContentType, formatOfFile } from '../../formats/table.js';
import { needsOf, plain, read } from './read.js';

async function eventsOf(rows: [string, number][], file = 'in') {
  const text = rows.map(([type, time], x) => `${type},${time},${x}\n`).join('');
  return (await read('csv', `type,time,x\n${text}`, ['x'], { file })).sources;
}

test('a document is sorted stably, across chapters', async () => {
  const times = fc.sample(fc.nat(500), { seed: 1, numRuns: 40_000 });
  const events = await eventsOf(times.map((time) => ['A', time]));
  const needs = needsOf(['x']);
  const document = new Document({ needs });
  for (const event of events) document.add(event);
  const expected = events.toSorted((left, right) => left.time - right.time);
  expect([...document.inTimeOrder()].flat().map((event) => plain(event, needs))).toEqual(
    expected.map((event) => plain(event, needs)),
  );
});

test.each([
  ['B5 A3 B9 B1 B4 A6', 'B1 A3 A6 B9'],
  ['B5 A3 A6', 'A3 A6'],
  ['B5 B2 B3', 'B2 B5'],
  ['B5', 'B5'],
])('of the events that no rule names, only those that start or end the clock are kept: %s', async (input, kept) => {
  const document = new Document({ needs: needsOf(['x'], ['A']) });
  for (const event of await eventsOf(input.split(' ').map(([type, time]) => [type, +time]))) document.add(event);
  expect([...document.inTimeOrder()].flat().map(({ types, time }) => types[0] + time)).toEqual(kept.split(' '));
});

test('inputs are merged by time, the first winning ties', async () => {
  const input = fc.array(fc.nat(20)).map((times) => times.sort((left, right) => left - right));
  await fc.assert(
    fc.asyncProperty(fc.array(input, { minLength: 1, maxLength: 4 }), async (inputs) => {
      const all = await Promise.all(
        inputs.map((times, file) =>
          eventsOf(
            times.map((time) => ['A', time]),
            `${file}`,
          ),
        ),
      );
      const batched = all.map(async function* (events) {
        yield* [events.slice(0, 2), [], events.slice(2)];
      });
      const merged = [];
      for await (const batch of mergeByTime(batched)) merged.push(...batch.map(({ id }) => String(id)));
      const expected = all.flat().sort((left, right) => left.time - right.time);
      expect(merged).toEqual(expected.map(({ id }) => String(id)));
    }),
    { seed: 1 },
  );
});

test('only events a day past both the stream and the clock are kept out', async () => {
  const [now, day] = [Date.now(), 86_400_000];
  const times = [0, now, now + 9 * day, now + 9 * day, now + day / 2, now + day * 1.4];
  const outcomes: string[] = [];
  const guard = new FutureGuard({ event: () => outcomes.push('ok'), reject: ({ cause }) => outcomes.push(cause) });
  for (const event of await eventsOf(times.map((time) => ['A', time]))) guard.event(event);
  expect(outcomes).toEqual(['ok', 'ok', 'far-future', 'far-future', 'ok', 'ok']);
});

test('formats are found by extension and content type', () => {
  expect(['a.b/C.CSV.GZ', 'x.ndjson', 'x.gz', 'csv'].map((file) => formatOfFile(file)?.name)).toEqual([
    'csv',
    'jsonl',
    undefined,
    undefined,
  ]);
  expect(formatOfContentType('Application/X-NDJSON; charset=utf-8')?.name).toBe('jsonl');
});
