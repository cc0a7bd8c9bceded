import type { ClassicLevel } from 'classic-level';
import { messageOf, Refusal } from '../refusal.js';
import { checkedContent, withChecksum } from './checksum.js';
import { openForFlush } from './files.js';

export type Database = ClassicLevel<string, Buffer>;

/** Keys that begin alike and end in a number, in the order of the numbers. */
export class Series {
  constructor(private readonly prefix: string) {}

  key(number: number): string {
    return this.prefix + String(number).padStart(16, '0');
  }

  numberOf(key: string): number {
    return Number(key.slice(this.prefix.length));
  }

  range(from = 0, before = Number.MAX_SAFE_INTEGER): { gte: string; lt: string } {
    return { gte: this.key(from), lt: this.key(before) };
  }
}

/** Whether a read failed for what a file holds, and so will fail again. A table that is cut short gives EINVAL. */
export function isDamage(error: unknown): boolean {
  return /^Corruption: |\.ldb: Invalid argument/.test(messageOf(error));
}

const DROPPED_AT_ONCE = 1000;

type Change = { type: 'put'; key: string; value: Buffer } | { type: 'del'; key: string };

/** The embedded database. Changes that gather while one commit is under way share the next, and its flush to disk. */
export class Store {
  /** Resolves at the first write that fails. None is tried after it, since the database's log may end in half a record. */
  readonly failure: Promise<Refusal>;
  /** Bytes put since the store was opened. */
  written = 0;
  private announceFailure: (failure: Refusal) => void = () => {};
  private changes: Change[] = [];
  private files: Promise<void>[] = [];
  private last: Promise<void> = Promise.resolve();
  private isGathering = false;
  private readonly flushFolder: () => Promise<void>;

  constructor(
    readonly database: Database,
    private readonly path: string,
  ) {
    const folder = openForFlush(database.location);
    this.flushFolder = folder.flush;
    database.once('closed', folder.close);
    this.failure = new Promise((resolve) => {
      this.announceFailure = resolve;
    });
  }

  /** Changes that are made with no `await` between them are stored together or not at all. */
  put(key: string, value: Buffer): void {
    this.written += value.length;
    this.changes.push({ type: 'put', key, value });
  }

  /** The changes that are made with this call are stored only once that file, of so many bytes, is on disk. */
  putAfter(file: Promise<void>, bytes: number): void {
    this.written += bytes;
    this.files.push(file);
  }

  putText(key: string, text: string): void {
    this.put(key, withChecksum(key, text));
  }

  /** What `putText` or `note` has stored: undefined if nothing, and null if it is altered. Throws if that cannot be told. */
  text(key: string): string | null | undefined {
    try {
      const bytes = this.database.getSync(key);
      return bytes && (checkedContent(key, bytes)?.toString() ?? null);
    } catch (error) {
      if (!isDamage(error)) throw error;
      throw new Error(`the data folder ${this.path} is damaged (${messageOf(error)}). Restore it from a backup`);
    }
  }

  /** As `text`, for what the service can do without: damage counts as nothing. */
  spareText(key: string): string | undefined {
    try {
      const bytes = this.database.getSync(key);
      return bytes && checkedContent(key, bytes)?.toString();
    } catch (error) {
      if (!isDamage(error)) throw error;
      return undefined;
    }
  }

  delete(key: string): void {
    this.changes.push({ type: 'del', key });
  }

  /** Resolves once all changes so far are on disk. */
  commit(): Promise<void> {
    if (this.isGathering) return this.last;
    this.isGathering = true;
    return this.inTurn(async () => {
      this.isGathering = false;
      const changes = this.changes.splice(0);
      if (this.files.length > 0) await Promise.all(this.files.splice(0));
      // Given a list, the library copies the options into each change, which takes longer.
      const batch = this.database.batch();
      for (const change of changes) {
        if (change.type === 'put') batch.put(change.key, change.value);
        else batch.del(change.key);
      }
      await batch.write({ sync: true });
      // LevelDB does not flush the name of a new log file, nor on macOS the drive's cache. Node's flush does both.
      await this.flushFolder();
    });
  }

  /** For what a power cut may take back. With no flush of its own, it does not hold up the next commit. */
  note(key: string, text: string): Promise<void> {
    return this.inTurn(() => this.database.put(key, withChecksum(key, text)));
  }

  /** Deletes the series up to a number, and gives the space back. Commits do not wait while the keys are read. */
  async dropBefore(series: Series, number: number): Promise<void> {
    const range = series.range(0, number);
    const old = this.database.keys(range);
    for (let keys = await old.nextv(DROPPED_AT_ONCE); keys.length > 0; keys = await old.nextv(DROPPED_AT_ONCE)) {
      await this.inTurn(() => this.database.batch(keys.map((key) => ({ type: 'del', key }))));
    }
    await old.close();
    await this.database.compactRange(range.gte, range.lt);
  }

  private inTurn(write: () => Promise<void>): Promise<void> {
    this.last = this.last.then(() => write().catch((error) => this.fail(error)));
    return this.last;
  }

  private fail(error: unknown): never {
    const remedy = 'All that was acknowledged is safe. Make room or repair the disk, and start the server again';
    const failure = new Refusal(507, `cannot write to the data folder ${this.path}: ${messageOf(error)}. ${remedy}`);
    this.announceFailure(failure);
    throw failure;
  }
}
