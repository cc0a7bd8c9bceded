import { EventEmitter, once } from 'node:events';
import { timeOfDetectionId } from '../../runtime/engine/detection-id.js';
import { Refusal } from '../refusal.js';
import { Series, type Store } from './store.js';

/** A page's key has the position of its first detection. */
const PAGES = new Series('detections/');
const PAGE_LENGTH = 2 ** 16;

/** Detections that follow each other, each a line of JSON. */
export interface Page {
  /** The position of the first. All detections ever made are counted, from 0. */
  readonly start: number;
  readonly lines: readonly string[];
}

/** A detection's JSON begins with its id, in which nothing needs escaping. */
export function idOf(line: string): string {
  const start = '{"id":"'.length;
  return line.slice(start, line.indexOf('"', start));
}

/** The stored detections. Every consumer reads from here at its own pace, so none needs a queue. */
export class DetectionLog {
  /** The position of the oldest that is kept. */
  start = 0;
  /** The position after the newest that is on disk. Only those are shown to anyone. */
  end = 0;
  private staged = 0;
  private lines: string[] = [];
  private length = 0;
  private pages: { readonly bytes: Buffer; readonly count: number }[] = [];
  /** Consumers that keep up get it with no trip to the database's threads. */
  private newest: { readonly start: number; readonly bytes: Buffer } | undefined;
  private readonly growth = new EventEmitter().setMaxListeners(0);

  private constructor(private readonly store: Store) {}

  static async open(store: Store): Promise<DetectionLog> {
    const log = new DetectionLog(store);
    const [first] = await store.database.keys({ ...PAGES.range(), limit: 1 }).all();
    const last = await log.pageAround(Number.MAX_SAFE_INTEGER);
    log.start = first === undefined ? 0 : PAGES.numberOf(first);
    log.end = log.staged = last === undefined ? 0 : last.start + last.lines.length;
    return log;
  }

  add(line: string): void {
    this.lines.push(line);
    this.length += line.length;
    if (this.length >= PAGE_LENGTH) this.closePage();
  }

  /** Puts what was added into the store's next commit, and gives the position to `reveal` after that. */
  stage(): number {
    if (this.lines.length > 0) this.closePage();
    for (const { bytes, count } of this.pages.splice(0)) {
      this.store.put(PAGES.key(this.staged), bytes);
      this.newest = { start: this.staged, bytes };
      this.staged += count;
    }
    return this.staged;
  }

  reveal(end: number): void {
    if (end <= this.end) return;
    this.end = end;
    this.growth.emit('grown');
  }

  /** From a position to the present end. */
  async *read(from: number): AsyncGenerator<Page> {
    const { end } = this;
    for (let start = from; start < end; ) {
      const bytes = start === this.newest?.start ? this.newest.bytes : await this.store.database.get(PAGES.key(start));
      const page = bytes ? pageOf(start, bytes) : await this.pageAround(start);
      const lines = page?.lines.slice(start - page.start) ?? [];
      if (lines.length === 0) throw new Refusal(410, 'the next detections are no longer kept; see --keep-detections');
      yield { start, lines };
      start += lines.length;
    }
  }

  /** From a position on, without end. The signal stops it with an `AbortError`. */
  async *follow(from: number, signal: AbortSignal): AsyncGenerator<Page> {
    for (let next = from; ; ) {
      if (next >= this.end) await once(this.growth, 'grown', { signal });
      for await (const page of this.read(next)) {
        signal.throwIfAborted();
        yield page;
        next = page.start + page.lines.length;
      }
    }
  }

  /** Detections are in time order and an id tells its time, so bisection does the work of an index. */
  async positionAfter(id: string): Promise<number> {
    const time = timeOfDetectionId(id);
    let [low, high] = [this.start, this.end];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const page = await this.pageAround(middle);
      if (page === undefined) low = middle + 1;
      else if (timeOfLine(page.lines[page.lines.length - 1]) < time) low = page.start + page.lines.length;
      else high = page.start;
    }
    for await (const { start, lines } of this.read(low)) {
      const index = lines.findIndex((line) => idOf(line) === id);
      if (index >= 0) return start + index + 1;
      if (!(timeOfLine(lines[0]) <= time)) break;
    }
    if (this.start > 0 && low === this.start) throw new Refusal(410, `the detection ${id} is not kept any more`);
    throw new Refusal(404, `there is no detection with the id ${id}`);
  }

  /** The newest page always stays, as it tells where the log ends. */
  async dropBefore(position: number): Promise<void> {
    const page = position > this.start ? await this.pageAround(position) : undefined;
    if (page === undefined || page.start <= this.start) return;
    this.start = page.start;
    await this.store.dropBefore(PAGES, page.start);
  }

  private closePage(): void {
    this.pages.push({ bytes: Buffer.from(this.lines.join('\n')), count: this.lines.length });
    this.lines = [];
    this.length = 0;
  }

  private async pageAround(position: number): Promise<Page | undefined> {
    const range = { gte: PAGES.key(0), lte: PAGES.key(position), reverse: true, limit: 1 };
    const [found] = await this.store.database.iterator(range).all();
    return found && pageOf(PAGES.numberOf(found[0]), found[1]);
  }
}

function pageOf(start: number, bytes: Buffer): Page {
  return { start, lines: bytes.toString().split('\n') };
}

function timeOfLine(line: string): number {
  return timeOfDetectionId(idOf(line));
}
