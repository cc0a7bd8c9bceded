// The bytes that a matcher works on, and the steps that all holes are made of.
import { detached } from '../../values/detached.js';

/** Zero bytes after the text. They stop every hole, so nothing has to check for the end. */
export const PADDING = 40;
export const [TAB, NEWLINE, RETURN, SPACE, QUOTE] = [0x09, 0x0a, 0x0d, 0x20, 0x22];

/** After this many texts from the same bytes, it pays to decode them all at once. */
const MANY_TEXTS = 500;
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export class Scanner {
  bytes = new Uint8Array(PADDING);
  view = new DataView(this.bytes.buffer);
  /** By slot: where it starts, or -1, and where it ends. */
  captures = new Int32Array(0);
  /** Line breaks passed in this run, and the number of the run's first line. */
  breaks = 0;
  firstLine = 1;
  /** Of the record that has matched. */
  from = 0;
  to = 0;
  breaksBefore = 0;
  /** How many more records the run may take. */
  room = 0;

  private length = 0;
  private texts = 0;
  /** All that is loaded, if that is ASCII and many texts have been asked for. */
  private ascii: string | undefined;

  get line(): number {
    return this.firstLine + this.breaksBefore;
  }

  /** Copies the text in. With `isFresh`, what was loaded before stays as it is for those who kept it. */
  load(text: Uint8Array, isFresh: boolean): void {
    if (isFresh) this.allocate(text.length);
    else this.reserve(text.length);
    this.length = text.length;
    this.texts = 0;
    this.ascii = undefined;
    this.bytes.set(text);
    this.bytes.fill(0, text.length, text.length + PADDING);
  }

  /** Its arrays then stay the same for texts of up to this length. */
  reserve(length: number): void {
    if (this.bytes.length < length + PADDING) this.allocate(length);
  }

  text(from: number, to: number): string {
    if (++this.texts === MANY_TEXTS && this.isAscii()) this.ascii = textOf(this.bytes, 0, this.length);
    return this.ascii === undefined ? textOf(this.bytes, from, to) : detached(this.ascii.slice(from, to));
  }

  private allocate(length: number): void {
    this.bytes = new Uint8Array(length + PADDING);
    this.view = new DataView(this.bytes.buffer);
  }

  private isAscii(): boolean {
    const { view, length } = this;
    for (let at = 0; at < length; at += 4) if ((view.getInt32(at, true) & 0x80808080) !== 0) return false;
    return true;
  }
}

/** Of bytes that a matcher has checked. */
export function textOf(bytes: Uint8Array, from: number, to: number): string {
  return decoder.decode(bytes.subarray(from, to));
}

/** For so many of a word's first bytes, which may be fewer than none or more than all. */
export function maskOf(bytes: number): number {
  return bytes >= 4 ? -1 : (1 << (8 * Math.max(0, bytes))) - 1;
}

/** An ASCII byte four times over, for `nextStop`. */
export function stopAt(byte: number): number {
  return Math.imul(byte, 0x01010101);
}

/** The place of the first byte that is one of the two stops, a control character, or no ASCII. */
export function nextStop(view: DataView, start: number, first: number, second: number): number {
  for (let at = start; ; at = (at + 4) | 0) {
    const word = view.getInt32(at, true);
    // A subtraction sets a byte's high bit where it borrows. Only bytes after a true stop can be marked falsely.
    const marks =
      (((word ^ first) - 0x01010101) | ((word ^ second) - 0x01010101) | (word - 0x20202020) | word) & 0x80808080;
    if (marks !== 0) return (at + ((31 - Math.clz32(marks & -marks)) >> 3)) | 0;
  }
}

/** The end of a well-formed UTF-8 sequence of two to four bytes, or -1. */
export function endOfSequence(bytes: Uint8Array, at: number): number {
  const lead = bytes[at];
  const second = bytes[at + 1];
  if (lead < 0xc2 || lead > 0xf4 || (second & 0xc0) !== 0x80) return -1;
  if (lead < 0xe0) return at + 2;
  if ((bytes[at + 2] & 0xc0) !== 0x80) return -1;
  if (lead < 0xf0) return (lead === 0xe0 && second < 0xa0) || (lead === 0xed && second > 0x9f) ? -1 : at + 3;
  const isOutOfRange = (lead === 0xf0 && second < 0x90) || (lead === 0xf4 && second > 0x8f);
  return isOutOfRange || (bytes[at + 3] & 0xc0) !== 0x80 ? -1 : at + 4;
}

/** A hole for LF, CRLF or CR. */
export function lineBreak(scanner: Scanner, at: number): number {
  const { bytes } = scanner;
  let end = at + 1;
  if (bytes[at] !== NEWLINE) {
    // A CR at the end of the bytes may yet be followed by LF.
    if (bytes[at] !== RETURN || bytes[end] === 0) return -1;
    if (bytes[end] === NEWLINE) end++;
  }
  scanner.breaks++;
  return end;
}

/**
 * Whether the `length` bytes at `at` are these words, of which the last may overlap the one before. Eight bytes of
 * UTF-8 text are never NaN or zero, so they compare as doubles.
 */
export function hasWords(view: DataView, at: number, words: Float64Array, length: number): boolean {
  const last = words.length - 1;
  for (let word = 0; word < last; word++) if (view.getFloat64((at + 8 * word) | 0, true) !== words[word]) return false;
  return view.getFloat64((at + length - 8) | 0, true) === words[last];
}

/** Whether the bytes at `at` are those from `from` to `to`. */
export function repeats({ bytes, view }: Scanner, at: number, from: number, to: number): boolean {
  let done = 0;
  for (; from + done + 4 <= to; done += 4) if (view.getInt32(at + done) !== view.getInt32(from + done)) return false;
  for (; from + done < to; done++) if (bytes[at + done] !== bytes[from + done]) return false;
  return true;
}
