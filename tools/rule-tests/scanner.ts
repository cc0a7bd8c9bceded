import { CompileError, locate } from '../../grammar/diagnostic.js';
import type { Span } from '../../grammar/syntax.js';

const BLANK = /(?:\s|#.*)*/y;

export function testFileError(source: string, mistakes: readonly { message: string; span: Span }[]): CompileError {
  const problems = mistakes.map((mistake) => ({ severity: 'error', code: 'bad-test', ...mistake }) as const);
  return new CompileError(source, locate(source, problems));
}

/** Reads a text piece by piece, past spaces and comments. Its patterns must be sticky. */
export class Scanner {
  private at = 0;
  /** Where the piece that was last taken stands. */
  span: Span = { start: 0, end: 0 };

  constructor(private readonly source: string) {}

  sees(pattern: RegExp): boolean {
    BLANK.lastIndex = this.at;
    pattern.lastIndex = this.at + (BLANK.exec(this.source)?.[0].length ?? 0);
    this.at = pattern.lastIndex;
    return pattern.test(this.source);
  }

  take(pattern: RegExp): string | undefined {
    if (!this.sees(pattern)) return undefined;
    this.span = { start: this.at, end: pattern.lastIndex };
    this.at = this.span.end;
    return this.source.slice(this.span.start, this.at);
  }

  need(pattern: RegExp, what: string): string {
    return (
      this.take(pattern) ??
      this.fail(`expected ${what}`, { start: this.at, end: Math.min(this.at + 1, this.source.length) })
    );
  }

  /** What is left of the current line, without its comment. */
  restOfLine(what: string): string {
    const [line] = /^[^\r\n]*/.exec(this.source.slice(this.at)) ?? [''];
    const text = line.replace(/\s#.*/, '').trim();
    if (text === '') this.fail(`expected ${what} on this line`);
    this.span = { start: this.at + line.indexOf(text), end: this.at + line.indexOf(text) + text.length };
    this.at += line.length;
    return text;
  }

  fail(message: string, span = this.span): never {
    throw testFileError(this.source, [{ message, span }]);
  }
}
