// The one way to change the state. An entry is applied in memory first, and then stored in one commit with the
// detections that it caused. Nothing is acknowledged or delivered before that, so a crash loses only what nobody saw.
import { setTimeout } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { type DeclaredOptions, declaredFor, withDeclared } from '../../../formats/declarations.js';
import { baseName } from '../../../formats/fields.js';
import { Fault, type InputRejection } from '../../../formats/reader.js';
import { matchesTerm } from '../../../values/name.js';
import { asRefusal, RETRY_AFTER_MS, Refusal } from '../refusal.js';
import type { Settings } from '../settings.js';
import type { BodyFile } from '../store/bodies.js';
import type { Folder } from '../store/folder.js';
import { plainOf, plainSize } from '../text.js';
import { BackPressure } from './back-pressure.js';
import type { Backlog } from './backlog.js';
import type { Change, Entry, Failure, Piece } from './entries.js';
import { isHeartbeat, statedTime } from './heartbeat.js';
import { type Arrival, Messages, type Receipt } from './messages.js';
import type { EarlyReading } from './read-ahead.js';
import type { State } from './state.js';
import type { Tally } from './tally.js';

const REJECTIONS_SHOWN = 100;
const PAUSE = 10;
/** While something is pending, the time spent waiting for it is stored this often, to count after a crash. */
const CLOCK_ENTRY_INTERVAL = 10_000;

export interface PipelineHooks {
  onRejections(source: string, rejections: readonly InputRejection[]): void;
  /** The state in memory can no longer be trusted. */
  onCrash(error: unknown): void;
}

type Stored<T> = { readonly outcome: Promise<T> };

export class Pipeline {
  readonly pressure: BackPressure;
  readonly backlog: Backlog;
  readonly messages: Messages;
  /** The messages with events whose turn has yet to end. */
  private queued = 0;
  private closure: Refusal | null = null;
  private hasCrashed = false;
  private clockStoredAt = Date.now();
  private tickedAt = Date.now();

  constructor(
    readonly state: State,
    private readonly folder: Folder,
    private readonly tally: Tally,
    private readonly settings: Settings,
    private readonly hooks: PipelineHooks,
  ) {
    this.pressure = new BackPressure(state, settings);
    this.backlog = this.pressure.backlog;
    this.messages = new Messages(state, this.pressure, settings);
  }

  /** What the running rules say of a source or topic. If they name its base name as a type, it is like a file. */
  declaredFor(name: string): DeclaredOptions | undefined {
    const { plan, needs } = this.state.rules.program;
    const declared = declaredFor(plan.inputs, name);
    if (declared === undefined) return undefined;
    const type = baseName(name);
    return needs.types.some((named) => matchesTerm(named, type)) ? { type, ...declared } : declared;
  }

  /** Throws if the server cannot take anything from this source now. */
  checkRoom(source: string): void {
    this.refuse(source, this.pressure.ofSource(source));
  }

  /** Throws if the server cannot take this message now. */
  async checkRoomFor(arrival: Arrival): Promise<void> {
    this.refuse(arrival.source, this.pressure.ofSource(arrival.source) ?? (await this.obstacleTo(arrival)));
  }

  /** For inputs that can be paused. */
  async waitForRoom(arrival: Arrival): Promise<void> {
    while (!this.closure) {
      if (this.pressure.ofSource(arrival.source) !== undefined) await setTimeout(PAUSE);
      else if ((await this.obstacleTo(arrival)) !== undefined) await setTimeout(RETRY_AFTER_MS / 4);
      else return;
    }
    throw this.closure;
  }

  /** Resolves once the message is on disk. Messages are taken in the order of the calls. */
  ingest(arrival: Arrival): Promise<Receipt> {
    const at = Date.now();
    const early = this.messages.readAhead(arrival, at, this.queued);
    const count = isHeartbeat(arrival.bytes) ? 0 : 1;
    this.queued += count;
    this.pressure.heap.noteReceived(arrival.bytes.length);
    return this.inTurn(plainSize(arrival.bytes, this.settings.maxBody), async () => {
      try {
        const body = arrival.isLines ? arrival.bytes : await this.decode(arrival);
        this.state.clock.pass(at);
        const digest = arrival.key === undefined ? undefined : crc32(body);
        const known = this.retry(arrival, digest) ?? this.heartbeat(arrival, body, at);
        return known ?? (await this.take(arrival, body, at, digest, early));
      } catch (error) {
        if (arrival.record === undefined || asRefusal(error).isTemporary) throw error;
        this.keepPosition(arrival);
        return { outcome: this.folder.store.commit().then(() => Promise.reject(error)) };
      } finally {
        this.queued -= count;
      }
    });
  }

