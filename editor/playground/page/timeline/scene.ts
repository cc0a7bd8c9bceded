// What the timeline shows beside its lanes: the clock, the rule's window and a detection or a miss.
import type { RulePlan } from '../../../../compiler/plan.js';
import { Fit } from '../../../../runtime/matching/fit.js';
import type { Explanation, Occasion } from '../../../../tools/why/index.js';
import type { Cursor } from '../state/cursor.js';
import { detectionAt, type History } from '../state/history.js';
import type { Stretch } from './scale.js';

export interface Scene {
  readonly history: History;
  readonly rule: RulePlan | undefined;
  readonly position: number;
  readonly now: number;
  readonly window: Stretch | undefined;
  readonly detection: number | undefined;
  /** The indexes of its events. */
  readonly matched: readonly number[];
  /** Those of the nearest miss. */
  readonly missed: readonly number[];
}

export function sceneOf(history: History, cursor: Cursor, why: Explanation | undefined): Scene {
  const miss = why?.hits.length === 0 ? why.misses[0] : undefined;
  const [rule, position, detection] = [cursor.rule.value, cursor.position.value, cursor.detection.value];
  const now = history.timeAt(position);
  const json = detection === undefined ? undefined : detectionAt(history.run.detections, detection);
  const matched = history.indexesOf(json?.events ?? [], position);
  const missed = history.indexesOf(miss?.events.map(({ id }) => id) ?? [], history.end);
  const closed = json?.window && { from: Date.parse(json.window.start), to: Date.parse(json.window.end) };
  const window =
    closed ??
    countedWindowOf(why?.hits[0] ?? miss) ??
    windowOf(rule, now, history.run.events.times[matched[0] ?? missed[0]]);
  return { history, rule, position, now, window, detection, matched, missed };
}

/** One that never fills is open to the right. */
function countedWindowOf(occasion: Occasion | undefined): Stretch | undefined {
  if (!occasion?.countedWindow) return undefined;
  const { first, last } = occasion.countedWindow;
  return { from: Date.parse(first), to: last === null ? Number.POSITIVE_INFINITY : Date.parse(last) };
}

/** A match or a miss has from its first event until that expires. Otherwise it is what still fits with the clock. */
function windowOf(rule: RulePlan | undefined, now: number, first: number | undefined): Stretch | undefined {
  if (rule?.window?.unit !== 'time') return undefined;
  const fit = new Fit(rule.window);
  return first === undefined ? { from: fit.earliest(now), to: now } : { from: first, to: fit.expiry(first) };
}
