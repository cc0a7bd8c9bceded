import { Fault } from './reader.js';

export interface LineSink {
  /** Lines count from 1, and come without their line break. */
  line(text: string, number: number): void;
  /** Gets the start of a line past the limit. Its rest is skipped. */
  tooLong(start: string, number: number): void;
}

/** Cuts chunks into lines, which may end in LF, CRLF or CR. */
export class LineSplitter {
  private partial = '';
  private isSkipping = false;
  private endedInReturn = false;

  constructor(
    private readonly sink: LineSink,
    private readonly maxLength: number,
    private number = 1,
  ) {}

  /** The number of the last line that has ended. */
  get lines(): number {
    return this.number - 1;
  }

  write(chunk: string): void {
    if (chunk === '') return;
    const text = chunk.includes('\r') ? chunk.replace(/\r\n?/g, '\n') : chunk;
    let start = this.endedInReturn && chunk[0] === '\n' ? 1 : 0;
    this.endedInReturn = chunk.endsWith('\r');
    for (let end = text.indexOf('\n', start); end >= 0; end = text.indexOf('\n', start)) {
      this.finishLine(text.slice(start, end));
      start = end + 1;
    }
    if (this.isSkipping) return;
    this.partial += text.slice(start);
    if (this.partial.length > this.maxLength) {
      this.sink.tooLong(this.partial, this.number);
      this.partial = '';
      this.isSkipping = true;
    }
  }

  end(): void {
    if (this.partial !== '') this.finishLine('');
  }

  private finishLine(tail: string): void {
    const line = this.partial + tail;
    const number = this.number++;
    this.partial = '';
    if (this.isSkipping) this.isSkipping = false;
    else if (line.length > this.maxLength) this.sink.tooLong(line, number);
    else this.sink.line(line, number);
  }
}

export function tooLarge(limit: number): Fault {
  return new Fault('too-large', `it has over ${limit} characters; raise the limit with --max-event-size`);
}
