// The timeline's rows: one for each type of event, one for the windows, and one for each rule.
import type { History } from '../state/history.js';

export interface Lane {
  readonly kind: 'event' | 'window' | 'detection';
  readonly label: string;
  readonly colour: string;
  /** Of its events or detections, ascending. */
  readonly times: number[];
  /** Their indexes in the run. */
  readonly indexes: number[];
}

/** Mid-tones, which stand out on a light page and on a dark one. */
const TYPE_COLOURS = ['#3b82f6', '#e8833a', '#a466e0', '#14a3b8', '#e0559a', '#b8960c', '#7c8cf8', '#c2705a'];
export const DETECTION_COLOUR = '#1ea362';
export const MISS_COLOUR = '#e5484d';
export const WINDOW_COLOUR = '#5b8def';
const MOST_LANES = 12;

export function typeColour(type: number): string {
  return TYPE_COLOURS[Math.min(type, MOST_LANES - 1) % TYPE_COLOURS.length];
}

export function lanesOf({ run: { events, detections, rules } }: History, windowLabel: string): Lane[] {
  const ruleNames = rules.map(({ name }) => name);
  return [
    ...split('event', events.typeNames, events.types, events.times),
    { kind: 'window', label: windowLabel, colour: WINDOW_COLOUR, times: [], indexes: [] },
    ...split('detection', ruleNames, detections.rules, detections.times),
  ];
}

/** Of many names, the later ones share the last lane. */
function split(
  kind: Lane['kind'],
  names: readonly string[],
  nameIndexes: readonly number[],
  times: readonly number[],
): Lane[] {
  const last = MOST_LANES - 1;
  const labels = names.length > MOST_LANES ? [...names.slice(0, last), `${names.length - last} others`] : names;
  const lanes = labels.map(
    (label, lane): Lane => ({
      kind,
      label,
      colour: kind === 'event' ? typeColour(lane) : DETECTION_COLOUR,
      times: [],
      indexes: [],
    }),
  );
  for (const [index, name] of nameIndexes.entries()) {
    const lane = lanes[Math.min(name, last)];
    lane.times.push(times[index]);
    lane.indexes.push(index);
  }
  return lanes;
}
