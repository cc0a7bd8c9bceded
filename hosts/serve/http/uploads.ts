import type { IncomingMessage } from 'node:http';
import { Refusal } from '../refusal.js';
import { LARGE_BODY } from '../store/bodies.js';
import { tooLarge } from '../text.js';

/** Only the part of a buffer that has been written to takes memory. */
const [SHARED_BUFFERS, SHARED_BYTES] = [8, 2 ** 24];

/** Takes in bodies, within a limit on each and on all that are on their way together. */
export class Uploads {
  private bytes = 0;
  /** Large bodies take turns in these, which reader threads see without a copy. Fresh memory would set off collections. */
  private readonly spare: Buffer[] = [];
  private made = 0;

  constructor(
    private readonly maxBody: number,
    private readonly maxTotal: number,
  ) {}

  async receive(request: IncomingMessage): Promise<Buffer> {
    const chunks: Buffer[] = [];
    const size = await this.read(request, (chunk) => chunks.push(chunk));
    return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks, size);
  }

  /** As `receive`, but a large body's bytes last only until `use` is done. */
  async lend<T>(request: IncomingMessage, use: (body: Buffer) => Promise<T>): Promise<T> {
    const shared = this.bufferFor(Number(request.headers['content-length']));
    if (shared === undefined) return use(await this.receive(request));
    try {
      // `copy` goes byte by byte into shared memory.
      const size = await this.read(request, (chunk, at) => shared.fill(chunk, at, at + chunk.length));
      return await use(shared.subarray(0, size));
    } finally {
      this.spare.push(shared);
    }
  }

  private bufferFor(length: number): Buffer | undefined {
    if (!(length >= LARGE_BODY && length <= SHARED_BYTES)) return undefined;
    if (this.spare.length > 0 || this.made === SHARED_BUFFERS) return this.spare.pop();
    this.made++;
    return Buffer.from(new SharedArrayBuffer(SHARED_BYTES));
  }

  /** Gives the body's length. The socket outlives a refusal, to carry the answer. */
  private read(request: IncomingMessage, take: (chunk: Buffer, at: number) => void): Promise<number> {
    return new Promise((resolve, reject) => {
      if (Number(request.headers['content-length']) > this.maxBody) throw tooLarge(this.maxBody);
      if (request.destroyed) throw new Error('aborted');
      let size = 0;
      const onData = (chunk: Buffer): void => {
        const at = size;
        size += chunk.length;
        this.bytes += chunk.length;
        if (size > this.maxBody) end(tooLarge(this.maxBody));
        else if (this.bytes - size > this.maxTotal) end(new Refusal(429, 'overloaded: too many uploads at once'));
        else take(chunk, at);
      };
      const end = (error?: Error): void => {
        request.off('data', onData).off('end', end).off('error', end);
        this.bytes -= size;
        if (error) reject(error);
        else resolve(size);
      };
      request.on('data', onData).on('end', end).on('error', end);
    });
  }
}
