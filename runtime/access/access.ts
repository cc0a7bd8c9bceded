// How paths are read from the events of one kind: their own data first, then the knowledge.

import { hasType } from '../../compiler/analysis/needs.js';
import type { CellReader, EventAccess } from '../../compiler/emit/arrival.js';
import { pathName, type Timing } from '../../compiler/emit/layout.js';
import type { TypeSet } from '../../compiler/plan.js';
import { type SourceEvent, Unfinished } from '../../events/event.js';
import { isLinks, isLiterals, isWholeEvent } from '../../values/evidence.js';
import { keyOf } from '../../values/key.js';
import type { Path } from '../../values/name.js';
import { Iri, Time, type Value, valueOfList } from '../../values/value.js';
import { continuationOf } from '../knowledge/continuation.js';
import type { KnowledgeSource } from '../knowledge/source.js';
import { type EventId, idText } from '../state/entry.js';
import { Cells, Ends } from './cells.js';
import { dottedKeysOf, readPlainPath, soleFieldFor, soleFieldOf } from './plain.js';
import { joinedLiterals, wholeEventOf } from './whole-event.js';

/** Plain objects as `push` takes them, readers' events, or made events. */
export type Origin = 'plain' | 'source' | 'made';

type Describer = (id: EventId, time: number, isNode: boolean) => Value;
type Reader = (data: never, id: EventId, time: number) => Value | Unfinished;

const NO_KNOWLEDGE = { version: 0 };

/** Takes a path to its end through the knowledge, if there is any. */
export function finisherFor(path: Path, knowledge: KnowledgeSource | null): (column: Value | Unfinished) => Value {
  const follow = knowledge?.followerFor(path);
  return (column) => {
    if (!(column instanceof Unfinished)) return column;
    const { found, open } = column;
    if (!follow) return valueOfList(found);
    if (found.length === 0 && open.length === 1) return follow(open[0].node, open[0].step);
    const values = [...found, ...open.flatMap(({ node, step }) => follow(node, step) ?? [])];
    return valueOfList([...new Map(values.map((value) => [keyOf(value) ?? value, value])).values()]);
  };
}

/** The name that is all there is to a path. An event by itself stands for its id. */
function bareNameOf({ steps }: Path): string | null {
  if (steps.length === 0) return 'id';
  return steps.length === 1 && !steps[0].inverse ? steps[0].name.bare : null;
}

export class Access implements EventAccess {
  constructor(
    readonly origin: Origin,
    private readonly types: readonly string[],
    readonly classes: readonly string[],
    private readonly knowledge: KnowledgeSource | null,
    /** For rows of a batch: their schema's `paths`. */
    readonly columns: readonly string[] | null = null,
    /** By a path's name. Kinds may share it. */
    private readonly ends = new Map<string, Ends>(),
  ) {}

  get isRow(): boolean {
    return this.columns !== null;
  }

  get isFixed(): boolean {
    return this.isRow && this.knowledge === null;
  }

  is(types: TypeSet): boolean {
    return hasType(types, this.classes, this.origin === 'made');
  }

  reader(path: Path, timing: Timing): string | CellReader | Reader {
    if (isWholeEvent(path)) return this.wholeReader(path);
    if (isLiterals(path)) {
      if (this.origin === 'plain') return () => null;
      return (event: SourceEvent) => (event.isGraph ? joinedLiterals(event.read(path)) : null);
    }
    if (isLinks(path))
      return this.origin === 'source' ? (event: SourceEvent) => (event.isGraph ? event.read(path) : null) : () => null;
    const describe = this.describer(bareNameOf(path));
    if (this.origin === 'plain' && describe) return (_, id, time) => describe(id, time, false);
    const goOn = this.knowledge && continuationOf(path, this.knowledge.schema);
    const field = this.origin === 'plain' && !goOn ? soleFieldOf(path, this.knowledge) : null;
    if (field !== null) return field;
    const complete = timing === 'arrival' ? finisherFor(path, this.knowledge) : (column: Value | Unfinished) => column;
    const finish = (read: Value | Unfinished): Value | Unfinished => {
      const own = read instanceof Unfinished && !path.takesAll ? read.withOwnFirst() : read;
      return complete(goOn ? goOn(own) : own);
    };
    if (this.origin === 'plain') {
      const read = (data: object): Value | Unfinished => finish(readPlainPath(data, path, this.knowledge));
      return goOn ? read : this.viaNode(path, timing, read);
    }
    const { isRow } = this;
    if (describe) {
      const isId = bareNameOf(path) === 'id';
      return (event: SourceEvent, id, time) =>
        (event.isGraph && path.steps.length > 0 ? finish(event.read(path)) : null) ??
        describe(isRow && isId ? event.id : id, time, event.isNode);
    }
    const hasKnowledge = this.knowledge !== null;
    const finishOwn = (own: Value | Unfinished, event: SourceEvent): Value | Unfinished => {
      if (own !== null) return typeof own === 'object' || goOn ? finish(own) : own;
      if (!hasKnowledge || !event.isNode) return null;
      return finish(new Unfinished([], [{ node: new Iri(idText(event.id)), step: 0 }]));
    };
    const column = this.columns?.indexOf(pathName(path)) ?? -1;
    if (column >= 0 && !goOn) return new Cells(column, finishOwn, timing === 'arrival' ? this.endsOf(path) : null);
    return (event: SourceEvent) => finishOwn(event.read(path), event);
  }

  private endsOf(path: Path): Ends {
    const { knowledge } = this;
    const name = pathName(path);
    const ends = this.ends.get(name) ?? new Ends(knowledge ?? NO_KNOWLEDGE, finisherFor(path, knowledge));
    this.ends.set(name, ends);
    return ends;
  }

  /** A short cut for the usual case, in which a plain event's field names a node and the knowledge has the rest. */
  private viaNode(path: Path, timing: Timing, otherwise: (data: object) => Value | Unfinished): Reader {
    const field = soleFieldFor(path.steps[0], this.knowledge);
    if (this.knowledge === null || field === null) return otherwise;
    const follow = this.knowledge.followerFor(path);
    const dotted = dottedKeysOf(path, 0).map(({ step }) => step.name.text);
    const isNow = timing === 'arrival';
    return (data: Record<string, unknown>) => {
      const node = data[field];
      if (typeof node !== 'string') return otherwise(data);
      for (let i = 0; i < dotted.length; i++) if (data[dotted[i]] !== undefined) return otherwise(data);
      return isNow ? follow(node, 1) : new Unfinished([], [{ node, step: 1 }]);
    };
  }

  private wholeReader(path: Path): Reader {
    const [idOf, typeOf] = [this.describer('id'), this.describer('type')] as Describer[];
    const whole = (own: Value | Unfinished, id: EventId, time: number, isNode: boolean, isGraph: boolean): Value =>
      wholeEventOf(own, idOf(id, time, isNode), typeOf(id, time, isNode), new Time(time), isGraph);
    if (this.origin === 'plain') return (data, id, time) => whole(readPlainPath(data, path), id, time, false, false);
    return (event: SourceEvent, _, time) => whole(event.read(path), event.id, time, event.isNode, event.isGraph);
  }

  /** For the names that give the event's id, type or time. */
  private describer(field: string | null): Describer | null {
    if (field === 'id') return (id, _, isNode) => (isNode ? new Iri(idText(id)) : idText(id));
    if (field === 'time') return (_, time) => new Time(time);
    if (field !== 'type') return null;
    const asNodes = valueOfList(this.types.map((type) => new Iri(type)));
    const asText = valueOfList(this.types);
    return (_id, _time, isNode) => (isNode ? asNodes : asText);
  }
}
