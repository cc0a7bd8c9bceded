// Events as plain objects.
import { valueOfJson } from '../../values/json.js';
import { isList } from '../../values/kinds.js';
import type { Path, Step } from '../../values/name.js';
import { parseTime } from '../../values/time.js';
import { type Scalar, type Value, valueOfList } from '../../values/value.js';
import { type SourceEvent, Unfinished } from '../event.js';
import type { KnowledgeSource } from '../knowledge/source.js';
import type { EventId } from './entry.js';

/** The range of `Date`. */
const MAX_TIME = 8.64e15;

/** Epoch milliseconds, or NaN for what is no time. */
export function plainTime(time: unknown): number {
  if (typeof time === 'number') return Math.abs(time) <= MAX_TIME ? time : Number.NaN;
  if (typeof time === 'string') return parseTime(time) ?? Number.NaN;
  return time instanceof Date ? time.getTime() : Number.NaN;
}

/** Null for what is no name or list of names. */
export function typesOf(type: unknown): string[] | null {
  const types: unknown[] = [type ?? []].flat();
  return types.every((name) => typeof name === 'string') ? types : null;
}

/** A getter of the object's class counts; what every object inherits does not. */
export function fieldOf(object: object, field: string): unknown {
  return field in Object.prototype && !Object.hasOwn(object, field) ? undefined : Reflect.get(object, field);
}

/** The keys under which an object may have the property. */
function fieldsFor(step: Step, knowledge: KnowledgeSource | null): readonly string[] {
  const { name, inverse } = step;
  const implied = knowledge?.schema.keysFor(step) ?? [];
  if (inverse) return implied;
  const own = name.bare !== null ? [name.bare] : [name.iri ?? name.text, name.text];
  return implied.length > 0 ? [...own, ...implied] : own;
}

/** Follows nested objects and arrays. A value that is reached early is a node for the knowledge to go on from. */
export function readPlainPath(
  object: object,
  path: Path,
  knowledge: KnowledgeSource | null = null,
): Value | Unfinished {
  const found: Scalar[] = [];
  const open: { node: Scalar; step: number }[] = [];
  const follow = (from: unknown, step: number, isItem: boolean): void => {
    if (Array.isArray(from)) {
      if (!isItem) for (const item of from) follow(item, step, true);
      return;
    }
    const value = step > 0 ? valueOfJson(from) : null;
    if (value !== null && !isList(value)) {
      if (step === path.steps.length) found.push(value);
      else open.push({ node: value, step });
    } else if (typeof from === 'object' && from !== null && step < path.steps.length) {
      for (const field of fieldsFor(path.steps[step], knowledge)) follow(fieldOf(from, field), step + 1, false);
    }
  };
  follow(object, 0, false);
  return open.length > 0 ? new Unfinished(found, open) : valueOfList(found);
}

/** The field that is all there is to a path, if it can be read straight from any object. */
export function soleFieldOf({ steps }: Path, knowledge: KnowledgeSource | null): string | null {
  return steps.length === 1 ? soleFieldFor(steps[0], knowledge) : null;
}

export function soleFieldFor(step: Step, knowledge: KnowledgeSource | null): string | null {
  const fields = fieldsFor(step, knowledge);
  return fields.length === 1 && !(fields[0] in Object.prototype) ? fields[0] : null;
}

/** Copies what the rules read from objects of one kind, for events that must wait while the caller reuses theirs. */
export class Copier {
  private readonly places: number[] = [];
  private readonly readers: readonly ((object: object) => Value | Unfinished)[];

  constructor(paths: readonly Path[], knowledge: KnowledgeSource | null) {
    this.readers = paths.map((path, place) => {
      this.places[path.id] = place;
      const field = soleFieldOf(path, knowledge);
      if (field === null) return (object) => readPlainPath(object, path, knowledge);
      return (object) => valueOfJson((object as Record<string, unknown>)[field]);
    });
  }

  copy(object: object, id: EventId, types: readonly string[], time: number): SourceEvent {
    const values = this.readers.map((read) => read(object));
    return new CopiedEvent(id, types, time, false, false, this.places, values);
  }
}

export class CopiedEvent implements SourceEvent {
  constructor(
    readonly id: EventId,
    readonly types: readonly string[],
    readonly time: number,
    readonly isNode: boolean,
    readonly isGraph: boolean,
    /** By path id, an index into `values`. */
    private readonly places: readonly number[],
    private readonly values: readonly (Value | Unfinished)[],
  ) {}

  read(path: Path): Value | Unfinished {
    return this.values[this.places[path.id]] ?? null;
  }
}
