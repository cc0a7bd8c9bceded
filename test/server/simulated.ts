// The machine's time is faked, so that hours pass at once. The store and the recovery are the real ones.
import { expect, onTestFinished, vi } from 'vitest';
import { formatNamed } from '../../formats/table.js';
import { Pipeline } from '../../hosts/serve/core/pipeline.js';
import { recover } from '../../hosts/serve/core/recovery.js';
import { sourcesOf } from '../../hosts/serve/core/sources.js';
import { Tally } from '../../hosts/serve/core/tally.js';
import { createLog } from '../../hosts/serve/log.js';
import { DEFAULTS, type Settings } from '../../hosts/serve/settings.js';
import { openFolder } from '../../hosts/serve/store/folder.js';
import { type ClockSettings, DEFAULT_MAX_LAG, DEFAULT_SOURCE_TIMEOUT } from '../../stream/clock-settings.js';
import { jsonLines } from './harness.js';
import { site } from './site.js';

export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
export const NOW = Date.UTC(2027, 0, 1);
export const RULES = `RULE missing CONDITION A AS a -> NOT B FOR 20s PARTITION BY k ACTION
  RULE seen CONDITION C AS c ACTION
  RULE burst CONDITION (D AS d)[WindowSize:10min, StepSize:10min] AND COUNT(d) > 2 ACTION`;
const arrivalOf = (events: object[], source: string) => ({
  source,
  format: formatNamed('jsonl'),
  bytes: Buffer.from(jsonLines(events)),
});
const log = createLog('silent');

export async function running(clock: Partial<ClockSettings> = {}, maxBacklog: number = DEFAULTS.maxBacklog) {
  vi.useFakeTimers({ toFake: ['Date'], now: NOW });
  const setup = { source: RULES, reading: {}, contexts: {}, functions: [] };
  const settings = {
    ...DEFAULTS,
    maxBacklog,
    maxWaiting: 2 * maxBacklog,
    setup,
    hosting: {},
    folder: site('').path('data'),
    clock: {
      kind: 'live',
      maxDelay: 5 * SECOND,
      sourceTimeout: DEFAULT_SOURCE_TIMEOUT,
      maxLag: DEFAULT_MAX_LAG,
      ...clock,
    },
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
    pipeline: () => pipeline,
    checkRoom: (source: string) => pipeline.checkRoom(source),
    checkRoomFor: (events: object[]) => pipeline.checkRoomFor(arrivalOf(events, 'feed')),
    watermark: () => pipeline.state.watermark,
    sources: () => sourcesOf(pipeline.state.clock, pipeline.state.watermark),
    snapshot: async () => folder.snapshots.save(...(await pipeline.snapshot())),
    /** Gives the causes of rejection. */
    async send(events: object[], source = 'feed') {
      const receipt = await pipeline.ingest(arrivalOf(events, source));
      return receipt.rejections?.map(({ cause }) => cause) ?? [];
    },
    async wait(duration: number, unreachable: string[] = [], tick = SECOND) {
      for (let passed = 0; passed < duration; passed += tick) {
        vi.setSystemTime(Date.now() + tick);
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
