// A template describes records as constant text with holes. It knows no grammar: each format brings its own holes.
import type { Code, Unit } from '../../compiler/emit/code.js';
import type { Scanner } from './scanner.js';

/**
 * Gives the end of what stands at `at`, or -1. It takes only valid UTF-8, stops at a zero byte, and counts the line
 * breaks that it passes. It may refuse what the format allows, but never takes what the format's library would not.
 */
export type Hole = (scanner: Scanner, at: number) => number;

/** Gives the number of the case for some bytes, or -1. */
export type Selector = (scanner: Scanner, from: number, to: number) => number;

/** A string is constant text, in which each LF counts as a line. An array is a sequence. */
export type Template = string | Hole | readonly Template[] | Part;

export type Part =
  /** The record itself, without what parts it from others. It gives the record's line and its original text. */
  | { readonly kind: 'record'; readonly body: Template }
  /** Notes where its body stands. Within a repeat, a second match of the same slot fails. */
  | { readonly kind: 'capture'; readonly slot: number; readonly body: Template }
  /** The bytes of an earlier capture again. */
  | { readonly kind: 'same'; readonly slot: number }
  /** A hole with a short cut: it is known to take all printable ASCII up to `end`, if neither stop comes first. */
  | { readonly kind: 'plain'; readonly hole: Hole; readonly stops: readonly [number, number]; readonly end: number }
  /** The same for a hole that is known to take all printable ASCII within quotes, unless it has this escape. */
  | { readonly kind: 'quoted'; readonly hole: Hole; readonly escape: number }
  /** A hole that is known to take nothing before a printable byte. */
  | { readonly kind: 'spaces'; readonly hole: Hole }
  /** The first option that matches. A later failure does not come back to try the next. */
  | { readonly kind: 'choice'; readonly options: readonly Template[] }
  /** Once, and again for as long as the separator follows. */
  | { readonly kind: 'repeat'; readonly body: Template; readonly separator: Template }
  /** A key, then what stands `between`, and then the case that the key's bytes select. */
  | {
      readonly kind: 'switch';
      readonly key: Template;
      readonly select: Selector;
      readonly between: Template;
      readonly cases: readonly Template[];
    };

export const record = (...body: Template[]): Template => ({ kind: 'record', body });
export const capture = (slot: number, ...body: Template[]): Template => ({ kind: 'capture', slot, body });
export const choice = (...options: Template[]): Template => ({ kind: 'choice', options });
export const repeat = (body: Template, separator: Template): Template => ({ kind: 'repeat', body, separator });

/** Gets the records that match. */
export interface RecordSink {
  /** Called before each run of records. The library's reader may have read others since the last. */
  begin(): void;
  /** False leaves the record to the library, which must then find all as it would have without this call. */
  take(scanner: Scanner): boolean;
  /** For a sink that gathers records: the scanner is about to lose their bytes, or the library to go on. */
  end?(): void;
}

/** A sink whose `take` is compiled into the matcher. Its code sees `scanner`, `bytes`, `view` and `captures`. */
export interface InlineSink extends Pick<RecordSink, 'begin' | 'end'> {
  /** How many slots the template has. */
  readonly slots: number;
  /** Code that may take a slot's token in place of its template: it then moves `at` past that, and runs `succeed`. */
  shortCut(slot: number, unit: Unit, succeed: Code): Code | undefined;
  /** `fail` leaves the record to the library. */
  emit(unit: Unit, fail: Code): SinkCode;
}

export interface SinkCode {
  /** Runs once, before the records. */
  readonly before: Code;
  readonly take: Code;
}
