import type { Fault } from '../reader.js';
import { N3Driver } from './n3.js';
import { StatementParser } from './statements.js';
import { TurtleParser } from './turtle.js';

const NO_STATEMENT = /^\s*(?:#|$)/;
const STARTS_STATEMENT = /^\s*(?:<|_:)/;
/** Whole terms of N-Triples and nothing else: a statement that was cut short, or the first line of one in Turtle. */
const ONLY_TERMS = /^\s*(?:(?:<[^\s<>]*>|_:\S+(?!\S)|"(?:[^"\\]|\\.)*"(?:@[\w-]+|\^\^<[^\s<>]*>)?)\s*){1,4}$/;

/**
 * Any of N-Triples, N-Quads, Turtle and TriG. It reads line by line, so that a bad line costs only itself, until one
 * can only be Turtle or TriG.
 */
export class MixedParser extends StatementParser {
  private turtle: TurtleParser | null = null;
  private hasStatements = false;
  /** A line that the next one will show to be bad, or Turtle. */
  private doubtful: { text: string; line: number; fault: Fault } | null = null;
  private isSplitting = true;

  override write(chunk: string): void {
    if (this.isSplitting || this.turtle === null) super.write(chunk);
    else this.turtle.write(chunk);
    if (this.turtle !== null && chunk.endsWith('\n')) this.isSplitting = false;
  }

  override end(): void {
    super.end();
    this.rejectDoubtful();
    this.turtle?.end();
  }

  protected override readRun(block: string, start: number): number {
    if (this.turtle !== null) {
      this.turtle.write(block.slice(start));
      return block.length;
    }
    if (this.doubtful === null && this.hasStatements) return super.readRun(block, start);
    const end = block.indexOf('\n', start) + 1;
    this.readByLine(block.slice(start, end));
    return end;
  }

  protected override readLine(text: string): void {
    if (this.turtle !== null) this.turtle.write(`${text}\n`);
    else if (!NO_STATEMENT.test(text)) this.readStatement(text, this.lines + 1);
  }

  private readStatement(text: string, line: number): void {
    const fault = this.parse(text);
    const { doubtful } = this;
    if (fault !== null && doubtful !== null) {
      const both = doubtful.text + '\n'.repeat(line - doubtful.line) + text;
      if (this.startsTurtle(both)) {
        this.switchToTurtle(both, doubtful.line);
        return;
      }
    }
    this.rejectDoubtful();
    if (fault === null) {
      this.hasStatements = true;
      this.deliver();
    } else if (ONLY_TERMS.test(text)) this.doubtful = { text, line, fault };
    else if (this.startsTurtle(text)) this.switchToTurtle(text, line);
    else this.reject(fault, text, line);
  }

  private startsTurtle(text: string): boolean {
    if (!this.hasStatements && !STARTS_STATEMENT.test(text)) return true;
    const probe = new N3Driver('any', { add: () => {} });
    probe.start(0);
    probe.write(`${text}\n`);
    return probe.fault === null;
  }

  private switchToTurtle(text: string, line: number): void {
    this.doubtful = null;
    this.turtle = new TurtleParser('any', this.options, this.sink, line - 1);
    this.turtle.write(`${text}\n`);
  }

  private rejectDoubtful(): void {
    if (this.doubtful !== null) this.reject(this.doubtful.fault, this.doubtful.text, this.doubtful.line);
    this.doubtful = null;
  }
}
