// The compact notation for events: `Stopped@0s{car: 7} late=Locked@+5s{car: 7}`.
import { sizeOf } from '../../grammar/units.js';
import type { PlainEvent } from '../../index.js';
import { integerValue } from '../../values/number.js';
import { parseTime } from '../../values/time.js';
import { Scanner } from './scanner.js';

export const NAME = /[\p{L}_][\p{L}\p{N}_]*|`[^`\n]+`/uy;
export const END = /$/y;
const WORD = /[^\s,{}()[\]#]+/y;
const QUOTED = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/y;
const IRI = /<[^\s<>]*>/y;
const LITERALS = new Map<string, unknown>(Object.entries({ true: true, false: false, null: null }));
const MAX_NESTING = 50;
const USUAL_PAUSE = 1000;

export type HistoryEvent = PlainEvent & { readonly id: string; readonly time: number };

/** Throws a `CompileError` that points at the mistake. */
export function parseHistory(text: string): HistoryEvent[] {
  const scanner = new Scanner(text);
  const events: HistoryEvent[] = [];
  while (!scanner.sees(END)) events.push(readEvent(scanner, events));
  return events;
}

export function readEvent(scanner: Scanner, earlier: readonly HistoryEvent[]): HistoryEvent {
  const previous = earlier.at(-1)?.time;
  const readType = (): string =>
    scanner.take(IRI)?.slice(1, -1) ?? readName(scanner, 'an event, such as Stopped@5s{car: 7}');
  const first = readType();
  const [id, type] = scanner.take(/=/y) ? [first, readType()] : [`e${earlier.length + 1}`, first];
  const usual = previous === undefined ? 0 : previous + USUAL_PAUSE;
  const time = scanner.take(/@/y) ? readTime(scanner, previous) : usual;
  if (time < (previous ?? time)) scanner.fail('this is earlier than the event before it; list events in order of time');
  const properties = scanner.take(/\{/y) ? readFields(scanner) : {};
  if ('time' in properties || 'type' in properties)
    scanner.fail('the type and time stand before the braces: Type@5s{…}');
  return { ...properties, id: String(properties.id ?? id), type, time };
}

export function readName(scanner: Scanner, what: string): string {
  return scanner.need(NAME, what).replaceAll('`', '');
}

/** As `readName` reads it. */
export function nameText(name: string): string {
  return new Scanner(name).take(NAME) === name ? name : `\`${name}\``;
}

/** A duration counts from the epoch or, after a plus, from `previous`. */
export function readTime(scanner: Scanner, previous = 0): number {
  const base = scanner.take(/\+/y) ? previous : 0;
  const what = 'a time, such as 5s, +1min30s or 2027-03-01T08:00:00Z';
  const text = scanner.need(WORD, what);
  const duration = text === '0' ? 0 : durationOf(text);
  return duration === null ? (parseTime(text) ?? scanner.fail(`expected ${what}`)) : base + duration;
}

function durationOf(text: string): number | null {
  const parts = [...text.matchAll(/(\d+(?:\.\d+)?)([a-z]+)/giy)];
  const sizes = parts.map(([, numeral, unit]) => sizeOf(numeral, unit));
  const isWhole = parts.map(([part]) => part).join('') === text && sizes.every((size) => size?.unit === 'time');
  return isWhole ? sizes.reduce((sum, size) => sum + (size?.amount ?? 0), 0) : null;
}

/** Reads on from an opening brace. */
export function readFields(scanner: Scanner, depth = 0): Record<string, unknown> {
  const fields = new Map<string, unknown>();
  while (!scanner.take(/\}/y)) {
    const name = takeEnclosed(scanner) ?? readName(scanner, 'a property or }');
    if (fields.has(name)) scanner.fail(`${name} is given twice`);
    scanner.need(/[:=]/y, `a colon after ${name}`);
    fields.set(name, readValue(scanner, depth));
    if (!scanner.sees(/\}/y)) scanner.need(/,/y, 'a comma or }');
  }
  return Object.fromEntries(fields);
}

function takeEnclosed(scanner: Scanner): string | undefined {
  return (scanner.take(QUOTED) ?? scanner.take(IRI))?.slice(1, -1).replace(/\\(["'\\])/g, '$1');
}

function readValue(scanner: Scanner, depth: number): unknown {
  if (depth > MAX_NESTING) scanner.fail(`values nest more than ${MAX_NESTING} deep`);
  if (scanner.take(/\{/y)) return readFields(scanner, depth + 1);
  if (scanner.take(/\[/y)) {
    const items: unknown[] = [];
    for (; !scanner.take(/\]/y); scanner.take(/,/y)) items.push(readValue(scanner, depth + 1));
    return items;
  }
  const enclosed = takeEnclosed(scanner);
  if (enclosed !== undefined) return enclosed;
  const word = scanner.need(WORD, 'a value');
  if (/^-?(0|[1-9]\d*)$/.test(word)) return integerValue(BigInt(word));
  if (/^-?\d+(\.\d+|(\.\d+)?e[+-]\d+)$/.test(word)) return Number(word);
  return LITERALS.has(word) ? LITERALS.get(word) : (durationOf(word) ?? word);
}
