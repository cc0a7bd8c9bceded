// Large messages are read on other threads, share a dictionary, and lie in files of their own.
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { expect, test } from 'vitest';
import { eventually, jsonLines, parseLines, type Server } from './harness.js';
import { site } from './site.js';

const RULES = 'RULE high CONDITION A AS a AND a.value > 997 ACTION call Notify(k = a.k)';
const WAITING = '--clock events --max-delay 1h';
const ROWS = 6000;
const PADDING = 'x'.repeat(180);

const rowsOf = (message: number) =>
  Array.from({ length: ROWS }, (_, row) => {
    const time = message * ROWS + row;
    return { type: 'A', time, k: `key-${(time * 7) % 9001}`, value: time % 1000, padding: PADDING };
  });
type Rows = ReturnType<typeof rowsOf>;

const WRITERS: [string, (rows: Rows) => string][] = [
  ['application/x-ndjson', jsonLines],
  ['text/csv', (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join('\n')],
  [
    'text/turtle',
    (rows) =>
      `@prefix : <urn:x#> .\n${rows
        .map(
          ({ time, k, value }) =>
            `:e${time} a :A ; :k "${k}" ; :value ${value} ; :padding "${PADDING}" ; :time "${new Date(time).toISOString()}" .\n`,
        )
        .join('')}`,
  ],
];

async function post(server: Server, message: number) {
  const [type, write] = WRITERS[message % WRITERS.length];
  const response = await server.send('POST', '/events', write(rowsOf(message)), { 'content-type': type });
  expect(await response.json()).toEqual({ accepted: ROWS, rejected: 0 });
}

async function keysFound(server: Server) {
  await server.post('{"heartbeat": 90000000}');
  const detections = parseLines<{ actions: { values: { k: string } }[] }>(await server.text('/detections'));
  return detections.map(({ actions }) => actions[0].values.k);
}

const keysAbove = (messages: number[], value: number) =>
  messages.flatMap(rowsOf).flatMap((row) => (row.value > value ? row.k : []));

test.each(['SIGTERM', 'SIGKILL'] as const)('in turns of formats, sent at once, they outlast %s', async (signal) => {
  const place = site(RULES);
  const first = await place.start(WAITING);
  const messages = [0, 1, 2, 3, 4, 5];
  await Promise.all(messages.map((message) => post(first, message)));
  await first.stop(signal);
  expect(await keysFound(await place.start(WAITING))).toEqual(keysAbove(messages, 997));
});

test('those that are under way while the rules change are read for the new rules', async () => {
  const server = await site('RULE other CONDITION A AS a AND a.other > 0 ACTION').start(WAITING);
  const messages = [0, 1, 3, 4];
  await post(server, 0);
  await Promise.all([post(server, 1), post(server, 3), server.send('PUT', '/rules', RULES), post(server, 4)]);
  expect(await keysFound(server)).toEqual(keysAbove(messages, 997));
});

test('a file that is altered is named, and nothing is made of it', async () => {
  const place = site(RULES);
  const first = await place.start(WAITING);
  await post(first, 0);
  await first.stop('SIGKILL');
  const file = place.path(`data/messages/${readdirSync(place.path('data/messages'))[0]}`);
  writeFileSync(file, readFileSync(file, 'utf8').replace('key-7', 'key-8'));
  await expect(place.start(WAITING)).rejects.toThrow(/journal is damaged in .*messages/);
});

test('one that waits keeps its file past snapshots, for new rules and for the next start', async () => {
  const place = site('RULE other CONDITION A AS a AND a.other > 0 ACTION');
  const first = await place.start(`${WAITING} --snapshot-every 1 --log-level debug`);
  await post(first, 0);
  const snapshots = () => first.stderr.split('snapshot taken').length - 1;
  await eventually(async () => {
    await Promise.all([1, 2, 3, 4].map(() => first.post(' '.repeat(2 ** 20))));
    return snapshots() >= 3;
  });
  expect(readdirSync(place.path('data/messages'))).toContain('2');
  expect((await first.send('PUT', '/rules', RULES)).status).toBe(200);
  await first.stop('SIGKILL');
  expect(await keysFound(await place.start(WAITING))).toEqual(keysAbove([0], 997));
});

test('rules that would need an altered file are refused, and the old ones go on', async () => {
  const place = site(RULES);
  const server = await place.start(WAITING);
  await post(server, 0);
  place.write('data/messages/2', 'altered');
  const response = await server.send('PUT', '/rules', RULES.replace('value', 'other'));
  expect(await response.text()).toMatch(/journal is damaged in .*messages/);
  expect(await keysFound(server)).toEqual(keysAbove([0], 997));
});

test('those that are refused or broken off leave nothing in the files or memory of others', async () => {
  const place = site(RULES);
  const first = await place.start(WAITING);
  const breakOff = async () => {
    const headers = { 'content-type': 'text/csv', 'content-length': 2 ** 21 };
    const upload = request(`${first.url}/events`, { method: 'POST', headers });
    upload.write('x'.repeat(2 ** 20), () => upload.destroy());
    await once(upload, 'error');
  };
  const messages = Array.from({ length: 12 }, (_, message) => message);
  const refused = async () => expect((await first.send('POST', '/events', '{'.repeat(2 ** 21))).status).toBe(400);
  await Promise.all(messages.flatMap((message) => [message % 3 ? breakOff() : refused(), post(first, message)]));
  await refused();
  expect(readdirSync(place.path('data/messages'))).toHaveLength(messages.length);
  await first.stop('SIGKILL');
  expect(await keysFound(await place.start(WAITING))).toEqual(keysAbove(messages, 997));
});
