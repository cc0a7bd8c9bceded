import type { LookupPlan, ProgramPlan } from '../../compiler/plan.js';
import type { EventTypes } from '../../events/event.js';
import type { Path } from '../../values/name.js';
import type { Scalar, Value } from '../../values/value.js';
import type { Schema } from './schema.js';

/** What the engine asks of the domain knowledge. The `…For` methods are called once, and their results per event. */
export interface KnowledgeSource {
  /** Grows with every change. */
  readonly version: number;
  /** Grows whenever the schema changes, so that tables made from it are made again. */
  readonly schemaVersion: number;
  /** For reasoning about an event's own data. */
  readonly schema: Schema;
  /** The types with their superclasses and equivalents, and the domains of these properties. */
  classesOf(types: EventTypes, properties: readonly string[]): readonly string[];
  /** Follows the path from a node, starting with the given step. */
  followerFor(path: Path): (node: Scalar, step: number) => Value;
  /** No argument is null. */
  queryFor(lookup: LookupPlan, prefixes: ProgramPlan['prefixes']): (...args: readonly Scalar[]) => Value;
}
