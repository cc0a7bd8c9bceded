import type { Action } from '../../compiler/plan.js';
import type { SourceEvent, Unfinished } from '../../events/event.js';
import { isLiterals, isWholeEvent } from '../../values/evidence.js';
import { isObject } from '../../values/kinds.js';
import { type Path, type Step, termOf } from '../../values/name.js';
import type { Value } from '../../values/value.js';
import { FlatPath } from '../access/flat-path.js';
import type { KeyTyping } from '../knowledge/key-typing.js';
import { indexesOfStep } from '../knowledge/keys.js';
import type { KnowledgeSource } from '../knowledge/source.js';
import { type Detection, madeEventId } from '../rules/detection.js';

/** The events that one `new` action makes. It holds for one version of the schema. */
export class MadeType {
  readonly types: readonly string[];
  readonly properties: readonly string[];
  /** By a path's id. */
  private readonly paths: FlatPath[] = [];

  constructor(
    action: Action,
    private readonly knowledge: KnowledgeSource | null,
  ) {
    this.types = [termOf(action.target)];
    this.properties = action.values.map(({ property }) => termOf(property));
  }

  read(values: readonly Value[], path: Path): Value | Unfinished {
    if (isWholeEvent(path)) {
      return new Map(this.properties.flatMap((name, index) => (values[index] === null ? [] : [[name, values[index]]])));
    }
    if (isLiterals(path)) return this.literalsAt(values.slice(this.properties.length), path.steps.slice(1));
    this.paths[path.id] ??= new FlatPath(path, this.properties, this.knowledge);
    return this.paths[path.id].read(values);
  }

  /** `literals` has those of each property. A path into a copied object gets all of them, and the writer picks by value. */
  private literalsAt(literals: readonly Value[], steps: Path['steps']): Value {
    const { properties, knowledge } = this;
    const below = (own: Value, { name }: Step): Value => (isObject(own) ? (own.get(name.text) ?? null) : own);
    if (!isWholeEvent({ steps }))
      return indexesOfStep(steps[0], properties, knowledge).map((at) =>
        steps.slice(1).reduce(below, literals[at] ?? null),
      );
    return new Map(properties.map((property, index) => [property, literals[index] ?? null]));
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

  /** Adds the domains of the properties that have values. */
  typedFrom(own: KeyTyping): KeyTyping {
    const { properties } = this.type;
    let typing = own;
    for (let i = 0; i < properties.length; i++) if (this.values[i] !== null) typing = typing.with(properties[i]);
    return typing;
  }

  read(path: Path): Value | Unfinished {
    return this.type.read(this.values, path);
  }
}
