// What a detection strategy implements. Deadlines, gaps, selection and consumption are done for it.
import type { CommonKey } from '../../compiler/analysis/keys.js';
import type { Edge } from '../../compiler/analysis/triggers.js';
import type { Lull } from '../../compiler/emit/intake.js';
import type { Gap, PatternPlan } from '../../compiler/plan.js';
import type { Entry, Roles } from '../state/entry.js';
import type { Held, PartialMatch, RuleContext, Step } from '../state/runner.js';
import type { EventBuffer, IsExpired } from './buffer.js';
import type { Fit } from './fit.js';
import type { GapWatch } from './gaps.js';
import type { Seekers } from './seeking/seeker.js';
import type { Selection } from './selection.js';

export interface DetectorContext {
  readonly rule: RuleContext<PatternPlan>;
  readonly key: CommonKey;
  readonly fit: Fit;
  readonly selection: Selection;
  readonly seekers: Seekers;
  /** By gap; null for those that the detector sees to itself. */
  readonly watches: readonly (GapWatch | null)[];
  /** Says that the state has grown by this much, beyond the one that each event counts for. It brings `sweep` nearer. */
  grow(amount: number): void;
}

/** Tells what no trigger to come can use: by a slot's event, and by a gap's, which may be needed for longer. */
export interface Expiry {
  readonly ofSlot: IsExpired;
  ofGap(gap: Gap): IsExpired;
  /** Under `FOR`: the first event whose matches are still to be searched for. */
  readonly oldestAnchor: Entry | undefined;
}

export interface DetectorSteps {
  readonly adding: readonly Step[];
  readonly searching: readonly Step[];
  /** The search does not need the event to have been added, and may need the one that it replaces. */
  readonly addsLast?: boolean;
}

export interface Detector {
  /** Takes each event once, before any search for it. It fires nothing, so saved events can be replayed through it. */
  add(entry: Entry): void;
  /** The saved events of all rules have been added. */
  restored?(): void;
  /**
   * Offers the selection the matches that have this event at this edge: at least those that the mode demands
   * (`policyOf`). For a deadline, later events have been added by then.
   */
  search(anchor: Entry, edge: Edge): void;
  /** What `add`, and `search` from the last event, do for these roles. A detector may offer it to be called faster. */
  stepsFor?(roles: Roles): DetectorSteps;
  /** A store that is all there is to an event of this leaf while none of its events is in the window. */
  lullFor?(leaf: number): Omit<Lull, 'after'> | null;
  /** Drops what has expired, been consumed or otherwise cannot matter. Called each time the state has doubled. */
  sweep(expiry: Expiry): void;
  held(): Held;
  /** Names each event that it holds, with each leaf that it holds it for. */
  retained(keep: (entry: Entry, leaf: number) => void): void;
  /** If these hold all its events and are sound to save without a sweep, a snapshot takes them as they are. */
  leafStores?(): readonly { readonly leaf: number; readonly buffer: EventBuffer }[];
  /** Its partial matches up to a cap, each with the id of the node that holds it. For display, off the hot path. */
  inspect(): readonly PartialMatch[];
}

export interface DetectorKind {
  /** The gaps that it sees to itself, which the selection then neither stores events for nor checks. */
  ownGaps?(plan: PatternPlan, key: CommonKey): readonly number[];
  create(context: DetectorContext): Detector;
}
