// The holes of CSV templates.
import {
  endOfSequence,
  lineBreak,
  NEWLINE,
  nextStop,
  QUOTE,
  type Scanner,
  SPACE,
  stopAt,
  TAB,
} from '../templates/scanner.js';
import type { Hole } from '../templates/template.js';

const QUOTES = stopAt(QUOTE);
const cellHoles = new Map<string, Hole>();

/** A cell in quotes, or one that has none at all. */
export function cellBefore(delimiter: string): Hole {
  const byte = delimiter.charCodeAt(0);
  const stop = stopAt(byte);
  const hole: Hole =
    cellHoles.get(delimiter) ??
    ((scanner, start) => {
      const end = nextStop(scanner.view, start, stop, QUOTES);
      const found = scanner.bytes[end];
      return found === byte || (found < SPACE && found !== TAB) ? end : endOfOddCell(scanner, start, byte);
    });
  cellHoles.set(delimiter, hole);
  return hole;
}

/** So many cells. It counts delimiters a word at a time, and leaves to `hole` each cell with a quote or other than ASCII. */
export function cellsBefore(delimiter: string, count: number, hole: Hole): Hole {
  const byte = delimiter.charCodeAt(0);
  const stop = stopAt(byte);
  return (scanner, start) => {
    const { bytes, view } = scanner;
    words: for (let at = start, left = count; ; ) {
      const word = view.getInt32(at, true);
      // Without the high bits, no sum carries into the next byte.
      const low = word & 0x7f7f7f7f;
      const ends = ~(((low ^ stop) + 0x7f7f7f7f) | word) & 0x80808080;
      const others = (~(((low ^ QUOTES) + 0x7f7f7f7f) & (low + 0x60606060)) | word) & 0x80808080 & ~ends;
      const found = Math.imul(ends >>> 7, 0x01010101) >>> 24;
      if (others === 0 && found < left) {
        left -= found;
        at = (at + 4) | 0;
        continue;
      }
      for (let marks = ends | others; ; marks &= marks - 1) {
        let end = (at + ((31 - Math.clz32(marks & -marks)) >> 3)) | 0;
        if (bytes[end] === byte) {
          if (--left === 0) return end;
          continue;
        }
        if (bytes[end] !== NEWLINE) {
          while (end > start && bytes[end - 1] !== byte) end--;
          end = hole(scanner, end);
        }
        if (--left === 0 || end < 0) return end;
        if (bytes[end] !== byte) return -1;
        at = end + 1;
        continue words;
      }
    }
  };
}

export function paddedHole(hole: Hole): Hole {
  return (scanner, start) => {
    const end = hole(scanner, padding(scanner, start));
    return end < 0 ? end : padding(scanner, end);
  };
}

function endOfOddCell(scanner: Scanner, start: number, delimiter: number): number {
  return scanner.bytes[start] === QUOTE ? endOfQuoted(scanner, start) : endOfBare(scanner, start, delimiter, QUOTE);
}

function endOfBare({ bytes, view }: Scanner, start: number, delimiter: number, refused: number): number {
  for (let at = start; at >= 0; ) {
    at = nextStop(view, at, stopAt(delimiter), stopAt(refused));
    if (bytes[at] === delimiter || (bytes[at] < SPACE && bytes[at] !== TAB)) return at;
    at = bytes[at] === TAB ? at + 1 : endOfSequence(bytes, at);
  }
  return -1;
}

function endOfQuoted(scanner: Scanner, start: number): number {
  const { bytes, view } = scanner;
  for (let at = start + 1; at >= 0; ) {
    at = nextStop(view, at, QUOTES, QUOTES);
    const byte = bytes[at];
    if (byte === QUOTE && bytes[at + 1] !== QUOTE) return at + 1;
    if (byte === QUOTE) at += 2;
    else if (byte === TAB) at++;
    else at = byte < SPACE ? lineBreak(scanner, at) : endOfSequence(bytes, at);
  }
  return -1;
}

/**
 * Like `cellBefore`, for a table with cells such as `5" nail`. Beside those, the reader cannot tell whether a line ends
 * within quotes, so no cell may span lines.
 */
export function looseCellBefore(delimiter: string): Hole {
  const strict = cellBefore(delimiter);
  const byte = delimiter.charCodeAt(0);
  return (scanner, start) => {
    const { bytes, breaks } = scanner;
    const end =
      bytes[padding(scanner, start)] === QUOTE ? strict(scanner, start) : endOfBare(scanner, start, byte, byte);
    return scanner.breaks === breaks ? end : -1;
  };
}

export function padding({ bytes }: Scanner, start: number): number {
  let at = start;
  while (bytes[at] === SPACE) at++;
  return at;
}

/** What the library makes of a token that `cellBefore` has matched. */
export function cellOf(token: string): string {
  return token[0] === '"' ? token.slice(1, -1).replaceAll('""', '"') : token.trim();
}
