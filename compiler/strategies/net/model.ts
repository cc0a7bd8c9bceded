// A token's colour is its binding: an event for each of some slots. Ids are `p` or `t` and a number, and labels hold
// users' text as it is, unescaped.
import type { Term } from '../../analysis/keys.js';
import type { Edge } from '../../analysis/triggers.js';
import type { Check, Expr, Negation } from '../../plan.js';

/** What tokens are hashed by, beside their partition. */
export interface HashKey {
  /** Whether it has the key that all of a match's events share. */
  readonly isCommon: boolean;
  readonly terms: readonly Term[];
}

interface PlaceBase {
  readonly id: string;
  readonly label: string;
}

/** Holds a token only until the next transition has taken it. */
export interface PassingPlace extends PlaceBase {
  readonly kind: 'passing' | 'candidates' | 'detections';
}

/** Keeps its tokens for read or inhibitor arcs, until they expire or are reset. */
export interface Store extends PlaceBase {
  readonly kind: 'store';
  readonly key: HashKey;
  /** The key in words, partition included. Empty if all tokens lie together. */
  readonly keyLabel: string;
  /** The `NOT` whose events its tokens bind, if any. */
  readonly gap: number | null;
  /** A key's newest token displaces the older ones. */
  readonly keepsNewestOnly: boolean;
}

/** Keeps each token until the deadline that its event at `edge` has set. */
export interface WaitingPlace extends PlaceBase {
  readonly kind: 'waiting';
  readonly edge: Edge;
}

export type Place = PassingPlace | Store | WaitingPlace;

interface ArcBase {
  /** The id of the place at its other end. */
  readonly place: string;
  readonly label: string;
}

/**
 * - `take`: each token sets the transition off, and is removed.
 * - `put`: the only arc that leads from the transition to the place.
 * - `reset`: removes the tokens that bind an event which the transition has consumed.
 */
export interface PlainArc extends ArcBase {
  readonly kind: 'take' | 'put' | 'reset';
}

/** Which enabled bindings fire: all, or just the one that the mode would prefer to the rest. */
export type Preference = 'all' | 'oldest' | 'newest';

/** Binds a token and leaves it in its place. */
export interface ReadArc extends ArcBase {
  readonly kind: 'read';
  /** Where to look, read from the token that set the transition off. Null: each new token here sets it off. */
  readonly probe: HashKey | null;
  readonly prefers: Preference;
}

/** Disables a binding if the place has a token in the gap that passes the checks and shares no event with it. */
export interface InhibitorArc extends ArcBase, Pick<Negation, 'after' | 'before' | 'scope'> {
  readonly kind: 'inhibitor';
  readonly gap: number;
  readonly probe: HashKey;
  readonly checks: readonly Check[];
  /** The token counts only if it fits the window together with the binding. */
  readonly fits: boolean;
  /** What it disables once it would disable for ever, so the token on the read arc is removed. */
  readonly cutsOff: boolean;
}

export type Arc = PlainArc | ReadArc | InhibitorArc;

export interface Guard {
  /** How the token that is looked up lies to the new one: wholly before it, or anywhere with no event in common. */
  readonly order: 'before' | 'apart' | null;
  /** The binding fits the window. */
  readonly fits: boolean;
  readonly checks: readonly Check[];
  /** One of these slots is bound or, with `isBound` false, none is. */
  readonly branch: { readonly slots: readonly number[]; readonly isBound: boolean } | null;
  /** All that must hold, in words, one line each. */
  readonly lines: readonly string[];
}

interface TransitionBase {
  readonly id: string;
  readonly label: string;
  readonly guard: Guard;
  /** Exactly one is a `put`. */
  readonly arcs: readonly Arc[];
}

/** Makes a token of each event that meets its leaf. Dispatch runs the leaf's filter, which the guard only names. */
export interface Source extends TransitionBase {
  readonly kind: 'source';
  readonly leaf: number;
  readonly slot: number;
  /** The common key, read from the event. */
  readonly key: readonly Expr[];
}

/**
 * - `immediate`: fires as soon as a token sets it off.
 * - `deadline`: takes from a waiting place when the clock gets there.
 * - `selection`: stands for the selection that all strategies share. It runs what its guard names (collectors, and
 *   conditions that wait for the trigger), applies the mode, and consumes.
 */
export interface Step extends TransitionBase {
  readonly kind: 'immediate' | 'deadline' | 'selection';
}

export type Transition = Source | Step;

export interface Structure {
  readonly places: readonly Place[];
  /** Each stands after those that feed it. */
  readonly transitions: readonly Transition[];
}

export interface NetSize {
  readonly places: number;
  readonly transitions: number;
  readonly arcs: number;
}

export interface Net extends Structure {
  /** With a subnet for each operator, before places in series were fused. */
  readonly sizeBefore: NetSize;
  readonly size: NetSize;
}
