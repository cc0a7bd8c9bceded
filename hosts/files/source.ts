// An input's content, read into buffers that the caller owns.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { Readable } from 'node:stream';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { InputError } from '../../formats/reader.js';
import { attempt, reasonOf } from '../errors.js';
import { bytesOf, type InputFile } from './file.js';
import { type Bytes, contentOf, isGzip } from './text.js';

/** A pipe that has less than this to give is keeping up with us, and its events should not wait. */
const TRICKLE_BYTES = 2 ** 14;
/** For a pipe that gives more: how long its next chunk is waited for, and all chunks of one buffer. */
const PAUSE_MS = 5;
const GATHER_MS = 50;
const STANDARD_INPUT = 0;

export interface Source {
  /** Of the file as it is stored. */
  readonly bytesRead: number;
  /** Gives the number of bytes, 0 at the end. It leaves room only before the end, a fault or a pause. */
  read(into: Buffer): Promise<number>;
  /** Also ends a read that is waiting. */
  close(): void;
}

/** `signal` closes a source that can pause. */
export function openSource(file: InputFile, signal?: AbortSignal): Source {
  const { path, name } = file;
  if (mayPause(file)) {
    const source = new ChunkSource(file, true);
    signal?.addEventListener('abort', () => source.close());
    return source;
  }
  const descriptor = path === null ? STANDARD_INPUT : attempt(`read ${name}`, () => openSync(path, 'r'));
  const plain = new PlainSource(descriptor, name);
  if (!plain.isGzip()) return plain;
  plain.close();
  return new ChunkSource(file, false);
}

export function mayPause({ path, size, chunks }: InputFile): boolean {
  return path === null && chunks === undefined ? !fstatSync(STANDARD_INPUT).isFile() : size === null;
}

class PlainSource implements Source {
  bytesRead = 0;

  constructor(
    private readonly descriptor: number,
    private readonly name: string,
  ) {}

  isGzip(): boolean {
    const start = Buffer.alloc(1);
    this.readAt(0, start);
    return isGzip(start);
  }

  async read(into: Buffer): Promise<number> {
    // Where /dev/stdin names a file, its offset may be shared with an earlier reading.
    const length = this.readAt(this.descriptor === STANDARD_INPUT ? null : this.bytesRead, into);
    this.bytesRead += length;
    return length;
  }

  close(): void {
    if (this.descriptor !== STANDARD_INPUT) closeSync(this.descriptor);
  }

  private readAt(position: number | null, into: Buffer): number {
    try {
      return readSync(this.descriptor, into, 0, into.length, position);
    } catch (error) {
      throw new InputError(`cannot be read: ${reasonOf(error)}`, this.name);
    }
  }
}

class ChunkSource implements Source {
  bytesRead = 0;
  private readonly stored: AsyncIterable<string | Uint8Array>;
  private readonly chunks: AsyncGenerator<Uint8Array>;
  private rest: Uint8Array = new Uint8Array();
  /** The next chunk, once it has been asked for. It stays here if it is the end or a fault. */
  private coming: Promise<IteratorResult<Uint8Array>> | undefined;

  constructor(
    file: InputFile,
    private readonly mayPause: boolean,
  ) {
    this.stored = file.chunks ?? bytesOf(file);
    this.chunks = contentOf(this.counted(), file.name);
  }

  async read(into: Buffer): Promise<number> {
    if (this.rest.length === 0) await this.refill();
    const deadline = performance.now() + GATHER_MS;
    let length = 0;
    while (this.rest.length > 0) {
      const part = this.rest.subarray(0, into.length - length);
      // Unlike `set` and `copy`, this writes to shared memory at full speed.
      into.fill(part, length, length + part.length);
      length += part.length;
      this.rest = this.rest.subarray(part.length);
      if (length === into.length || (this.mayPause && (length < TRICKLE_BYTES || performance.now() > deadline))) break;
      if (await this.hasMore()) await this.refill();
    }
    return length;
  }

  close(): void {
    if (this.stored instanceof Readable) this.stored.destroy();
    this.chunks.return(undefined).catch(() => {});
  }

  private async refill(): Promise<void> {
    this.coming ??= this.chunks.next();
    const { done, value } = await this.coming;
    if (done) return;
    this.coming = undefined;
    this.rest = value;
  }

  private hasMore(): Promise<boolean> {
    this.coming ??= this.chunks.next();
    const comes = this.coming.then(
      ({ done }) => !done,
      () => false,
    );
    // If this thread was busy, the timer is due before the pipe has been looked at.
    return this.mayPause ? Promise.race([comes, setTimeout(PAUSE_MS).then(() => setImmediate(false))]) : comes;
  }

  private async *counted(): Bytes {
    for await (const chunk of this.stored) {
      const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
      if (!(bytes instanceof Uint8Array)) throw new TypeError('it gives neither text nor bytes');
      if (bytes.length === 0) continue;
      this.bytesRead += bytes.length;
      yield bytes;
    }
  }
}
