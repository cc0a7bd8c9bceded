import { matchesTerm, type Step } from '../../values/name.js';
import type { KnowledgeSource } from './source.js';

/** Which of a table's columns, or of a made event's properties, a step reads. */
export function indexesOfStep(step: Step, keys: readonly string[], knowledge?: KnowledgeSource | null): number[] {
  const implied = knowledge?.schema.keysFor(step) ?? [];
  return keys.flatMap((key, index) =>
    (!step.inverse && matchesTerm(step.name, key)) || implied.includes(key) ? index : [],
  );
}
