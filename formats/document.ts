// Puts the events of documents in time order. Each is reduced to the values that the rules read from it, and these
// lie side by side in pages, so that an event costs a few words and no object of its own.

import { hasType } from '../compiler/analysis/needs.js';
import { Unfinished } from '../runtime/event.js';
import { withRoom } from '../runtime/rdf/columns.js';
import { memoize } from '../values/memo.js';
import type { Path } from '../values/name.js';
import type { Scalar, Value } from '../values/value.js';
import { LineId } from './line-id.js';
import { type Page, PageWriter } from './page.js';
import type { InputEvent, ReadOptions } from './reader.js';

/** What events with the same types, from the same file, have in common. */
interface Kind extends Pick<InputEvent, 'file' | 'types' | 'isNode' | 'isGraph'> {
  /** Its place among the kinds that rules name, or -1. */
  readonly index: number;
  readonly paths: readonly Path[];
  /** By a path's id: where its value is, counted from the event's first cell. */
  readonly offsets: readonly (number | undefined)[];
}

const [KIND, LINE, ID, VALUES] = [0, 1, 2, 3];
const EVENTS_PER_PAGE = 4096;
const SHARED_NODES = 250_000;
/** Small enough that a batch is gone before the garbage collector would move it. */
const EVENTS_PER_BATCH = 1024;

export class Document {
  private readonly kinds = new WeakMap<readonly string[], Kind>();
  private readonly namedKinds: Kind[] = [];
  private readonly pages: Page[] = [];
  private readonly writer = new PageWriter();
  private readonly unfinishedByStep: ((node: Scalar) => Unfinished)[] = [];
  private times = new Float64Array(EVENTS_PER_PAGE);
  private starts = new Int32Array(EVENTS_PER_PAGE);
  private count = 0;
  private isSorted = true;
  // Events that no rule names only move the clock, and for that the first and the last are enough.
  private firstUnnamed: InputEvent | undefined;
  private lastUnnamed: InputEvent | undefined;

  constructor(private readonly rules: Pick<ReadOptions, 'needs' | 'knowledge'>) {}

  /** How many events are kept. */
  get size(): number {
    return this.count;
  }

  add(event: InputEvent): void {
    const kind = this.kindOf(event);
    if (kind.index >= 0) {
      this.keep(event, kind);
      return;
    }
    if (this.firstUnnamed === undefined || event.time < this.firstUnnamed.time) this.firstUnnamed = event;
    if (this.lastUnnamed === undefined || event.time >= this.lastUnnamed.time) this.lastUnnamed = event;
  }

  /** Equal times keep the order in which they were added. To be called once, after the last `add`. */
  *inTimeOrder(): Generator<InputEvent[]> {
    this.pages.push(this.writer.seal());
    const order = this.isSorted ? undefined : this.sortedIndices();
    const { firstUnnamed, lastUnnamed, count, times } = this;
    if (firstUnnamed && (count === 0 || firstUnnamed.time < times[order?.[0] ?? 0])) yield [firstUnnamed];
    for (let start = 0; start < count; start += EVENTS_PER_BATCH) {
      const batch: InputEvent[] = [];
      const end = Math.min(count, start + EVENTS_PER_BATCH);
      for (let rank = start; rank < end; rank++) batch.push(this.eventAt(order === undefined ? rank : order[rank]));
      yield batch;
    }
    const lastTime = count === 0 ? firstUnnamed?.time : times[order?.[count - 1] ?? count - 1];
    if (lastUnnamed && lastUnnamed.time > (lastTime as number)) yield [lastUnnamed];
  }

  private kindOf({ file, types, isNode, isGraph }: InputEvent): Kind {
    const known = this.kinds.get(types);
    if (known?.file === file && known.isNode === isNode && known.isGraph === isGraph) return known;
    const { needs, knowledge } = this.rules;
    const classes = knowledge?.classesOf(types, []) ?? types;
    const isNamed = hasType({ any: needs.anyType, names: needs.types }, classes, false);
    const paths = isNamed ? needs.pathsFor(classes) : [];
    const offsets: number[] = [];
    for (const [place, path] of paths.entries()) offsets[path.id] = VALUES + place;
    const index = isNamed ? this.namedKinds.length : -1;
    const kind = { file, types, isNode, isGraph, index, paths, offsets };
    if (isNamed) this.namedKinds.push(kind);
    this.kinds.set(types, kind);
    return kind;
  }

  private keep(event: InputEvent, kind: Kind): void {
    const { writer } = this;
    const { id, time } = event;
    const index = this.count++;
    if (index === this.times.length) {
      this.times = withRoom(this.times, this.count);
      this.starts = withRoom(this.starts, this.count);
    }
    if (index > 0 && time < this.times[index - 1]) this.isSorted = false;
    this.times[index] = time;
    this.starts[index] = writer.length;
    writer.push(kind.index);
    writer.push(event.line);
    writer.push(id instanceof LineId ? null : id);
    for (const path of kind.paths) writer.push(this.shared(event.read(path)));
    if (this.count % EVENTS_PER_PAGE === 0) this.pages.push(writer.seal());
  }

  /** Many events lead into the knowledge at the same node, and then keep one object between them. */
  private shared(read: Value | Unfinished): Value | Unfinished {
    if (!(read instanceof Unfinished) || read.found.length > 0 || read.open.length !== 1) return read;
    const [{ node, step }] = read.open;
    this.unfinishedByStep[step] ??= memoize(SHARED_NODES, (at: Scalar) => new Unfinished([], [{ node: at, step }]));
    return this.unfinishedByStep[step](node);
  }

  private sortedIndices(): Uint32Array {
    const { times } = this;
    return new Uint32Array(this.count).map((_, index) => index).sort((left, right) => times[left] - times[right]);
  }

  private eventAt(index: number): InputEvent {
    const page = this.pages[Math.floor(index / EVENTS_PER_PAGE)];
    const start = this.starts[index];
    return new KeptEvent(this.namedKinds[page.at(start + KIND) as number], page, start, this.times[index]);
  }
}

class KeptEvent implements InputEvent {
  constructor(
    private readonly kind: Kind,
    private readonly page: Page,
    private readonly start: number,
    readonly time: number,
  ) {}

  get id(): InputEvent['id'] {
    return (this.page.at(this.start + ID) as InputEvent['id'] | null) ?? new LineId(this.file, this.line);
  }

  get line(): number {
    return this.page.at(this.start + LINE) as number;
  }

  get file(): string {
    return this.kind.file;
  }

  get types(): readonly string[] {
    return this.kind.types;
  }

  get isNode(): boolean {
    return this.kind.isNode;
  }

  get isGraph(): boolean {
    return this.kind.isGraph;
  }

  /** A sorted event is never late, so its text is not kept. */
  get text(): string {
    return '';
  }

  read(path: Path): Value | Unfinished {
    const offset = this.kind.offsets[path.id];
    return offset === undefined ? null : (this.page.at(this.start + offset) as Value | Unfinished);
  }
}
