// Functions that take text apart. Positions are in code points.
import type { RE2JS } from 're2js';
import { type Create, ofText, ofTexts, PREPARED, textArgument, wholeArgument } from './arguments.js';
import { counted } from './display.js';
import { parseJson, valueOfJson } from './json.js';
import { memoize } from './memo.js';
import type { Report } from './operators.js';
import { compileRegex } from './regex.js';
import type { Value } from './value.js';

const MAX_PIECES = 1_000_000;
/** `REPLACE` multiplies the lengths of its arguments. */
const MAX_REPLACED_LENGTH = 2 ** 24;
const MAX_JSON_DEPTH = 200;

/** The offset that lies `count` code points after `start`, or the text's end. */
function offsetAfter(text: string, start: number, count: number): number {
  let offset = start;
  for (let left = count; left > 0 && offset < text.length; left--) offset += widthAt(text, offset);
  return offset;
}

function widthAt(text: string, offset: number): number {
  return (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
}

export function lengthOf(text: string): number {
  let length = 0;
  for (let offset = 0; offset < text.length; offset += widthAt(text, offset)) length++;
  return length;
}

/** As in SQL and SPARQL, positions before the first count towards the length. */
export const substring: Create = (report) => (value, position, length?: Value) => {
  const text = textArgument(value, report);
  const from = wholeArgument(position, report);
  const count = length === undefined ? Number.POSITIVE_INFINITY : wholeArgument(length, report);
  if (text === null || from === null || count === null) return null;
  const start = offsetAfter(text, 0, from - 1);
  return text.slice(start, offsetAfter(text, start, count + Math.min(0, from - 1)));
};

export const split: Create = ofTexts((text, separator, report) => {
  const pieces = separator === '' ? [...text.slice(0, 2 * MAX_PIECES + 1)] : text.split(separator, MAX_PIECES + 1);
  return pieces.length > MAX_PIECES
    ? report(`cannot split text into more than ${counted(MAX_PIECES, 'piece')}`)
    : pieces;
});

/** For a function of a text, a regular expression and perhaps one more value. */
function ofRegex(compute: (text: string, regex: RE2JS, other: Value, report: Report) => Value): Create {
  return (report) => {
    const regexOf = memoize(PREPARED, compileRegex);
    return (value, written, other) => {
      const text = textArgument(value, report);
      const source = textArgument(written, report);
      if (text === null || source === null) return null;
      const regex = regexOf(source);
      if (typeof regex === 'string') return report(`cannot use the regular expression (${regex})`);
      return compute(text, regex, other, report);
    };
  };
}

export const matches: Create = ofRegex((text, regex) => regex.test(text));

export const extract: Create = ofRegex((text, regex) => {
  const match = regex.matcher(text);
  return match.find() ? match.group(Math.min(1, regex.groupCount())) : null;
});

export const replace: Create = ofRegex((text, regex, other, report) => {
  // Every second piece is what followed a `$`.
  const pieces = textArgument(other, report)?.split(/\$([\d$])/);
  if (pieces === undefined) return null;
  const match = regex.matcher(text);
  const filled = (mark: string): string => {
    if (mark === '$') return mark;
    return Number(mark) <= regex.groupCount() ? (match.group(Number(mark)) ?? '') : `$${mark}`;
  };
  let result = '';
  let end = 0;
  while (match.find()) {
    // After an empty match the search goes on by one UTF-16 unit, which may be half a character.
    if (widthAt(text, match.start() - 1) === 2) continue;
    result += text.slice(end, match.start());
    end = match.end();
    for (let i = 0; i < pieces.length; i++) {
      result += i % 2 === 0 ? pieces[i] : filled(pieces[i]);
      if (result.length + text.length - end > Math.max(MAX_REPLACED_LENGTH, text.length))
        return report(`cannot make a text of more than ${counted(MAX_REPLACED_LENGTH, 'character')}`);
    }
  }
  return result + text.slice(end);
});

function isDeeperThan(parsed: unknown, levels: number): boolean {
  if (typeof parsed !== 'object' || parsed === null) return false;
  return levels === 0 || Object.values(parsed).some((member) => isDeeperThan(member, levels - 1));
}

/** A named value is computed at each use, so the last text is remembered. */
const readJson = memoize(1, (text: string): { value: Value } | { fault: string } => {
  const tooDeep = { fault: `cannot read JSON that is nested more than ${MAX_JSON_DEPTH} levels deep` };
  try {
    const parsed = parseJson(text);
    return isDeeperThan(parsed, MAX_JSON_DEPTH) ? tooDeep : { value: valueOfJson(parsed) };
  } catch (error) {
    return error instanceof RangeError ? tooDeep : { fault: 'cannot read the text as JSON' };
  }
});

export const json: Create = ofText((text, report) => {
  const read = readJson(text);
  return 'value' in read ? read.value : report(read.fault);
});
