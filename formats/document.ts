// Puts the events of documents in time order. Each is reduced to the values that the rules read from it, and these
// lie side by side in pages, so that an event costs a few words and no object of its own.

import { hasType } from '../compiler/analysis/needs.js';
import type { Unfinished } from '../runtime/event.js';
import type { Path } from '../values/name.js';
import type { Value } from '../values/value.js';
import { LineId } from './line-id.js';
import type { InputEvent, ReadOptions } from './reader.js';

/** What events with the same types, from the same file, have in common. */
interface Kind extends Pick<InputEvent, 'file' | 'types' | 'isNode' | 'isGraph'> {
  readonly isNamed: boolean;
  readonly paths: readonly Path[];
  /** By a path's id: where its value is, counted from the event's first cell. */
  readonly offsets: ReadonlyMap<number, number>;
}

const [KIND, LINE, ID, VALUES] = [0, 1, 2, 3];
const EVENTS_PER_PAGE = 4096;

export class Document {
  private readonly kinds = new WeakMap<readonly string[], Kind>();
  private readonly pages: unknown[][] = [];
  private times = new Float64Array(EVENTS_PER_PAGE);
  private starts = new Uint32Array(EVENTS_PER_PAGE);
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
    if (kind.isNamed) {
      this.keep(event, kind);
      return;
    }
    if (this.firstUnnamed === undefined || event.time < this.firstUnnamed.time) this.firstUnnamed = event;
    if (this.lastUnnamed === undefined || event.time >= this.lastUnnamed.time) this.lastUnnamed = event;
  }

  /** Equal times keep the order in which they were added. To be called once, after the last `add`. */
  *inTimeOrder(): Generator<InputEvent[]> {
    const order = this.isSorted ? undefined : this.sortedIndices();
    const { firstUnnamed, lastUnnamed, count, times } = this;
    if (firstUnnamed && (count === 0 || firstUnnamed.time < times[order?.[0] ?? 0])) yield [firstUnnamed];
    for (let start = 0; start < count; start += EVENTS_PER_PAGE) {
      const batch: InputEvent[] = [];
      const end = Math.min(count, start + EVENTS_PER_PAGE);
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
    const offsets = new Map(paths.map((path, index) => [path.id, VALUES + index]));
    const kind = { file, types, isNode, isGraph, isNamed, paths, offsets };
    this.kinds.set(types, kind);
    return kind;
  }

  private keep(event: InputEvent, kind: Kind): void {
    const index = this.count++;
    if (index === this.times.length) this.grow();
    if (index % EVENTS_PER_PAGE === 0) this.pages.push([]);
    const cells = this.pages[this.pages.length - 1];
    if (index > 0 && event.time < this.times[index - 1]) this.isSorted = false;
    this.times[index] = event.time;
    this.starts[index] = cells.length;
    const { id } = event;
    cells.push(kind, event.line, id instanceof LineId ? null : id);
    for (const path of kind.paths) cells.push(event.read(path));
  }

  private grow(): void {
    const { times, starts } = this;
    this.times = new Float64Array(times.length * 2);
    this.starts = new Uint32Array(starts.length * 2);
    this.times.set(times);
    this.starts.set(starts);
  }

  private sortedIndices(): Uint32Array {
    const { times } = this;
    return new Uint32Array(this.count).map((_, index) => index).sort((left, right) => times[left] - times[right]);
  }

  private eventAt(index: number): InputEvent {
    return new KeptEvent(this.pages[Math.floor(index / EVENTS_PER_PAGE)], this.starts[index], this.times[index]);
  }
}

class KeptEvent implements InputEvent {
  private readonly kind: Kind;

  constructor(
    private readonly cells: readonly unknown[],
    private readonly start: number,
    readonly time: number,
  ) {
    this.kind = cells[start + KIND] as Kind;
  }

  get id(): InputEvent['id'] {
    return (this.cells[this.start + ID] as InputEvent['id'] | null) ?? new LineId(this.file, this.line);
  }

  get line(): number {
    return this.cells[this.start + LINE] as number;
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
    const offset = this.kind.offsets.get(path.id);
    return offset === undefined ? null : (this.cells[this.start + offset] as Value | Unfinished);
  }
}
