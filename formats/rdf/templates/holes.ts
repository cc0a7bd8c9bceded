// The holes of the four n3 syntaxes. Each takes the common spellings of a token, and leaves the others to n3.
import { endOfSequence, NEWLINE, nextStop, QUOTE, RETURN, SPACE, stopAt, TAB } from '../../templates/scanner.js';
import type { Hole } from '../../templates/template.js';

const [HASH, PLUS, MINUS, DOT, ZERO, BACKSLASH] = [0x23, 0x2b, 0x2d, 0x2e, 0x30, 0x5c];
const [LETTER_D, LETTER_E, LETTER_U, LOWER_CASE] = [0x64, 0x65, 0x75, 0x20];
const [QUOTES, BACKSLASHES] = [stopAt(QUOTE), stopAt(BACKSLASH)];

function asciiIn(characters: RegExp): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) =>
    Number(byte < 0x80 && characters.test(String.fromCharCode(byte))),
  );
}

const IN_IRI = asciiIn(/[^\p{Cc} <>\\"{}|^`]/u);
const IN_NAME = asciiIn(/[\w-]/);
const AFTER_DOT = asciiIn(/[\n \r\t}]/);
const HEX = asciiIn(/[\da-f]/i);
/** The escapes that JSON has too. */
const ESCAPED = asciiIn(/["\\bfnrt]/);

/** The rest of an absolute IRI, up to its bracket. */
export const iri: Hole = ({ bytes }, start) => {
  for (let at = start; at >= 0; at = endOfSequence(bytes, at)) {
    while (IN_IRI[bytes[at]] === 1) at++;
    if (bytes[at] < 0x80) return at;
  }
  return -1;
};

/** A blank node's label, or the last segment of a relative IRI. A dot would change what either means. */
export const label: Hole = ({ bytes }, start) => {
  let at = start;
  while (IN_NAME[bytes[at]] === 1) at++;
  return at === start || bytes[start] === MINUS ? -1 : at;
};

export const localName: Hole = ({ bytes }, start) => {
  let at = start;
  if (IN_NAME[bytes[at]] === 0 || bytes[at] === MINUS) return -1;
  do {
    at++;
    while (IN_NAME[bytes[at]] === 1) at++;
  } while (bytes[at] === DOT && IN_NAME[bytes[at + 1]] === 1);
  return at;
};

/** What stands between a literal's quotes. It is valid JSON as well. */
export const text: Hole = ({ bytes, view }, start) => {
  for (let at = start; at >= 0; ) {
    at = nextStop(view, at, QUOTES, BACKSLASHES);
    if (bytes[at] === QUOTE) return at;
    at = bytes[at] === BACKSLASH ? endOfEscape(bytes, at + 1) : endOfSequence(bytes, at);
  }
  return -1;
};

function endOfEscape(bytes: Uint8Array, at: number): number {
  if (bytes[at] !== LETTER_U) return ESCAPED[bytes[at]] === 1 ? at + 1 : -1;
  const mayBeSurrogate = (bytes[at + 1] | LOWER_CASE) === LETTER_D;
  const isHex = HEX[bytes[at + 1]] & HEX[bytes[at + 2]] & HEX[bytes[at + 3]] & HEX[bytes[at + 4]];
  return isHex === 1 && !mayBeSurrogate ? at + 5 : -1;
}

export const number: Hole = ({ bytes }, start) => {
  let at = endOfDigits(bytes, afterSign(bytes, start));
  if (at < 0) return -1;
  if (bytes[at] === DOT) at = Math.max(at, endOfDigits(bytes, at + 1));
  return (bytes[at] | LOWER_CASE) === LETTER_E ? endOfDigits(bytes, afterSign(bytes, at + 1)) : at;
};

function afterSign(bytes: Uint8Array, at: number): number {
  return bytes[at] === MINUS || bytes[at] === PLUS ? at + 1 : at;
}

function endOfDigits(bytes: Uint8Array, start: number): number {
  let at = start;
  while ((bytes[at] - ZERO) >>> 0 <= 9) at++;
  return at === start ? -1 : at;
}

/** A comment's text, up to its line's end. */
export const comment: Hole = ({ bytes }, start) => {
  for (let at = start; at >= 0; at = endOfSequence(bytes, at)) {
    while ((bytes[at] >= SPACE && bytes[at] < 0x80) || bytes[at] === TAB) at++;
    if (bytes[at] < 0x80) return at;
  }
  return -1;
};

/** Takes nothing. Before most characters, a dot would be part of a name or a number. */
export const afterDot: Hole = ({ bytes }, at) => (AFTER_DOT[bytes[at]] === 1 ? at : -1);

export const spaces: Hole = ({ bytes }, start) => {
  let at = start;
  while (bytes[at] === SPACE || bytes[at] === TAB) at++;
  return at;
};

/** Perhaps a comment, and then LF or CRLF. */
export const lineEnd: Hole = (scanner, start) => {
  const { bytes } = scanner;
  let at = bytes[start] === HASH ? comment(scanner, start) : start;
  if (at >= 0 && bytes[at] === RETURN) at++;
  if (at < 0 || bytes[at] !== NEWLINE) return -1;
  scanner.breaks++;
  return at + 1;
};
