// Events of the same types and origin are of one kind, for which dispatch is worked out once.
import type { Needs } from '../../compiler/analysis/needs.js';
import { CodeCache } from '../../compiler/emit/code.js';
import type { Action } from '../../compiler/plan.js';
import type { EventBatch, Schema } from '../../events/batch.js';
import type { EventTypes, PlainEvent } from '../../events/event.js';
import { type Row, Rows } from '../../events/row.js';
import type { SchemaTable, Shape } from '../../events/schemas.js';
import { type Path, termOf } from '../../values/name.js';
import { Access, type Origin } from '../access/access.js';
import type { Ends } from '../access/cells.js';
import { type PlainCopier, plainCopier } from '../access/copier.js';
import { typesOf } from '../access/plain.js';
import type { SeenTypes } from '../access/seen-types.js';
import type { KeyTyping } from '../knowledge/key-typing.js';
import type { KnowledgeSource } from '../knowledge/source.js';
import { MadeType } from './made.js';
import type { Route } from './route.js';
import type { Sieve } from './sieve.js';

/** Past this many kinds the table starts afresh, so that a stream of ever new types cannot fill the memory. */
const MAX_KINDS = 100_000;

export class Kind {
  readonly route: Route;
  readonly typing: KeyTyping | null;
  private ownHolding: Holding | null = null;

  constructor(
    readonly types: readonly string[],
    readonly access: Access,
    private readonly table: KindTable,
  ) {
    this.route = table.routeFor(access);
    this.typing = table.knowledge?.schema.typingOf(types) ?? null;
  }

  get paths(): readonly Path[] {
    return this.table.needs.pathsFor(this.access.classes);
  }

  get holding(): Holding {
    this.ownHolding ??= new Holding(this.types, this.table);
    return this.ownHolding;
  }
}

/** How the plain events of one kind are copied when they must wait. */
export class Holding {
  readonly copy: PlainCopier;
  /** By a path's id: its place among the cells, or -1. */
  readonly columns: Int32Array;
  /** The kind of the copies. */
  readonly kind: Kind;
  readonly shape: Shape;
  readonly width: number;
  /** The table that last numbered `shape`, and its number there. */
  schemas: SchemaTable | null = null;
  schema = 0;

  constructor(
    types: Kind['types'],
    readonly table: KindTable,
  ) {
    this.kind = table.source(types);
    const { paths } = this.kind;
    this.width = paths.length;
    this.copy = plainCopier(paths, table.knowledge, table.cache);
    this.columns = new Int32Array(table.needs.paths.length).fill(-1);
    for (const [column, { id }] of paths.entries()) this.columns[id] = column;
    this.shape = { file: '', types, isNode: false, isGraph: false };
  }
}

/** The kind of a schema's events, and the row that is moved over them. */
export interface RowKind {
  readonly kind: Kind;
  readonly row: Row;
  readonly sieve: Sieve | null;
}

/** It holds for one schema and one set of live rules. */
export class KindTable {
  /** Whether an event's properties can add to its classes. */
  readonly hasDomains: boolean;
  readonly cache = new CodeCache(true);
  private readonly byTyping = new WeakMap<KeyTyping, Kind>();
  /** Without domains, what `ofPlain` has given. An object finds a string in half the time that a `Map` takes. */
  plainByType: Record<string, Kind | undefined> = Object.create(null);
  private untyped: Kind | null = null;
  private readonly byName = new Map<string, Kind>();
  private readonly byTypes = new WeakMap<readonly string[], Kind>();
  private readonly rows: Rows;
  private readonly ends = new Map<string, Ends>();
  private readonly bySchemas = new WeakMap<readonly Schema[], RowKind[]>();
  private lastSchemas: readonly Schema[] = [];
  private lastRowKinds: RowKind[] = [];
  private readonly madeByAction = new Map<Action, { readonly kind: Kind; readonly type: MadeType }>();

