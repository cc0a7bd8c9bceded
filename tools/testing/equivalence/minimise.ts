import type { Draft } from '../arbitraries/histories.js';
import type { History } from './drafts.js';
import type { Vocabulary } from './vocabulary.js';

/** Runs of events taken out, long ones first, with the later events staying where they were or moving up. */
function* shortenings(history: History): Generator<History> {
  for (let length = history.length; length >= 1; length >>= 1) {
    for (let start = 0; start + length <= history.length; start += length) {
      const [before, [next, ...rest]] = [history.slice(0, start), history.slice(start + length)];
      yield history.toSpliced(start, length);
      const lost = history.slice(start, start + length).reduce((sum, { pause }) => sum + pause, 0);
      if (next && lost > 0) yield [...before, { ...next, pause: next.pause + lost }, ...rest];
    }
  }
}

/** The event with less in it, or with rounder numbers. */
function* simplifications(event: Draft, { pauses, values }: Vocabulary): Generator<Draft> {
  const isRounder = (pause: number): boolean => pause % 1000 === 0 && (event.pause % 1000 !== 0 || pause < event.pause);
  for (const pause of [0, ...pauses].filter(isRounder)) yield { ...event, pause };
  if (typeof event.type !== 'string') for (const type of event.type) yield { ...event, type };
  for (const [field, value] of Object.entries(event.properties)) {
    if (value === undefined) continue;
    const choices = values.get(field) ?? [];
    for (const plainer of [undefined, ...choices.slice(0, Math.max(0, choices.indexOf(value)))]) {
      yield { ...event, properties: { ...event.properties, [field]: plainer } };
    }
  }
}

/** Takes the first step that is allowed, again and again, until none is. */
function descend<State>(
  start: State,
  stepsFrom: (state: State) => Iterable<State>,
  isAllowed: (state: State) => boolean,
): State {
  for (const step of stepsFrom(start)) if (isAllowed(step)) return descend(step, stepsFrom, isAllowed);
  return start;
}

/** A history that still has the quality, but would lose it with any event or property less. */
export function minimise(history: History, vocabulary: Vocabulary, hasQuality: (history: History) => boolean): History {
  let smallest = descend(history, shortenings, hasQuality);
  for (const [i, event] of smallest.entries()) {
    const simplest = descend(
      event,
      (from) => simplifications(from, vocabulary),
      (step) => hasQuality(smallest.with(i, step)),
    );
    if (simplest !== event) smallest = smallest.with(i, simplest);
  }
  return smallest === history ? history : minimise(smallest, vocabulary, hasQuality);
}
