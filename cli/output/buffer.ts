import { reasonOf } from '../errors.js';
import { STDOUT, write } from '../terminal.js';

const FLUSH_LENGTH = 2 ** 16;

/** Gathers standard output into few writes. It never throws, since the engine calls it. */
export class OutputBuffer {
  /** Whether the reader has gone, or writing has failed. */
  isClosed = false;
  failure: Error | undefined;
  private pending = '';

  constructor(private readonly beforeWrite: () => void) {}

  add(text: string): void {
    this.pending += text;
    if (this.pending.length >= FLUSH_LENGTH) this.flush();
  }

  flush(): void {
    const text = this.pending;
    this.pending = '';
    if (text === '' || this.isClosed) return;
    this.beforeWrite();
    try {
      this.isClosed = !write(STDOUT, text);
    } catch (error) {
      this.isClosed = true;
      this.failure = new Error(`cannot write the detections: ${reasonOf(error)}`);
    }
  }
}
