// Which members of a JSON object are read, and the slots that capture them.
import { dottedKeysOf, fieldsFor, readPlainPath } from '../../runtime/access/plain.js';
import { parseJson } from '../../values/json.js';
import type { Path } from '../../values/name.js';
import { mayDescribe, type Roles, rolesOf } from '../fields.js';
import type { ReadOptions } from '../reader.js';
import type { CellSource } from '../templates/cells.js';
import { NO_NUMBERS, POINT } from '../templates/literals.js';
import type { PathPlan, RowPlan } from '../templates/rows.js';
import { splitsOf } from './nested.js';

/** By key. A key with null is read, but the input had not had it, so a record that has it is left to the library. */
export type WantedObject = Map<string, WantedMember | null>;

export class WantedMember {
  /** Whether its whole value is read. */
  isRead = false;
  /** For paths that go on: what they read of an object, and the slot for a value of any other kind. */
  below: { readonly object: WantedObject; readonly slot: number } | undefined;

  constructor(readonly slot: number) {}
}

export class Wanted {
  readonly root: WantedObject = new Map();
  readonly plan: Pick<RowPlan, 'idSlots' | 'typeSlots' | 'timeSlots' | 'typingKeys' | 'paths'>;
  private readonly planned: Set<string>;
  /** How many there are. */
  slots = 0;
  /** Those of the members that have something below. */
  readonly outerSlots: number[] = [];

  constructor(
    private readonly options: ReadOptions,
    /** The keys that the input has had. */
    keys: ReadonlySet<string>,
    private readonly isKnown: (key: string) => boolean,
  ) {
    const describing = [...keys].filter((key) => mayDescribe(key, options));
    // Which of two spellings counts depends on the record.
    const named = describing.filter((key) => describing.every((other) => other === key || !isAlike(key, other)));
    const slotsOf = (pick: (roles: Roles) => number): number[] => {
      const rest = [...named];
      const slots: number[] = [];
      for (let index = pick(rolesOf(rest, options)); index >= 0; index = pick(rolesOf(rest, options))) {
        slots.push(this.read(this.root, rest.splice(index, 1)[0]));
      }
      return slots;
    };
    this.plan = {
      idSlots: [...slotsOf(({ id }) => id), ...this.slotsBelow(options.idField)],
      typeSlots: [...slotsOf(({ type }) => type), ...this.slotsBelow(options.typeField)],
      timeSlots: [...slotsOf(({ times }) => times[0] ?? -1), ...this.slotsBelow(options.time)],
      typingKeys: [...keys]
        .filter((key) => this.isTyping(key))
        .map((key) => ({ key, slot: this.read(this.root, key) })),
      paths: options.needs.paths
        .map((path): PathPlan => ({ path, sources: this.sourcesOf(path, 0, this.root) }))
        .filter(({ sources }) => sources.length > 0),
    };
    this.planned = new Set([...named, ...this.plan.typingKeys.map(({ key }) => key)]);
    for (const key of describing) if (!named.includes(key)) this.planned.delete(key);
  }

  /** Whether the plan has taken account of all that a top-level key means for the event's id, type and time. */
  covers(key: string): boolean {
    return this.planned.has(key) || !(mayDescribe(key, this.options) || this.isTyping(key));
  }

  private isTyping(key: string): boolean {
    return (this.options.knowledge?.schema.domainsOfKey(key).length ?? 0) > 0;
  }

  /** Follows `NestedPath`, but for a top-level key that is the whole path. */
  private slotsBelow(path: string | undefined, object = this.root): number[] {
    return (path === undefined ? [] : splitsOf(path)).flatMap(({ key, rest }) => {
      if (rest === undefined && object === this.root) return [];
      if (!this.isKnown(key)) {
        object.set(key, null);
        return [];
      }
      return rest === undefined ? this.read(object, key) : this.slotsBelow(rest, this.below(object, key).object);
    });
  }

  private below(object: WantedObject, key: string): NonNullable<WantedMember['below']> {
    const member = this.member(object, key);
    if (member.below === undefined) this.outerSlots.push(member.slot);
    member.below ??= { object: new Map(), slot: this.slots++ };
    return member.below;
  }

  /** Follows `readPlainPath`. */
  private sourcesOf(path: Path, step: number, object: WantedObject): CellSource[] {
    const ways = [
      ...fieldsFor(path.steps[step], this.options.knowledge ?? null).map((key) => ({ key, next: step + 1 })),
      ...dottedKeysOf(path, step).map(({ step: { name }, next }) => ({ key: name.text, next })),
    ];
    return ways.flatMap(({ key, next }) => {
      if (!this.isKnown(key)) {
        object.set(key, null);
        return [];
      }
      if (next === path.steps.length) return this.sourceAt(this.read(object, key), path, next);
      const below = this.below(object, key);
      return [...this.sourcesOf(path, next, below.object), this.sourceAt(below.slot, path, next)];
    });
  }

  private sourceAt(slot: number, path: Path, next: number): CellSource {
    const isEnd = next === path.steps.length;
    return {
      slot,
      read: (token) => readPlainPath(parseJson(token), path, this.options.knowledge, next),
      isSettled: () => true,
      meaning: isEnd ? 'json' : undefined,
      decimalMark: () => (isEnd ? POINT : NO_NUMBERS),
      hasQuotedNumbers: false,
      isText: (isQuoted) => isEnd && isQuoted,
    };
  }

  private read(object: WantedObject, key: string): number {
    const member = this.member(object, key);
    member.isRead = true;
    return member.slot;
  }

  private member(object: WantedObject, key: string): WantedMember {
    const member = object.get(key) ?? new WantedMember(this.slots++);
    object.set(key, member);
    return member;
  }
}

function isAlike(left: string, right: string): boolean {
  return left.toLowerCase() === right.toLowerCase();
}
