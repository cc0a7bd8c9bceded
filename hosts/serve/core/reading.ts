// A message has arrived whole, so it is read as a document: order within it does not matter.
import { basename } from 'node:path';
import type { EventBatch } from '../../../events/batch.js';
import { withDeclared } from '../../../formats/declarations.js';
import type { Input, ReadingOptions, RulesInUse } from '../../../formats/open.js';
import { Fault, type InputRejection } from '../../../formats/reader.js';
import { xmlFormat } from '../../../formats/table.js';
import { sortedByTime } from '../../../stream/sort.js';
import { rejectionAt, Watermark } from '../../../stream/watermark.js';
import { DAY_MS } from '../../../values/time.js';
import { eventsIn, type MessageEvents, type MessageTask } from '../../files/threads/messages.js';
import type { Message, ReaderSetup, Setup } from './entries.js';

export interface ReadMessage {
  /** Those that are in time. Each batch is sorted. */
  readonly batches: readonly EventBatch[];
  /** Ascending, with those of late events. */
  readonly times: Float64Array;
  readonly rejections: readonly InputRejection[];
}

const DEFAULT_TYPE = 'Event';
const FURTHEST_LONE_START = 360 * DAY_MS;
const NO_ROOM = new Fault('far-future', "its time is ahead of this machine's clock, and too much is waiting already");

/** Events without an id are called by this and their line. */
export function nameOf({ number, origin }: Message): string {
  return origin?.name ?? `batch${number}`;
}

/** Plain data, which can go to another thread. A spread that adds keys would be slow here, as in `openReader`. */
export function taskOf(message: Message, setup: ReaderSetup): MessageTask {
  const reading = withDeclared(setup.reading, message.declared);
  const { format, body, version, origin } = message;
  return {
    name: nameOf(message),
    format: format === 'xml' ? xmlFormat(reading, body.toString()).name : format,
    bytes: body,
    firstLine: origin?.line,
    options: Object.assign({}, reading, {
      type: message.type ?? reading.type,
      defaultType: origin?.defaultType ?? DEFAULT_TYPE,
      isVersion1: version === undefined,
    }),
    keepsRejections: false,
  };
}

/** Rejections have their whole text only with `keepsRejections`, which takes longer. */
export function eventsOf(
  message: Message,
  setup: ReaderSetup,
  { needs, knowledge }: RulesInUse,
  {
    keepsRejections = false,
    onUnreadableCell,
    isInBackground,
  }: Pick<MessageTask & ReadingOptions, 'keepsRejections' | 'onUnreadableCell' | 'isInBackground'> = {},
): Promise<MessageEvents> {
  const task = taskOf(message, setup);
  Object.assign(task.options, { onUnreadableCell });
  const rules = { needs, knowledge, prefixes: setup.prefixes };
  return eventsIn(Object.assign(task, { keepsRejections, isInBackground, readRelative: contextReader(setup) }), rules);
}

/** Events before the time `watermark` are late. */
export function judged(message: Message, events: MessageEvents, watermark: number): ReadMessage {
  const [read, rejections] = [events.batches, [...events.rejections]];
  const times = sortedTimes(read);
  const { faultOf, last } = judge(message, times, watermark);
  const isAllInTime = times[0] >= watermark && times[times.length - 1] <= last;
  const batches = read.map((batch) => {
    if (isAllInTime) return sortedByTime(batch);
    const rows: number[] = [];
    for (let row = 0; row < batch.length; row++) {
      const fault = faultOf(batch.times[row]);
      if (fault === null) rows.push(row);
      else rejections.push(rejectionAt(batch, row, fault));
    }
    return sortedByTime(batch, rows);
  });
  return { batches, times: isAllInTime ? times : times.filter((time) => time <= last), rejections };
}

function sortedTimes(batches: readonly EventBatch[]): Float64Array {
  const all = new Float64Array(batches.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const { times, length } of batches) {
    all.set(times.subarray(0, length), at);
    at += length;
  }
  for (at = 1; at < all.length; at++) if (all[at] < all[at - 1]) return all.sort();
  return all;
}

/** `last` is the latest time that is not too far ahead. A stream's first message has only itself to be compared with. */
function judge(
  { at, latest, notAfter = Number.POSITIVE_INFINITY }: Message,
  times: Float64Array,
  reached: number,
): { faultOf(time: number): Fault | null; last: number } {
  const watermark = new Watermark({ maxDelay: 0, machineTime: () => at });
  watermark.newest = latest ?? (times.length > 1 ? times[0] : at + FURTHEST_LONE_START);
  // Where the last time is near enough, so are all before it.
  const isAllNear = times.length > 0 && watermark.earliness(times[times.length - 1]) === null;
  for (const time of isAllNear ? times.subarray(-1) : times) {
    if (time > watermark.newest && watermark.earliness(time) !== null) break;
    watermark.newest = Math.max(watermark.newest, time);
  }
  const last = Math.min(watermark.newest, notAfter);
  const faultOf = (time: number): Fault | null =>
    time > last ? (watermark.earliness(time) ?? NO_ROOM) : watermark.lateness(time, reached);
  return { faultOf, last };
}

/** What comes over the network can name only the contexts that the server was started with, and no file. */
export function contextReader({ contexts }: Pick<Setup, 'contexts'>): Input['readRelative'] {
  return async (reference) => {
    const name = basename(reference);
    if (!Object.hasOwn(contexts, name)) throw new Error(`the server was not started with --context ${name}`);
    return contexts[name];
  };
}
