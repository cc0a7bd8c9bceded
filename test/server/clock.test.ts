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
  RULE seen CONDITION C AS c ACTION
  RULE burst CONDITION (D AS d)[WindowSize:10min, StepSize:10min] AND COUNT(d) > 2 ACTION`;
const log = createLog('silent');

async function running(clock: Partial<ClockSettings> = {}, maxBacklog: number = DEFAULTS.maxBacklog) {
  vi.useFakeTimers({ toFake: ['Date'], now: NOW });
  const setup = { source: RULES, reading: {}, contexts: {}, functions: [] };
  const settings = {
    ...DEFAULTS,
    maxBacklog,
    setup,
    hosting: {},
    folder: site('').path('data'),
    clock: { kind: 'live', maxDelay: 5 * SECOND, sourceTimeout: DEFAULTS.sourceTimeout, ...clock },
  } as unknown as Settings;
  const open = async () => {
    const folder = await openFolder(settings.folder);
    const tally = new Tally(folder.detections, log);
    const state = await recover(folder, settings, tally, log);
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
    edit: (source: string) => pipeline.change({ kind: 'rules', setup: { ...setup, source } }),
    snapshot: async () => folder.snapshots.save(...(await pipeline.snapshot())),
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
        found.push(
          ...lines.map((line) => JSON.parse(line)).map(({ rule, events, time }) => `${rule} ${events ?? time}`),
        );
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
  await wait(2 * SECOND);
  await send([event('x', NOW)]);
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

test.each(['nothing', 'a crash', 'a snapshot and a crash'])(
  'windows that closed in silence with no detection take a backlog, after %s',
  async (mishap) => {
    const { send, wait, snapshot, crashFor, found } = await running();
    await send([event('d1', NOW), event('a1', NOW)]);
    await wait(11 * MINUTE);
    if (mishap.includes('snapshot')) await snapshot();
    if (mishap.includes('crash')) await crashFor(SECOND);
    await wait(MINUTE);
    const backlog = [event('b1', NOW + SECOND), event('d2', NOW + MINUTE), event('d3', NOW + 2 * MINUTE)];
    expect(await send(backlog)).toEqual(['late']);
    await crashFor(SECOND);
    await send([event('x', Date.now())]);
    expect(await found()).toEqual(['missing a1', 'burst 2027-01-01T00:09:59.999Z']);
  },
);

test('a change of rules in such a silence stays where it was made', async () => {
  const { send, wait, edit, crashFor } = await running();
  await send([event('d1', NOW)]);
  await wait(11 * MINUTE);
  await edit(`${RULES} RULE added CONDITION E ACTION`);
  await crashFor(SECOND);
  expect(await send([event('d2', NOW + MINUTE), event('d3', NOW + 10 * MINUTE)])).toEqual(['late']);
});

test('a source that gathers its events and sends them at intervals is waited for', async () => {
  const { send, wait, found } = await running();
  await send([event('x', NOW - 30 * SECOND), event('a1', NOW)]);
  await wait(30 * SECOND);
  await send([event('c2', Date.now())], 'fast');
  expect(await send([event('b1', NOW + SECOND), event('c1', NOW + 29 * SECOND)])).toEqual([]);
  await wait(MINUTE);
  expect(await found()).toEqual(['seen c1', 'seen c2']);
});

test('of two replays that are started together, the first does not make the other late', async () => {
  const { send, wait, found } = await running();
  await send([event('a1', LAST_YEAR), event('c2', LAST_YEAR + HOUR)], 'fast');
  await wait(SECOND);
  expect(await send([event('b1', LAST_YEAR + SECOND), event('c1', LAST_YEAR + MINUTE)], 'slow')).toEqual([]);
  await wait(MINUTE);
  expect(await found()).toEqual(['seen c1', 'seen c2']);
});

test("one event with today's date does not ruin a replay", async () => {
  const { send, wait, found } = await running({ maxDelay: 0 });
  await send([event('a1', LAST_YEAR), event('c8', NOW)]);
  await send([event('x', LAST_YEAR + 1)]);
  await send([event('c9', NOW)]);
  expect(await send([event('b1', LAST_YEAR + SECOND), event('c1', LAST_YEAR + MINUTE)])).toEqual([]);
  await wait(MINUTE);
  expect(await found()).toEqual(['seen c1']);
});

test('a leap of days counts once another event or silence bears it out', async () => {
  const { send, wait, found } = await running({ maxDelay: 0 });
  for (const week of [1, 2, 3]) await send([event(`c${week}`, LAST_YEAR + week * 7 * DAY)]);
  expect(await found()).toEqual(['seen c1', 'seen c2']);
  await wait(2 * SECOND);
  expect(await found()).toEqual(['seen c1', 'seen c2', 'seen c3']);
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
