import { unreachable } from '../../../values/unreachable.js';
import { repeats, type Scanner, textOf } from '../../templates/scanner.js';
import type { BlankNames } from '../events/blanks.js';
import { withRoom } from '../events/columns.js';
import type { TripleSink } from '../events/triple.js';
import { datatypeOf, type Phrase, type Term, unescaped } from './phrase.js';

const FIRST_ROOM = 16;
const FEW_HOLES = 2;

/** The values that a run's holes stand for. Phrases are called by their place in the run. */
export interface Spelling {
  spell(phrase: number, term: Term): string;
  lineOf(phrase: number): number;
}

/** The phrases that have matched in a row, as whole lines of whole statements. */
export class Run implements Spelling {
  length = 0;
  /** Whether its first record is known to start with it, and its last one to end with it. */
  startsWhole = false;
  endsWhole = false;
  readonly phrases: Phrase[];
  /** By phrase: where its holes start in `bounds`, with one more entry for their end. */
  offsets: Int32Array;
  /** By hole: from and to. */
  bounds: Int32Array<ArrayBuffer>;
  /** By phrase: from and to. */
  extents: Int32Array;
  /** By phrase: whether the line and the statement end with it. */
  endsLine: Uint8Array;
  private lines: Float64Array;
  private blanksBefore: Float64Array;
  /** What `blanksBefore` counts from. */
  private readonly firstBlank: number;
  bytes: Uint8Array;
  /** The bytes from `textFrom` on, if they are ASCII, so that a hole's text is a slice. */
  private text: string | undefined = undefined;
  private textFrom = 0;
  private readonly values: string[] = [];

  constructor(
    readonly scanner: Scanner,
    readonly blanks: BlankNames,
    /** The phrasebook that its phrases are from. */
    readonly book: object,
    /** A run that is over, and whose arrays can be used again. */
    spent?: Run,
  ) {
    this.bytes = scanner.bytes;
    this.phrases = spent?.phrases ?? [];
    this.offsets = spent?.offsets ?? new Int32Array(FIRST_ROOM);
    this.bounds = spent?.bounds ?? new Int32Array(FIRST_ROOM);
    this.extents = spent?.extents ?? new Int32Array(2 * FIRST_ROOM);
    this.endsLine = spent?.endsLine ?? new Uint8Array(FIRST_ROOM);
    this.lines = spent?.lines ?? new Float64Array(FIRST_ROOM);
    this.blanksBefore = spent?.blanksBefore ?? new Float64Array(FIRST_ROOM);
    this.firstBlank = blanks.count;
  }

  /** The scanner has the phrase's captures. */
  add(phrase: Phrase, line: number, from: number, to: number): void {
    const at = this.length++;
    const offset = this.offsets[at];
    const count = 2 * phrase.slots;
    if (at + 2 > this.offsets.length || offset + count > this.bounds.length) this.grow(at + 2, offset + count);
    const { bounds } = this;
    const { captures } = this.scanner;
    for (let index = 0; index < count; index++) bounds[offset + index] = captures[index];
    this.phrases[at] = phrase;
    this.lines[at] = line;
    this.extents[2 * at] = from;
    this.extents[2 * at + 1] = to;
    this.endsLine[at] = 0;
    this.offsets[at + 1] = offset + count;
    this.blanksBefore[at + 1] = this.blanksBefore[at] + phrase.anonymousCount;
  }

  /** Drops the phrases past `length`, and counts the anonymous nodes of the others as given. */
  close(length: number): void {
    this.length = length;
    this.blanks.count = this.firstBlank + this.blanksBefore[length];
  }

  /** A run of these phrases alone, whose lines count from `firstLine`. */
  slice(from: number, to: number, firstLine: number): Run {
    const run = new Run(this.scanner, this.blanks, this.book);
    const { offsets, extents } = this;
    for (let at = from; at < to; at++) {
      run.add(this.phrases[at], this.lineOf(at) - firstLine, extents[2 * at], extents[2 * at + 1]);
    }
    run.bounds.set(this.bounds.subarray(offsets[from], offsets[to]));
    run.endsLine.set(this.endsLine.subarray(from, to));
    return run;
  }

  lineOf(phrase: number): number {
    return this.lines[phrase];
  }

  anonymousBefore(phrase: number): number {
    return this.blanksBefore[phrase];
  }

