import { type Roles, rolesOf } from '../fields.js';
import { detached } from '../text.js';
import { RowParser } from './row.js';

const DELIMITERS = [',', ';', '\t', '|'];

export interface Header {
  readonly text: string;
  readonly parser: RowParser;
  /** Without empty ones at the end. */
  readonly names: readonly string[];
  readonly roles: Roles;
}

/** Reads a line as a header, with the delimiter that gives it a time column or else the most columns. */
export function headerOf(line: string, timeName: string | undefined): Header {
  const readings = DELIMITERS.map((delimiter): Header => {
    const parser = new RowParser(delimiter);
    const cells = parser.parse(line);
    const all = typeof cells === 'string' ? [] : cells.map((cell) => detached(cell.trim()));
    const names = all.slice(0, all.findLastIndex((name) => name !== '') + 1);
    return { text: detached(line), parser, names, roles: rolesOf(names, timeName) };
  });
  return readings.reduce(betterHeader);
}

export function hasTime(header: Header): boolean {
  return header.roles.time >= 0;
}

export function betterHeader(first: Header, second: Header): Header {
  if (hasTime(first) !== hasTime(second)) return hasTime(first) ? first : second;
  return second.names.length > first.names.length ? second : first;
}
