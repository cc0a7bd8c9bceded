// Puts the formatter's pieces on lines: wraps long ones and keeps comments beside what they were written beside.
import type { Span } from './syntax.js';

export interface Piece {
  readonly text: string;
  readonly span: Span;
  /** Set if it starts a line; `apart` asks for an empty line before it and its comments. */
  readonly line?: { readonly indent: number; readonly apart?: boolean | 'as written' };
  readonly spaced?: boolean;
  /** A long line may be broken before it. */
  readonly mayWrap?: boolean;
  readonly isComment?: boolean;
}

const WIDTH = 100;
/** Where a wrapped line goes on outside any bracket: under the pattern. */
const HANGING_INDENT = 'CONDITION '.length;
/** Beyond this column, lining up with an open bracket would leave too little room. */
const DEEPEST_INDENT = 48;

export function layOut(source: string, pieces: readonly Piece[]): string {
  const page = new Page(source.match(/\r?\n/)?.[0] ?? '\n');
  const lineBreaksBefore = (index: number): number =>
    index === 0 ? 1 : source.slice(pieces[index - 1].span.end, pieces[index].span.start).split(/\r\n?|\n/).length - 1;
  // The column at which the contents of each open bracket start.
  const indents = [HANGING_INDENT];
  // Comments on lines of their own wait for the piece that they describe, and take its indent.
  let waiting: number[] = [];
  const startLine = (index: number | undefined, { indent, apart }: NonNullable<Piece['line']>): void => {
    for (const [order, next] of (index === undefined ? waiting : [...waiting, index]).entries()) {
      page.startLine(indent, (order === 0 && apart === true) || (Boolean(apart) && lineBreaksBefore(next) > 1));
      if (next !== index) page.write(pieces[next].text);
    }
    waiting = [];
  };

  for (const [index, piece] of pieces.entries()) {
    if (piece.isComment) {
      if (lineBreaksBefore(index) > 0) waiting.push(index);
      else page.write(`  ${piece.text}`);
      continue;
    }
    const indent = indents[indents.length - 1];
    const overflows = piece.mayWrap && page.column > indent && page.column + widthUpToWrap(pieces, index) > WIDTH;
    if (piece.line) startLine(index, piece.line);
    else if (overflows || pieces[index - 1].isComment) startLine(index, { indent });
    else if (piece.spaced) page.write(' ');
    page.write(piece.text);
    if (depthChange(piece) > 0)
      indents.push(page.column <= DEEPEST_INDENT ? page.column : Math.min(indent + 2, DEEPEST_INDENT));
    if (depthChange(piece) < 0) indents.pop();
  }
  startLine(undefined, { indent: 0, apart: 'as written' });
  return page.text();
}

function depthChange({ text }: Piece): number {
  return Number(/^[([{]$/.test(text)) - Number(/^[)\]}]$/.test(text));
}

/** The width up to the next place to wrap that lies in no deeper bracket. */
function widthUpToWrap(pieces: readonly Piece[], first: number): number {
  let width = 0;
  let depth = 0;
  for (let index = first; index < pieces.length && width <= WIDTH; index++) {
    const piece = pieces[index];
    if (index > first && (piece.line || piece.isComment || (piece.mayWrap && depth <= 0))) break;
    width += piece.text.length + (piece.spaced ? 1 : 0);
    depth += depthChange(piece);
  }
  return width;
}

class Page {
  column = 0;
  private readonly chunks: string[] = [];

  constructor(private readonly lineBreak: string) {}

  write(text: string): void {
    this.chunks.push(text);
    this.column += text.length;
  }

  startLine(indent: number, afterEmptyLine: boolean): void {
    if (this.chunks.length > 0) this.chunks.push(this.lineBreak.repeat(afterEmptyLine ? 2 : 1));
    this.column = 0;
    this.write(' '.repeat(indent));
  }

  text(): string {
    return this.chunks.length > 0 ? this.chunks.join('') + this.lineBreak : '';
  }
}
