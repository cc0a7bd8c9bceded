// Cuts an input into blocks as it is read.
import type { Source } from './source.js';
import { type Cut, NEWLINE, RETURN } from './split.js';

export interface Block {
  /** In memory that threads share. It is used again once the block has been released. */
  readonly bytes: Buffer;
  /** Whether it starts a line, and ends one or the input. */
  readonly isWhole: boolean;
}

/** A block with less than this share of the full size comes from a slow source. */
const LEAST_SHARE = 1 / 32;

export function isBulky({ bytes }: Block, blockBytes: number): boolean {
  return bytes.length >= blockBytes * LEAST_SHARE;
}

export class Blocks {
  /** Whether the bytes that have come so far end within a line. */
  isWithinLine = false;
  /** How many blocks have not been released. */
  inUse = 0;
  private readonly spare: ArrayBufferLike[] = [];
  /** What has been read past the last cut. */
  private rest: Buffer = Buffer.alloc(0);
  private startsLine = true;
  private hasEnded = false;
  private failure: { readonly error: unknown } | undefined;

  constructor(
    readonly source: Source,
    /** Without it, blocks end wherever the source's chunks do. */
    private readonly cut: Cut | undefined,
    private readonly blockBytes: number,
    /** The size of the next block: the first may be a smaller one. */
    private nextBytes = blockBytes,
  ) {}

  /** Null at the end. Each call is awaited before the next. */
  async next(): Promise<Block | null> {
    if (this.failure) throw this.failure.error;
    if (this.hasEnded) return null;
    const buffer = Buffer.from(this.spare.pop() ?? new SharedArrayBuffer(this.blockBytes), 0, this.nextBytes);
    this.nextBytes = this.blockBytes;
    let filled = this.rest.copy(buffer);
    let length = 0;
    while (length === 0 && !this.hasEnded) {
      const count = await this.read(buffer.subarray(filled));
      filled += count;
      this.hasEnded = count === 0;
      this.isWithinLine = buffer[filled - 1] !== NEWLINE;
      length = this.hasEnded ? filled : this.lengthOf(buffer.subarray(0, filled), filled === buffer.length);
    }
    if (length === 0) return this.next();
    this.rest = Buffer.from(buffer.subarray(length, filled));
    const endsLine = buffer[length - 1] === NEWLINE;
    const isWhole = this.startsLine && (endsLine || (this.hasEnded && !this.failure));
    this.startsLine = endsLine;
    this.inUse++;
    return { bytes: buffer.subarray(0, length), isWhole };
  }

  release({ bytes }: Block): void {
    this.inUse--;
    this.spare.push(bytes.buffer);
  }

  /** The bytes before a fault still count. */
  private async read(into: Buffer): Promise<number> {
    try {
      return await this.source.read(into);
    } catch (error) {
      this.failure = { error };
      return 0;
    }
  }

  private lengthOf(bytes: Buffer, isFull: boolean): number {
    if (this.cut === undefined) return bytes.length;
    if (isFull) return this.cut(bytes) || bytes.length;
    // The source has paused, and no line that has ended may wait for it.
    const afterNewline = bytes.lastIndexOf(NEWLINE) + 1;
    return afterNewline + bytes.subarray(afterNewline).lastIndexOf(RETURN) + 1;
  }
}
