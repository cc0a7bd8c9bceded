// What the engine and a running rule ask of each other.
import type { Lull } from '../../compiler/emit/intake.js';
import type { RuleEmitter } from '../../compiler/emit/rule-emitter.js';
import type { Check, Expr, RulePlan } from '../../compiler/plan.js';
import type { Key } from '../../values/key.js';
import type { Value } from '../../values/value.js';
import type { Bound, Entry, Roles } from './entry.js';
import type { Ordinals } from './keyed.js';
import type { Pauses } from './once.js';

/** What checks and actions read. Functions do not keep it, so one object serves many calls. */
export interface Scope {
  readonly slots: Bound;
  /** By gap: what a collector in use has collected, in order; else null. */
  readonly collected: (readonly Entry[] | null)[];
  /** By leaf, in order: its events in a run's match or, under `cumulative`, in all candidates. They replace `collected`. */
  merged: readonly (readonly Entry[])[] | null;
  /** In an aggregate rule: the value of each of the plan's aggregates, and then `RANK()`. In a run: of the running ones. Others are computed on demand. */
  readonly aggregates: Value[];
}

/** Generates functions for one rule's expressions. Ask once and keep the function. */
export interface RuleCode {
  readonly emitter: RuleEmitter;
  newScope(): Scope;
  /** True if each check holds or has an unbound slot or an unused collector. */
  test(checks: readonly Check[]): (scope: Scope) => boolean;
  /** For an expression about one event, as `self` or as any one slot. */
  valueOf(expr: Expr): (entry: Entry) => Value;
  /** The entry's partition joined with these expressions about it; null if one is null or a list. */
  keyOf(terms: readonly Expr[]): (entry: Entry) => Key | null;
  /** Reports, once for each place, that values of these kinds gave null there. */
  mismatch(expr: { readonly span: Expr['span'] }): (what: string) => null;
}

/** Numbers that explain a rule's run. Runners add to those that concern them. */
export interface RuleCounts {
  detections: number;
  droppedByOnce: number;
  /** Triggers with more matches for `ONCE` to drop than were worth listing. `droppedByOnce` then has only some. */
  uncountedByOnce: number;
  withoutPartition: number;
  withoutGroup: number;
  /** By gap: candidates that a `NOT` forbade, or for which a collector had too few events. */
  readonly vetoes: number[];
}

export interface RuleContext<Plan extends RulePlan = RulePlan> {
  readonly plan: Plan;
  readonly code: RuleCode;
  readonly counts: RuleCounts;
  /** Null without `ONCE`, or where the matches that it drops are to be listed all the same. */
  readonly pauses: Pauses | null;
  /** Null unless the window counts events. */
  readonly ordinals: Ordinals | null;
  /** No event before `now` will reach the rule. During `wake(d)` it is `d`, or `d - 1` in phase 0. */
  readonly clock: { readonly now: number };
  /** Asks for `wake(instant)`. A rule has one alarm: call this only when none is set. `wake` finds it cleared. */
  setAlarm(instant: number): void;
  /**
   * Makes a detection, subject to `ONCE`, and runs its actions. `key` is its partition's or its group's;
   * it keeps ids independent of other keys. `windowEnd` is given for a stepped time window. A pattern rule's detection
   * keeps the scope, which must not change afterwards.
   */
  fire(scope: Scope, time: number, key: Key, windowEnd: number | null): void;
  /** Counts work for the current event or alarm, and throws past the limit on candidates. */
  spend(candidates: number): void;
  spent(): number;
  /** Abandons the search, by an exception from `spend`, once it has spent the allowance. Tells whether it finished. */
  within(allowance: number, search: () => void): boolean;
  /** Starts that count afresh, for another trigger. */
  resetBudget(): void;
  /** How much a state of this size may grow before it is worth sweeping again. */
  roomAfter(size: number): number;
  /** Call when the state has grown, with its size. Past the limit it calls `Runner.collect` and then throws. */
  hold(size: number): void;
  /**
   * State that several rules read. Those with the same signature, window aside, get the same object, provided that
   * their entries for `leaf` are alike. Only the first live one is then given events for that leaf, unless `alsoWanted`.
   * With no signature the state is the rule's own. `node` is what the drawing calls it, by default its leaf.
   */
  share<State>(
    leaf: number,
    signature: string | null,
    alsoWanted: boolean,
    create: () => State,
    node?: string | null,
  ): Shared<State>;
}

export interface Shared<State> {
  /** The same for all that share the state. */
  readonly id: number;
  readonly state: State;
  /** Whether this rule is the one that adds events to it. This changes when another rule stops. */
  readonly feeds: boolean;
  /** Known once all rules have started. */
  readonly hasOtherUsers: boolean;
}

export interface Held {
  readonly events: number;
  /** Runs, tokens, groups or panes. */
  readonly partialMatches: number;
}

/** Events that wait together in a leaf, a state or a place. */
export interface PartialMatch {
  /** As the structure's drawing calls it: `leaf0`, `q1`, `p2`. */
  readonly node: string;
  readonly events: readonly Entry[];
}

/** Plain objects, lists, numbers (infinite ones too), keys, values and entries. Any iterable comes back as an array. */
export type SavedData = Value | Entry | Iterable<SavedData> | { readonly [name: string]: SavedData };

/** Stands in a list that is slow to begin, so that whoever writes a snapshot in pieces gets a turn. */
export const END_PIECE = Symbol('end of piece');

/** A list that is worked out only as a snapshot is written. */
export type Later<Item> = Iterable<Item | typeof END_PIECE>;

/** A rule's state, in a form that does not depend on the strategy. */
export interface SavedRunner {
  /** The events that can still matter, in order (in a run: within each partition). Replayed without firing, they rebuild a detector. Read them once. */
  readonly entries: Iterable<Entry>;
  readonly data: SavedData;
}

/** A `SavedRunner` that is read while the rule goes on, so nothing in it may change afterwards. */
export interface CapturedRunner {
  readonly entries: Later<Entry>;
  readonly data: SavedData;
}

/** The events of each store that one snapshot has copied so far. Rules that share a store share the copy. */
export type Copies = Map<object, readonly Entry[]>;

export type Step = (entry: Entry) => void;

export interface Runner {
  /** At one instant, aggregate windows close (0) before deadlines and silences fire (1). */
  readonly phase: 0 | 1;
  /**
   * Takes an event that has a partition and meets at least one leaf. An aggregate rule with a counted window also gets
   * those that its filter refused, with no roles.
   */
  accept(entry: Entry): void;
  /** What `accept` does for an entry with these roles, for generated code to call without asking each time. */
  stepsFor?(roles: Roles): readonly Step[];
  lullFor?(leaf: number): Lull | null;
  wake(instant: number): void;
  /** The stream starts, as far as this rule is concerned. */
  begin(time: number): void;
  /** Drops all that cannot matter any more. */
  collect(): void;
  held(): Held;
  /** What it holds, up to a cap, for display. */
  inspect?(): readonly PartialMatch[];
  /** Deadlines, silences or groups in open windows that a later clock would still handle. */
  waiting(): number;
  /** Detection waits for this, so it should only copy references, and leave the rest to lazy lists. */
  save(copies: Copies): CapturedRunner;
  /** Called on a new runner in place of `begin`, with the clock already set. It sets its own alarm, and owns the data. */
  restore(saved: SavedRunner): void;
  /** Called once all rules have been restored. */
  restored?(): void;
}