  spell(phrase: number, term: Term): string {
    const { kind } = term;
    switch (kind) {
      case 'constant':
      case 'subject':
      case 'graph':
        return term.text;
      case 'anonymous':
        return this.blanks.numbered(this.firstBlank + this.blanksBefore[phrase] + term.slot);
      case 'name':
        return term.text + this.holeText(phrase, term);
      case 'label':
        return this.blanks.labelled(this.holeText(phrase, term));
      case 'text':
        return unescaped(this.holeText(phrase, term));
      case 'number':
      case 'boolean':
        return this.holeText(phrase, term);
      default:
        return unreachable(kind);
    }
  }

  /** Whether two nodes are written alike. Only while the scanner has the run's bytes. */
  isRepeat(phrase: number, term: Term, otherPhrase: number, other: Term): boolean {
    if (term.kind !== other.kind || term.text !== other.text) return false;
    if (term.kind !== 'name' && term.kind !== 'label') return term.kind === 'constant';
    const { bounds, offsets } = this;
    const at = offsets[phrase] + 2 * term.slot;
    const otherAt = offsets[otherPhrase] + 2 * other.slot;
    const isAsLong = bounds[at + 1] - bounds[at] === bounds[otherAt + 1] - bounds[otherAt];
    return isAsLong && repeats(this.scanner, bounds[otherAt], bounds[at], bounds[at + 1]);
  }

  /** Gives the sink what n3 would for these phrases, which are whole statements. */
  replay(from: number, to: number, sink: TripleSink, spelling: Spelling = this): void {
    const { phrases, values } = this;
    if (spelling === this) this.decode(from, to);
    let [subject, graph, subjectLine] = ['', '', 0];
    let [lastSubject, lastGraph] = ['', ''];
    for (let at = from; at < to; at++) {
      const { terms, triples, open, ending } = phrases[at];
      const line = spelling.lineOf(at);
      for (let place = 0; place < terms.length; place++) {
        const term = terms[place];
        values[place] = term.kind === 'subject' ? subject : term.kind === 'graph' ? graph : spelling.spell(at, term);
      }
      for (const triple of triples) {
        const object = terms[triple.object];
        // Strings are slow to compare unless they are one and the same, and the sink compares these again and again.
        if (values[triple.subject] !== lastSubject) lastSubject = values[triple.subject];
        if (values[triple.graph] !== lastGraph) lastGraph = values[triple.graph];
        sink.add({
          subject: lastSubject,
          predicate: values[triple.predicate],
          object: values[triple.object],
          datatype: datatypeOf(object, values[triple.object]),
          language: object.language,
          graph: lastGraph,
          line: terms[triple.subject].kind === 'subject' ? subjectLine : line + triple.line,
        });
      }
      if (open.graph >= 0) graph = values[open.graph];
      if (open.subject >= 0 && terms[open.subject].kind !== 'subject') {
        subject = values[open.subject];
        subjectLine = line + open.line;
      }
      if (ending === '.') sink.endStatement?.();
      else if (ending === '}') sink.endGraph?.();
    }
    this.text = undefined;
  }

  private holeText(phrase: number, { slot }: Term): string {
    const at = this.offsets[phrase] + 2 * slot;
    const from = this.bounds[at];
    const to = this.bounds[at + 1];
    return this.text?.slice(from - this.textFrom, to - this.textFrom) ?? shortTextOf(this.bytes, from, to);
  }

  /** Decodes the holes of these phrases at once, unless they are few. */
  private decode(from: number, to: number): void {
    if (this.offsets[to] - this.offsets[from] <= 2 * FEW_HOLES) return;
    let [first, last] = [this.bytes.length, 0];
    for (let at = this.offsets[from]; at < this.offsets[to]; at += 2) {
      first = Math.min(first, this.bounds[at]);
      last = Math.max(last, this.bounds[at + 1]);
    }
    const text = textOf(this.bytes, first, last);
    this.text = text.length === last - first ? text : undefined;
    this.textFrom = first;
  }

  private grow(phrases: number, bounds: number): void {
    this.offsets = withRoom(this.offsets, phrases);
    this.extents = withRoom(this.extents, 2 * this.offsets.length);
    this.endsLine = withRoom(this.endsLine, phrases);
    this.lines = withRoom(this.lines, phrases);
    this.blanksBefore = withRoom(this.blanksBefore, phrases);
    this.bounds = withRoom(this.bounds, bounds);
  }
}

/** For a few characters, a loop is faster than the decoder. */
export function shortTextOf(bytes: Uint8Array, from: number, to: number): string {
  let text = '';
  for (let at = from; at < to; at++) {
    if (bytes[at] >= 0x80 || to - from > 12) return textOf(bytes, from, to);
    text += String.fromCharCode(bytes[at]);
  }
  return text;
}
