/** A place in a text. Both count from 1, and columns count UTF-16 units, as editors do. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Finds the lines of a text by number or by offset. A byte order mark is no part of the first. */
export class Lines {
  private readonly starts: number[];

  constructor(private readonly source: string) {
    this.starts = [source.startsWith('\uFEFF') ? 1 : 0];
    for (const lineBreak of source.matchAll(/\r\n?|\n/g)) this.starts.push(lineBreak.index + lineBreak[0].length);
  }

  positionAt(offset: number): Position {
    let low = 0;
    let high = this.starts.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.starts[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: Math.max(0, offset - this.starts[low]) + 1 };
  }

  /** The line without the white space at its end. */
  text(line: number): string {
    return this.source.slice(this.starts[line - 1] ?? this.source.length, this.starts[line]).trimEnd();
  }
}
