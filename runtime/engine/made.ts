import type { Action } from '../../compiler/plan.js';
import { isList } from '../../values/kinds.js';
import { type Path, termOf } from '../../values/name.js';
import { type Value, valueOfList } from '../../values/value.js';
import { type SourceEvent, Unfinished } from '../event.js';
import { indexesOfStep } from '../knowledge/keys.js';
import type { KnowledgeSource } from '../knowledge/source.js';
import { type Detection, madeEventId } from './detection.js';

/** The events that one `new` action makes. It holds for one version of the schema. */
export class MadeType {
  readonly types: readonly string[];
  readonly properties: readonly string[];
  private readonly indexesByPath: (readonly number[])[] = [];

  constructor(
    action: Action,
    private readonly knowledge: KnowledgeSource | null,
  ) {
    this.types = [termOf(action.target)];
    this.properties = action.values.map(({ property }) => termOf(property));
  }

  /** Which of the action's values the path's first step reads. */
  indexesFor(path: Path): readonly number[] {
    this.indexesByPath[path.id] ??= indexesOfStep(path.steps[0], this.properties, this.knowledge);
    return this.indexesByPath[path.id];
  }
}

/** Most made events are never shown, so their ids are not worked out until then. */
class MadeId {
  constructor(
    private readonly detection: Detection,
    private readonly action: number,
  ) {}

  toString(): string {
    return madeEventId(this.detection, this.action);
  }
}

export class Made implements SourceEvent {
  readonly isNode = false;
  readonly isGraph = true;
  readonly id: MadeId;
  readonly time: number;

  constructor(
    private readonly type: MadeType,
    private readonly values: readonly Value[],
    detection: Detection,
    action: number,
  ) {
    this.id = new MadeId(detection, action);
    this.time = detection.timeMs;
  }

  get types(): readonly string[] {
    return this.type.types;
  }

  /** Its values by property, nulls included. */
  asObject(): object {
    return Object.fromEntries(this.type.properties.map((property, index) => [property, this.values[index]]));
  }

  read(path: Path): Value | Unfinished {
    const indexes = this.type.indexesFor(path);
    const value =
      indexes.length === 1 ? this.values[indexes[0]] : valueOfList(indexes.flatMap((i) => this.values[i] ?? []));
    if (path.steps.length === 1 || value === null) return value;
    return new Unfinished(
      [],
      (isList(value) ? value : [value]).map((node) => ({ node, step: 1 })),
    );
  }
}
