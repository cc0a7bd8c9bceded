import { type EventTypes, withImplied } from '../event.js';
import type { Schema } from './schema.js';

/** They describe a JSON or CSV event, and are not its properties. */
const DESCRIBING_KEYS = ['id', 'type', 'time'];
const MAX_COMBINATIONS = 1000;

/** The types of a JSON, CSV or made event, extended key by key with the domains of the keys that it has. */
export class KeyTyping {
  private readonly classes: ReadonlySet<string>;
  private readonly byKey = new Map<string, KeyTyping>();

  constructor(
    private readonly schema: Schema,
    readonly types: EventTypes,
  ) {
    this.classes = new Set(schema.classesOf(types, []));
  }

  /** The same object for the same key, so that dispatch is worked out once. */
  with(key: string): KeyTyping {
    let typing = this.byKey.get(key);
    if (typing === undefined) {
      const added = DESCRIBING_KEYS.includes(key)
        ? []
        : this.schema.domainsOfKey(key).filter((type) => !this.classes.has(type));
      typing = added.length === 0 ? this : new KeyTyping(this.schema, withImplied(this.types, added));
      if (this.byKey.size === MAX_COMBINATIONS) this.byKey.clear();
      this.byKey.set(key, typing);
    }
    return typing;
  }

  /** Keys without a value do not count. */
  withKeysOf(object: object): KeyTyping {
    let typing: KeyTyping = this;
    for (const key in object) {
      const value = (object as Record<string, unknown>)[key];
      if (value !== null && value !== undefined) typing = typing.with(key);
    }
    return typing;
  }
}