  /** Lets time pass, though not for sources that cannot be heard. */
  tick(unreachable: readonly string[]): Promise<void> {
    const at = Date.now();
    return this.inTurn(0, async () => {
      const { state } = this;
      for (const source of unreachable) state.clock.excuse(source, at - this.tickedAt);
      state.clock.pass(at);
      this.tickedAt = at;
      const isStale = Number.isFinite(state.nextDue) && at - this.clockStoredAt > CLOCK_ENTRY_INTERVAL;
      return { outcome: isStale || state.nextDue <= state.clock.time ? this.moveClock(at) : Promise.resolve() };
    });
  }

  /** If it is refused, all stays as it was. */
  change(change: Change): Promise<void> {
    return this.inTurn(0, async () => {
      await this.state.change(change);
      this.pressure.heap.expire();
      return { outcome: this.commit(change) };
    });
  }

  /** Stops a rule, and lets go of its state. */
  stop(failure: Failure): Promise<void> {
    return this.inTurn(0, async () => {
      const { rules } = this.state;
      rules.stop(failure);
      this.pressure.heap.expire();
      return { outcome: this.commit({ kind: 'shed', rules: rules.shed }) };
    });
  }

  /** The last entry's number and the state after it. Resolves once all up to there is on disk. */
  snapshot(): Promise<[position: number, pieces: Iterable<Piece>]> {
    return this.inTurn(0, async () => {
      const [position, pieces] = [this.folder.journal.length, this.state.save()];
      return { outcome: this.folder.store.commit().then(() => [position, pieces]) };
    });
  }

  /** Resolves once all that has been taken is on disk. */
  flush(): Promise<void> {
    return this.inTurn(0, async () => ({ outcome: this.folder.store.commit() }));
  }

  /** From now on `checkRoom` refuses. What has been taken is still carried out. */
  close(): void {
    this.closure ??= new Refusal(503, 'the server is shutting down');
  }

  private inTurn<T>(size: number, task: () => Promise<Stored<T>>): Promise<T> {
    return this.backlog.run(size, () => (this.hasCrashed ? Promise.reject(this.closure) : task()));
  }

  private decode({ source, bytes, format }: Arrival): Promise<Buffer> {
    return plainOf(bytes, this.settings.maxBody, format.name).catch((error) => {
      const cause = error.status === 413 ? 'too-large' : 'malformed';
      this.report(source, [{ cause, message: error.message, file: 'body', line: 1, text: bytes.toString('latin1') }]);
      throw error;
    });
  }

  /** To be followed by the commit with no `await` between. */
  private keepPosition({ record }: Arrival): void {
    if (record !== undefined) this.folder.store.putText(...record);
  }

  private retry({ key, isFirstTry }: Arrival, digest: number | undefined): Stored<Receipt> | undefined {
    const earlier = key === undefined || isFirstTry ? undefined : this.folder.receipts.get(key);
    if (earlier === undefined) return undefined;
    const { accepted, rejected } = earlier;
    if (digest !== earlier.digest) throw new Refusal(422, 'this idempotency key was used for other content');
    this.tally.duplicates++;
    return { outcome: this.folder.store.commit().then(() => ({ accepted, rejected, duplicate: true })) };
  }

  private heartbeat(arrival: Arrival, body: Buffer, at: number): Stored<Receipt> | undefined {
    const { source, declared, isLines } = arrival;
    if (isLines) return undefined;
    const { clock, rules } = this.state;
    const time = statedTime(body, withDeclared(rules.setup.reading, declared), clock.latest ?? at);
    if (time === undefined) return undefined;
    if (time instanceof Fault) {
      const message = `this heartbeat is refused: ${time.message}`;
      this.report(source, [{ cause: time.cause, message, file: 'heartbeat', line: 1, text: body.toString() }]);
      throw new Refusal(400, message);
    }
    clock.heartbeat(source, time);
    return { outcome: this.moveClock(at, arrival).then(() => ({ accepted: 0, rejected: 0 })) };
  }

