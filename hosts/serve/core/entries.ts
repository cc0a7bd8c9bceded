// The stored format: the journal's entries and a snapshot's content. Later releases must read all of it.
import type { DeclaredOptions } from '../../../formats/declarations.js';
import type { ReadingOptions, RulesInUse } from '../../../formats/open.js';
import type { Mode, Report } from '../../../index.js';
import type { SavedClock } from '../../../stream/saved-clock.js';
import { MAX_MS } from '../../../values/time.js';

/** Stands for minus infinity, which JSON lacks. */
export const BEFORE_ALL = -MAX_MS - 1;

/** The rules, with the options that bear on what they detect. */
export interface Setup {
  readonly source: string;
  readonly mode?: Mode;
  readonly withEvents?: true;
  readonly params?: Readonly<Record<string, string>>;
  readonly reading: ReadingOptions;
  /** The texts of JSON-LD contexts, by file name. */
  readonly contexts: Readonly<Record<string, string>>;
  /** The names of the plugins' functions. */
  readonly functions: readonly string[];
}

/** What decides which events a text has. A message keeps the one under which it was acknowledged. */
export interface ReaderSetup extends Pick<Setup, 'reading' | 'contexts'>, Pick<RulesInUse, 'prefixes'> {}

/** Where a message stands in a source that has positions. Events without an id get theirs from this. */
export interface MessageOrigin {
  readonly name: string;
  /** The number of its first line, for the formats of lines. */
  readonly line?: number;
  readonly defaultType: string;
}

/** The text of one request, WebSocket message or MQTT message, with all that it takes to read it the same way again. */
export interface Message<Body = Buffer> {
  /** Version 1 lacks it. */
  readonly version?: 2;
  /** From 1. Events without an id get theirs from it. */
  readonly number: number;
  readonly format: string;
  /** For rows that have none. */
  readonly type?: string;
  /** The options of the `INPUT` that matched when it came. */
  readonly declared?: DeclaredOptions;
  readonly origin?: MessageOrigin;
  /** UTF-8, with no byte-order mark. */
  readonly body: Body;
  /** The machine's time when it came, and the stream's if it has one: an event far ahead of both is rejected. */
  readonly at: number;
  readonly latest: number | null;
  /** Set if there was no room to hold events for the machine's clock: later ones are rejected. */
  readonly notAfter?: number;
}

/** A move of the clock. It holds the outcome, so that a replay depends on no machine's clock and no option. */
export interface Step {
  /** Events up to this time go to the rules. */
  readonly until: number;
  /** All that is due up to this time is handled, and earlier events are late from now on. */
  readonly watermark: number;
  /** It leaves out the sources that have not changed. */
  readonly clock: SavedClock;
}

export interface KnowledgeChange {
  readonly change: 'replace' | 'add' | 'delete';
  /** Triples, as `triples.ts` writes them. */
  readonly text: string;
}

/** `file` is a digest of the files' content, if the change came from them. */
export type Change =
  | { readonly kind: 'rules'; readonly setup: Setup; readonly file?: string }
  | ({ readonly kind: 'knowledge'; readonly file?: string } & KnowledgeChange)
  /** `text` is CSV or JSON with all its rows. */
  | { readonly kind: 'table'; readonly name: string; readonly text: string; readonly file?: string }
  | { readonly kind: 'shed'; readonly rules: readonly string[] };

export type FileKind = 'rules' | 'knowledge' | `table ${string}`;

/** A rule's name, and why it has stopped. */
export type Failure = readonly [rule: string, message: string];

export type Entry = (
  | ({ readonly kind: 'events'; readonly step: Step } & Message)
  | { readonly kind: 'clock'; readonly step: Step }
  | Change
) & { readonly failures?: readonly Failure[] };

export type RuleCounts = Pick<
  Report['rules'][number],
  'events' | 'withoutPartition' | 'withoutGroup' | 'droppedByOnce'
>;

export interface SavedRules {
  readonly setup: Setup;
  readonly hasKnowledge: boolean;
  readonly tables?: readonly string[];
  readonly shed: readonly string[];
  readonly failures: readonly Failure[];
  readonly lastCounts: readonly (readonly [rule: string, counts: RuleCounts])[];
}

/** Text or bytes, which may have to be fetched. It is read back as bytes. */
export type Piece = string | Buffer | Promise<Buffer>;

/**
 * The first piece of a snapshot. Then come two for each waiting message (its events, and its text), one with the
 * knowledge, one for each table, and the engine's.
 */
export interface SavedState {
  readonly rules: SavedRules;
  readonly files: Readonly<Partial<Record<FileKind, string>>>;
  readonly messages: number;
  readonly watermark: number;
  readonly waiting: { readonly messages: number; readonly setups: readonly ReaderSetup[] };
  readonly clock: SavedClock;
}
