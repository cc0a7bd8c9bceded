// A large body lies in memory that a later upload gets too. A thread's reading may outlast the body's turn.
import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { formatNamed } from '../../formats/table.js';
import { ReaderPool } from '../../hosts/files/threads/pool.js';
import { ROUTES } from '../../hosts/serve/http/routes.js';
import { Uploads } from '../../hosts/serve/http/uploads.js';
import { NOW, running } from './simulated.js';

vi.mock('../../hosts/files/threads/optimiser.js', () => ({ delayOptimiser: async () => {} }));

const body = (k: number) => Buffer.from(JSON.stringify({ type: 'C', time: NOW, k }).padEnd(2 ** 18));

test.each([
  ['a retry', body(1), 'key'],
  ['other content under a used key', body(2), 'key'],
  ['a body that is no UTF-8', body(1).fill(0xff, 100), undefined],
])('the bytes of %s stay as they are while a thread reads them', async (_, second, key) => {
  const isUnchanged: Promise<boolean>[] = [];
  const send = ({ bytes }) => {
    const before = Buffer.from(bytes);
    const reading = setTimeout(isUnchanged.length === 1 ? 100 : 0).then(() => before.equals(bytes));
    isUnchanged.push(reading);
    return reading.then(() => undefined);
  };
  vi.spyOn(ReaderPool.prototype, 'expect').mockReturnValue();
  vi.spyOn(ReaderPool.prototype, 'size', 'get').mockReturnValue(1);
  vi.spyOn(ReaderPool.prototype, 'open').mockReturnValue({ send, close() {} });
  onTestFinished(() => void vi.restoreAllMocks());
  const service = { pipeline: (await running()).pipeline() };
  const uploads = new Uploads(2 ** 20, 2 ** 22);
  const post = (bytes: Buffer, key?: string) => {
    const request = Object.assign(Readable.from([bytes]), { headers: { 'content-length': bytes.length } });
    const asked = { request, format: () => formatNamed('jsonl'), text: (name) => ({ source: 'feed', key })[name] };
    return ROUTES.get('/events').POST({ asked, response: { writeHead: () => ({ end() {} }) }, service, uploads });
  };
  await post(body(1), 'key');
  await Promise.allSettled([post(second, key)]);
  await post(body(3));
  expect(await Promise.all(isUnchanged)).toEqual([true, true, true]);
});