  private moveClock(at: number, cause?: Arrival): Promise<void> {
    this.clockStoredAt = at;
    const entry = this.advancing(at, () => ({ kind: 'clock', step: this.state.step() }));
    if (cause) this.keepPosition(cause);
    return this.commit(entry);
  }

  private async take(
    arrival: Arrival,
    body: Buffer,
    at: number,
    digest: number | undefined,
    early: EarlyReading | undefined,
  ): Promise<Stored<Receipt>> {
    const { state, tally } = this;
    const { source, key } = arrival;
    const message = this.messages.numbered(arrival, body, at);
    const file = this.folder.journal.fileFor(body, digest);
    const read = await this.messages.read(message, early);
    if (read.times.length === 0 && read.rejections.some(({ cause }) => cause !== 'far-future')) {
      await file?.discard();
      throw this.refusalOfAll(source, read.rejections);
    }
    const { batches, times, rejections } = read;
    const entry = this.advancing(at, () => {
      state.clock.hear(source, times);
      state.admit(file ? { ...message, body: file } : message, read);
      return { kind: 'events', ...message, step: state.step() };
    });
    const counts = { accepted: batches.reduce((sum, { length }) => sum + length, 0), rejected: rejections.length };
    tally.accepted += counts.accepted;
    if (key !== undefined) this.folder.receipts.put(key, message.number, { digest: digest as number, ...counts });
    this.keepPosition(arrival);
    const outcome = this.commit(entry, file).then(() => {
      if (key !== undefined) this.folder.receipts.settle(key);
      return { ...counts, ...this.report(source, rejections) };
    });
    return { outcome };
  }

  private refusalOfAll(source: string, rejections: readonly InputRejection[]): Refusal {
    const details = { accepted: 0, rejected: rejections.length, ...this.report(source, rejections) };
    return new Refusal(400, `line ${rejections[0].line}: ${rejections[0].message}`, details);
  }

  report(source: string, rejections: readonly InputRejection[]): Pick<Receipt, 'rejections'> {
    if (rejections.length === 0) return {};
    for (const rejection of rejections) this.tally.reject(source, rejection);
    this.hooks.onRejections(source, rejections);
    const shown = rejections.slice(0, REJECTIONS_SHOWN);
    return { rejections: shown.map(({ line, cause, message }) => ({ line, cause, message })) };
  }

  /** Runs a step. One that throws is half done and in no journal, so only a restart makes the state sound again. */
  private advancing(at: number, step: () => Entry): Entry {
    const { state, tally } = this;
    const { released } = state;
    tally.at = at;
    try {
      const entry = step();
      for (const rule of state.rules.shed) tally.of(rule).shed += state.released - released;
      return entry;
    } catch (error) {
      this.hasCrashed = true;
      this.close();
      this.hooks.onCrash(error);
      throw error;
    }
  }

  private async commit(entry: Entry, file?: BodyFile): Promise<void> {
    const { journal, detections, store } = this.folder;
    const failures = this.tally.newFailures.splice(0);
    journal.append(failures.length > 0 ? { ...entry, failures } : entry, file);
    const [length, end] = [journal.length, detections.stage()];
    await store.commit();
    journal.mark(length);
    detections.reveal(end);
  }

  /** A heartbeat is always let in, and so is what cannot be read, which `ingest` then refuses for good. */
  private async obstacleTo(arrival: Arrival): Promise<string | undefined> {
    const { source, bytes } = arrival;
    if (isHeartbeat(bytes)) return undefined;
    return this.pressure.ofEvents(source, plainSize(bytes, this.settings.maxBody), () =>
      this.messages.timesOf(arrival),
    );
  }

  private refuse(source: string, cause: string | undefined): void {
    if (this.closure) throw this.closure;
    if (cause === undefined) return;
    this.tally.refuse(source, cause);
    throw new Refusal(429, cause);
  }
}