  constructor(
    readonly needs: Needs,
    readonly knowledge: KnowledgeSource | null,
    private readonly seenTypes: SeenTypes,
    readonly routeFor: (access: Access) => Route,
  ) {
    this.rows = new Rows(needs.paths);
    this.hasDomains = knowledge !== null && !knowledge.schema.domains.isEmpty;
  }

  /** Null if what it has for a type is no name or list of names. */
  ofPlain(event: PlainEvent): Kind | null {
    const { type } = event;
    const kind = (typeof type === 'string' ? this.plainByType[type] : undefined) ?? this.newPlain(type);
    return this.hasDomains && kind !== null ? this.typedAs(kind, kind.typing?.withKeysOf(event)) : kind;
  }

  source(types: readonly string[]): Kind {
    let kind = this.byTypes.get(types);
    if (kind === undefined) {
      kind = this.named('source', types);
      this.byTypes.set(types, kind);
    }
    return kind;
  }

  ofRow(batch: EventBatch, index: number): RowKind {
    const { schemas } = batch;
    if (schemas !== this.lastSchemas) {
      this.lastSchemas = schemas;
      this.lastRowKinds = this.bySchemas.get(schemas) ?? [];
      this.bySchemas.set(schemas, this.lastRowKinds);
    }
    const number = batch.schemaOf[index];
    this.lastRowKinds[number] ??= this.newRowKind(this.rows.at(batch, index));
    return this.lastRowKinds[number];
  }

  private newRowKind(row: Row): RowKind {
    const kind = this.named('source', row.types, row.schema.paths);
    return { kind, row, sieve: kind.route.sieve };
  }

  made(action: Action): { readonly kind: Kind; readonly type: MadeType } {
    let made = this.madeByAction.get(action);
    if (made === undefined) {
      const type = new MadeType(action, this.knowledge);
      made = { kind: this.named('made', type.types), type };
      this.madeByAction.set(action, made);
    }
    return made;
  }

  /** The kind with the domains that an event's keys have added to its `typing`. */
  typedAs(kind: Kind, typing: KeyTyping | undefined): Kind {
    if (typing === undefined || typing.types === kind.types) return kind;
    let refined = this.byTyping.get(typing);
    if (refined === undefined) {
      refined = this.named(kind.access.origin, typing.types);
      this.byTyping.set(typing, refined);
    }
    return refined;
  }

  /** The same kind, for one from an earlier table. */
  again({ access, types }: Kind): Kind {
    return this.named(access.origin, types, access.columns);
  }

  private newPlain(type: unknown): Kind | null {
    if (type === undefined) {
      this.untyped ??= this.named('plain', []);
      return this.untyped;
    }
    const types = typesOf(type);
    if (types === null) return null;
    const kind = this.named('plain', types);
    if (typeof type === 'string') this.plainByType[type] = kind;
    return kind;
  }

  /** Makes dispatch and generated code for the types that the rules name, so that their first events need not wait. */
  prepare(): void {
    for (const name of this.needs.types) this.known('plain', [name.bare ?? termOf(name)]).route.prepare();
  }

  private named(origin: Origin, types: EventTypes, columns: Access['columns'] = null): Kind {
    const kind = this.known(origin, types, columns);
    this.seenTypes.add(kind.access);
    return kind;
  }

  private known(origin: Origin, types: EventTypes, columns: Access['columns'] = null): Kind {
    const name = JSON.stringify([origin, types, types.implied, columns]);
    let kind = this.byName.get(name);
    if (kind) return kind;
    if (this.byName.size >= MAX_KINDS) {
      this.byName.clear();
      this.plainByType = Object.create(null);
    }
    const classes = this.knowledge?.classesOf(types, []) ?? types;
    kind = new Kind(types, new Access(origin, types, classes, this.knowledge, columns, this.ends), this);
    this.byName.set(name, kind);
    return kind;
  }
}
