// The holes of JSON templates. They only find where a value ends; what it means is for `JSON.parse` to say.
import { ByteTable } from '../templates/byte-table.js';
import {
  endOfSequence,
  NEWLINE,
  nextStop,
  QUOTE,
  RETURN,
  type Scanner,
  SPACE,
  stopAt,
  TAB,
} from '../templates/scanner.js';
import type { Hole, Selector, Template } from '../templates/template.js';

const [PLUS, COMMA, MINUS, POINT, ZERO, NINE, COLON, BACKSLASH] = [0x2b, 0x2c, 0x2d, 0x2e, 0x30, 0x39, 0x3a, 0x5c];
const [OPEN_ARRAY, OPEN_OBJECT, LETTER_E, LETTER_F, LETTER_U] = [0x5b, 0x7b, 0x65, 0x66, 0x75];
/** As words of four bytes; `false` without its first letter. */
const [TRUE, NULL, ALSE] = [0x74727565, 0x6e756c6c, 0x616c7365];
const QUOTES = stopAt(QUOTE);
const BACKSLASHES = stopAt(BACKSLASH);
const IS_ESCAPE = bytesAmong('"\\/bfnrt');
const IS_HEX = bytesAmong('0123456789abcdefABCDEF');
/** Deeper values are left to the library, whatever the limit, so that the stack holds. */
const MAX_DEPTH = 200;

function bytesAmong(text: string): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => +text.includes(String.fromCharCode(byte)));
}

export function string(scanner: Scanner, start: number): number {
  const { bytes, view } = scanner;
  if (bytes[start] !== QUOTE) return -1;
  for (let at = start + 1; at >= 0; ) {
    at = nextStop(view, at, QUOTES, BACKSLASHES);
    if (bytes[at] === QUOTE) return at + 1;
    at = bytes[at] === BACKSLASH ? endOfEscape(bytes, at) : endOfSequence(bytes, at);
  }
  return -1;
}

function endOfEscape(bytes: Uint8Array, at: number): number {
  if (bytes[at + 1] !== LETTER_U) return IS_ESCAPE[bytes[at + 1]] === 1 ? at + 2 : -1;
  const isHex = IS_HEX[bytes[at + 2]] & IS_HEX[bytes[at + 3]] & IS_HEX[bytes[at + 4]] & IS_HEX[bytes[at + 5]];
  return isHex === 1 ? at + 6 : -1;
}

function number({ bytes, view }: Scanner, start: number): number {
  let at = bytes[start] === MINUS ? start + 1 : start;
  at = bytes[at] === ZERO ? at + 1 : endOfDigits(view, at);
  if (at >= 0 && bytes[at] === POINT) at = endOfDigits(view, at + 1);
  if (at < 0 || (bytes[at] | 0x20) !== LETTER_E) return at;
  return endOfDigits(view, bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? at + 2 : at + 1);
}

/** Four bytes at a time, since the processor cannot foresee where a loop over digits ends. */
function endOfDigits(view: DataView, start: number): number {
  for (let at = start; ; at = (at + 4) | 0) {
    const values = view.getInt32(at, true) ^ 0x30303030;
    const marks = ((values + 0x76767676) | values) & 0x80808080;
    if (marks === 0) continue;
    const end = (at + ((31 - Math.clz32(marks & -marks)) >> 3)) | 0;
    return end > start ? end : -1;
  }
}

export function isNull({ view }: Scanner, at: number): boolean {
  return view.getInt32(at) === NULL;
}

/** Selects by a key's token. `numberOf` is asked once for each key to which it gives a number. */
export function keySelector(numberOf: (key: string) => number): Selector {
  const numbers = new ByteTable();
  return (scanner, from, to) => {
    const known = numbers.get(scanner.view, from, to);
    if (known >= 0) return known;
    const found = numberOf(JSON.parse(scanner.text(from, to)));
    if (found >= 0) numbers.set(scanner.view, from, to, found);
    return found;
  };
}

/** The holes that depend on the reader. */
export class JsonHoles {
  readonly spaces: Template = { kind: 'spaces', hole: (scanner, at) => this.endOfSpaces(scanner, at) };
  private readonly checkKey: Selector;
  private readonly values: Hole[] = [];

  constructor(
    private readonly spansLines: boolean,
    private readonly maxNesting: number,
    /** A key that is not has to be seen by the library, for the vocabulary. */
    isKnown: (key: string) => boolean,
  ) {
    this.checkKey = keySelector((key) => (isKnown(key) ? 0 : -1));
  }

  /** Any value of an object that is at this depth. */
  value(depth: number): Hole {
    const room = Math.min(this.maxNesting, MAX_DEPTH) - depth;
    this.values[depth] ??= (scanner, at) => this.endOfValue(scanner, at, room);
    return this.values[depth];
  }

  private endOfValue(scanner: Scanner, at: number, room: number): number {
    const first = scanner.bytes[at];
    if (first === QUOTE) return string(scanner, at);
    return first <= NINE ? number(scanner, at) : this.endOfOther(scanner, at, room);
  }

  private endOfOther(scanner: Scanner, at: number, room: number): number {
    const { bytes, view } = scanner;
    const first = bytes[at];
    if (first === OPEN_ARRAY || first === OPEN_OBJECT) return room > 0 ? this.endOfMembers(scanner, at, room - 1) : -1;
    if (first === LETTER_F) return view.getInt32(at + 1) === ALSE ? at + 5 : -1;
    return view.getInt32(at) === TRUE || isNull(scanner, at) ? at + 4 : -1;
  }

  private endOfMembers(scanner: Scanner, start: number, room: number): number {
    const { bytes } = scanner;
    const isObject = bytes[start] === OPEN_OBJECT;
    const closing = bytes[start] + 2;
    let at = this.endOfSpaces(scanner, start + 1);
    if (bytes[at] === closing) return at + 1;
    for (;;) {
      if (isObject) at = this.endOfKey(scanner, at);
      if (at >= 0) at = this.endOfValue(scanner, at, room);
      if (at < 0) return -1;
      if (bytes[at] <= SPACE) at = this.endOfSpaces(scanner, at);
      if (bytes[at] !== COMMA) return bytes[at] === closing ? at + 1 : -1;
      if (bytes[++at] <= SPACE) at = this.endOfSpaces(scanner, at);
    }
  }

  /** With its colon, up to its value. */
  private endOfKey(scanner: Scanner, start: number): number {
    const end = string(scanner, start);
    if (end < 0 || this.checkKey(scanner, start, end) < 0) return -1;
    const colon = this.endOfSpaces(scanner, end);
    return scanner.bytes[colon] === COLON ? this.endOfSpaces(scanner, colon + 1) : -1;
  }

  private endOfSpaces(scanner: Scanner, start: number): number {
    const { bytes } = scanner;
    for (let at = start; ; at++) {
      const byte = bytes[at];
      if (byte > SPACE) return at;
      if (byte === SPACE || byte === TAB) continue;
      if (!this.spansLines || (byte !== NEWLINE && byte !== RETURN)) return at;
      if (byte === NEWLINE) scanner.breaks++;
    }
  }
}
