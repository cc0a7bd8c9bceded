// The machine's time is faked, so that hours pass at once. The store and the recovery are the real ones.
import { expect, onTestFinished, test, vi } from 'vitest';
import { formatNamed } from '../../formats/table.js';
import type { ClockSettings } from '../../server/core/clock.js';
import { Pipeline } from '../../server/core/pipeline.js';
import { recover } from '../../server/core/recovery.js';
import { Tally } from '../../server/core/tally.js';
import { createLog } from '../../server/log.js';
import { DEFAULTS, type Settings } from '../../server/settings.js';
import { openFolder } from '../../server/store/folder.js';
import { eventually, jsonLines } from './harness.js';
import { event, site } from './site.js';

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const NOW = Date.UTC(2027, 0, 1);
const LAST_YEAR = NOW - 365 * DAY;
const RULES = `RULE missing CONDITION A AS a -> NOT B FOR 20s PARTITION BY k ACTION
  RULE seen CONDITION C AS c ACTION`;
const log = createLog('silent');

async function running(clock: Partial<ClockSettings> = {}, maxBacklog: number = DEFAULTS.maxBacklog) {
  vi.useFakeTimers({ toFake: ['Date'], now: NOW });
  const setup = { source: RULES, reading: {}, contexts: {}, functions: [] };
  const settings = {
    ...DEFAULTS,
    maxBacklog,
    setup,
    folder: site('').path('data'),
    clock: { kind: 'live', maxDelay: 5 * SECOND, sourceTimeout: DEFAULTS.sourceTimeout, ...clock },
  } as unknown as Settings;
  const open = async () => {
    const folder = await openFolder(settings.folder);
    const tally = new Tally(folder.detections, log);
    const state = await recover(folder, settings, { hosting: {}, listener: tally }, log);
    tally.isReplaying = false;
    state.clock.pass(Date.now(), true);
    const hooks = { onRejections() {}, onCrash: expect.unreachable };
    return { folder, pipeline: new Pipeline(state, folder, tally, settings, hooks) };
  };
  let { folder, pipeline } = await open();
  await pipeline.change({ kind: 'rules', setup });
  onTestFinished(async () => {
    vi.useRealTimers();
    await folder.store.database.close();
  });
  return {
    checkRoom: (source: string) => pipeline.checkRoom(source),
    /** Gives the causes of rejection. */
    async send(events: object[], source = 'feed') {
      const receipt = await pipeline.ingest({
        source,
        format: formatNamed('jsonl'),
        bytes: Buffer.from(jsonLines(events)),
      });
      return receipt.rejections?.map(({ cause }) => cause) ?? [];
    },
    async wait(duration: number, unreachable: string[] = []) {
      for (let passed = 0; passed < duration; passed += SECOND) {
        vi.setSystemTime(Date.now() + SECOND);
        await pipeline.tick(unreachable);
      }
    },
    async crashFor(duration: number) {
      await folder.store.database.close();
      vi.setSystemTime(Date.now() + duration);
      ({ folder, pipeline } = await open());
    },
    async found() {
      const found: string[] = [];
      for await (const { lines } of folder.detections.read(0)) {
        found.push(...lines.map((line) => JSON.parse(line)).map(({ rule, events }) => `${rule} ${events}`));
      }
      return found;
    },
  };
}

test('when the feed goes quiet, an absence fires: after its wait, the delay and a second', async () => {
  const { send, wait, found } = await running();
  await send([event('a1', NOW)]);
  await wait(25 * SECOND);
  expect(await found()).toEqual([]);
  await wait(SECOND);
  expect(await found()).toEqual(['missing a1']);
});

test('with --clock events it does not', async () => {
  const { send, wait, found } = await running({ kind: 'events', maxDelay: 0 });
  await send([event('a1', NOW)]);
  await wait(5 * MINUTE);
  expect(await found()).toEqual([]);
  await send([event('x', NOW + 20 * SECOND)]);
  expect(await found()).toEqual(['missing a1']);
});

test('events within the delay are put in order, and later ones are rejected', async () => {
  const { send, wait, found } = await running();
  await send([event('c2', NOW)]);
  expect(await send([event('c1', NOW - 5 * SECOND), event('c0', NOW - 6 * SECOND)])).toEqual(['late']);
  await wait(5 * SECOND);
  expect(await found()).toEqual(['seen c1', 'seen c2']);
});

test("last year's events may be replayed with pauses, and time runs on from there when they end", async () => {
  const { send, wait, found } = await running();
  await send([event('a1', LAST_YEAR), event('c1', LAST_YEAR)]);
  await wait(30 * SECOND);
  expect(await found()).toEqual(['seen c1']);
  expect(await send([event('b1', LAST_YEAR + 1), event('a2', LAST_YEAR + 2)])).toEqual([]);
  await wait(MINUTE);
  expect(await found()).toEqual(['seen c1', 'missing a2']);
});

