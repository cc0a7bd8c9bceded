import type { Action, RulePlan } from '../../compiler/plan.js';
import { type JsonValue, jsonOf } from '../../values/json.js';
import type { Key } from '../../values/key.js';
import type { Name } from '../../values/name.js';
import { isoText } from '../../values/time.js';
import type { Value } from '../../values/value.js';
import { detectionId } from './detection-id.js';
import { type Entry, idText } from './entry.js';
import { type Bindings, eventsOfLeaf, eventsOfLeaves } from './scope.js';

export type ActionValues = Record<string, Exclude<JsonValue, null>>;

export type ActionJson =
  | { readonly new: string; readonly call?: undefined; readonly values: ActionValues }
  | { readonly call: string; readonly new?: undefined; readonly values: ActionValues };

export interface DetectionJson {
  readonly id: string;
  readonly rule: string;
  /** ISO text in UTC. */
  readonly time: string;
  /** The ids of the match's events, in stream order. Aggregate rules and silences have none. */
  readonly events?: readonly string[];
  readonly bindings?: Readonly<Record<string, readonly string[]>>;
  /** For a stepped time window of an aggregate rule or a silence. The end is exclusive. */
  readonly window?: { readonly start: string; readonly end: string };
  readonly actions: readonly ActionJson[];
}

/** An event that an action made, with its values as the rules see them. */
export interface MadeEvent {
  readonly id: string;
  readonly type: Name;
  readonly values: readonly { readonly property: Name; readonly value: Value }[];
}

/** What a rule found. Ids, bindings and text are built when they are read. */
export class Detection implements DetectionJson {
  readonly rule: string;
  /** The time in epoch milliseconds. */
  readonly timeMs: number;
  readonly #plan: RulePlan;
  readonly #match: Bindings | null;
  readonly #values: readonly (readonly Value[])[];
  readonly #windowEnd: number | null;
  readonly #key: Key;
  readonly #last: Entry | null;
  readonly #repeat: number;
  #id: string | null = null;

  /** @internal */
  constructor(
    plan: RulePlan,
    timeMs: number,
    match: Bindings | null,
    values: readonly (readonly Value[])[],
    windowEnd: number | null,
    key: Key,
    last: Entry | null,
    repeat: number,
  ) {
    this.rule = plan.name;
    this.timeMs = timeMs;
    this.#plan = plan;
    this.#match = match;
    this.#values = values;
    this.#windowEnd = windowEnd;
    this.#key = key;
    this.#last = last;
    this.#repeat = repeat;
  }

  get id(): string {
    this.#id ??= detectionId(this.rule, this.timeMs, this.#key, this.#last, this.#repeat);
    return this.#id;
  }

  get time(): string {
    return isoText(this.timeMs);
  }

  get events(): string[] | undefined {
    return this.#idsOf(this.#plan.leaves.map((_, leaf) => leaf));
  }

  get bindings(): Record<string, string[]> | undefined {
    const match = this.#match;
    if (!match) return undefined;
    const leavesByAlias = new Map<string, number[]>();
    for (const [leaf, { alias }] of this.#plan.leaves.entries()) {
      if (alias === null || !eventsOfLeaf(this.#plan, match, leaf)) continue;
      leavesByAlias.set(alias, [...(leavesByAlias.get(alias) ?? []), leaf]);
    }
    return Object.fromEntries(Array.from(leavesByAlias, ([alias, leaves]) => [alias, this.#idsOf(leaves) ?? []]));
  }

  get window(): DetectionJson['window'] {
    const end = this.#windowEnd;
    return end === null ? undefined : { start: isoText(end - (this.#plan.window?.size ?? 0)), end: isoText(end) };
  }

  get actions(): ActionJson[] {
    return this.#plan.actions.map((action, index) => {
      const values = actionValues(action, this.#values[index]);
      return action.kind === 'new' ? { new: action.target.text, values } : { call: action.target.text, values };
    });
  }

  /** The events that its `new` actions made. */
  get made(): MadeEvent[] {
    return this.#plan.actions.flatMap((action, index) => {
      if (action.kind !== 'new') return [];
      return [
        { id: madeEventId(this, index), type: action.target, values: presentValues(action, this.#values[index]) },
      ];
    });
  }

  toJSON(): DetectionJson {
    const { id, rule, time, actions } = this;
    if (this.#match) return { id, rule, time, events: this.events, bindings: this.bindings, actions };
    return this.#windowEnd === null ? { id, rule, time, actions } : { id, rule, time, window: this.window, actions };
  }

  [Symbol.for('nodejs.util.inspect.custom')](): DetectionJson {
    return this.toJSON();
  }

  #idsOf(leaves: readonly number[]): string[] | undefined {
    return this.#match ? eventsOfLeaves(this.#plan, this.#match, leaves).map((entry) => idText(entry.id)) : undefined;
  }
}

/** An IRI, so that the event has the same id when it is written as RDF. */
export function madeEventId(detection: Detection, action: number): string {
  return `urn:cepra:event:${detection.id}.${action + 1}`;
}

function presentValues(action: Action, values: readonly Value[]): MadeEvent['values'] {
  return action.values.map(({ property }, i) => ({ property, value: values[i] })).filter(({ value }) => value !== null);
}

export function actionValues(action: Action, values: readonly Value[]): ActionValues {
  const entries = presentValues(action, values).map(({ property, value }) => [property.text, jsonOf(value)]);
  return Object.fromEntries(entries);
}
