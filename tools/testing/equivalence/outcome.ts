// What two rule sets must agree on.
import type { DetectionJson } from '../../../index.js';

export const COMPARISONS = ['actions', 'events', 'all'] as const;
export type Comparison = (typeof COMPARISONS)[number];

/** Equal for detections that count as the same. */
export function outcomeOf(detections: readonly DetectionJson[], comparison: Comparison): string {
  const texts = detections.map(({ rule, time, events, bindings, window, actions }) => {
    const compared = { actions: [], events: [events, window], all: [events, window, rule, bindings] }[comparison];
    return JSON.stringify([time, actions, compared], canonical);
  });
  return (comparison === 'all' ? texts : texts.sort()).join('\n');
}

/** The order of an action's values is free, and the id of a made event follows from its rule's name. */
function canonical(_key: string, value: unknown): unknown {
  if (typeof value === 'string') return value.startsWith('urn:cepra:event:') ? 'made' : value;
  // The order of additions is not defined.
  if (typeof value === 'number') return Number.isInteger(value) ? value : Number(value.toPrecision(12));
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1));
}