test('silence alone makes nothing late, so a source can catch up after an outage', async () => {
  const { send, wait, found } = await running();
  await send([event('x', NOW)]);
  await wait(10 * MINUTE);
  for (let minute = 1; minute < 4; minute++) {
    expect(await send([event('a', NOW + minute * MINUTE)])).toEqual([]);
    await wait(28 * SECOND);
    expect(await send([event('b', NOW + minute * MINUTE + 19 * SECOND)])).toEqual([]);
  }
  await wait(2 * MINUTE);
  expect(await found()).toEqual([]);
});

test('a source that is known to be cut off is not quiet', async () => {
  const { send, wait, found } = await running();
  await send([event('a1', NOW)]);
  await wait(10 * MINUTE, ['feed']);
  expect(await send([event('b1', NOW + 19 * SECOND), event('c1', NOW + MINUTE)])).toEqual([]);
  await wait(MINUTE);
  expect(await found()).toEqual(['seen c1']);
});

test('after an hour down, the sources get time to send what happened meanwhile', async () => {
  const { send, wait, crashFor, found } = await running();
  await send([event('a1', NOW), event('a2', NOW, { k: 2 })]);
  await wait(10 * SECOND);
  await crashFor(HOUR);
  await wait(30 * SECOND);
  expect(await send([event('b1', NOW + 15 * SECOND), event('x', NOW + HOUR)])).toEqual([]);
  expect(await found()).toEqual(['missing a2']);
});

test('after a restart, an absence still fires if nothing comes, and what the clock did stays done', async () => {
  const { send, wait, crashFor, found } = await running();
  await send([event('a1', NOW)]);
  await crashFor(HOUR);
  await wait(MINUTE);
  await crashFor(SECOND);
  expect(await send([event('b1', NOW + SECOND)])).toEqual(['late']);
  await wait(MINUTE);
  expect(await found()).toEqual(['missing a1']);
});

test.each([
  ['live', NOW],
  ['live', LAST_YEAR],
  ['events', LAST_YEAR],
] as const)('on the %s clock, an event far in the future is rejected, even the first', async (kind, start) => {
  const { send, found } = await running({ kind, maxDelay: 0 });
  expect(await send([event('c9', NOW + 9000 * DAY)])).toEqual(['far-future']);
  expect(await send([event('a1', start - 2), event('c9', NOW + 2 * DAY)])).toEqual(['far-future']);
  expect(await send([event('c1', start - 1)])).toEqual([]);
  expect(await found()).toEqual(['seen c1']);
});

test.each([NOW, LAST_YEAR])('one that is less far ahead waits for its time, and moves nothing', async (start) => {
  const { send, wait, found } = await running();
  await send([event('a1', start)]);
  await send([event('c1', NOW + 2 * MINUTE)]);
  await wait(10 * SECOND);
  expect(await send([event('b1', start + 10 * SECOND)])).toEqual([]);
  await wait(MINUTE);
  expect(await found()).toEqual([]);
  await wait(MINUTE);
  expect(await found()).toEqual(start === NOW ? ['seen c1'] : []);
});

test('a source whose clock is fast is served in time', async () => {
  const { send, wait, found } = await running();
  await send([event('c1', NOW + MINUTE)]);
  await wait(MINUTE + 6 * SECOND);
  expect(await found()).toEqual(['seen c1']);
});

test.each(['live', 'events'] as const)('on the %s clock, a fast source waits for a slower one', async (kind) => {
  const { send, wait, found } = await running({ kind });
  await send([event('a1', LAST_YEAR)], 'slow');
  await send([event('c2', LAST_YEAR + HOUR), event('x', LAST_YEAR + DAY)], 'fast');
  await wait(20 * SECOND);
  expect(await send([event('b1', LAST_YEAR + SECOND), event('c1', LAST_YEAR + MINUTE)], 'slow')).toEqual([]);
  await wait(40 * SECOND);
  expect(await found()).toEqual(['seen c1', 'seen c2']);
});

test('when too much waits, only the fast source is held back', async () => {
  const { send, checkRoom } = await running({}, 10_000);
  await send([event('x', LAST_YEAR)], 'slow');
  await send([event('x', NOW, { padding: 'x'.repeat(10_000) })], 'fast');
  expect(() => checkRoom('fast')).toThrow('slower source');
  expect(() => checkRoom('slow')).not.toThrow();
  expect(await send([event('x', NOW + HOUR)], 'slow')).toEqual(['far-future']);
});

test('a source with only late events does not hold the clock', async () => {
  const { send, wait, found } = await running({ maxDelay: 0 });
  await send([event('x', NOW - 1)]);
  expect(await send([event('x', 0)], 'broken')).toEqual(['late']);
  await wait(SECOND);
  await send([event('c1', NOW)]);
  expect(await found()).toEqual(['seen c1']);
});

test('the command fires an absence by the real clock', async () => {
  const server = await site('RULE missing CONDITION A -> NOT B FOR 100ms ACTION').start('--max-delay 0');
  await server.post([event('a1', Date.now())]);
  await eventually(async () => (await server.found()).includes('missing a1'));
});
