// Puts the events of documents in time order.
import { hasType } from '../compiler/analysis/needs.js';
import { memoize } from '../values/memo.js';
import { adopted, type Chapter, ChapterWriter, KeptEvent, type Kind } from './chapter.js';
import { type InputEvent, MAX_VOCABULARY, type ReadOptions } from './reader.js';

interface IndexedKind extends Kind {
  /** Its place among the kinds that rules name, or -1. */
  readonly index: number;
}

/** All of a document of rows or JSON objects, on its way to another thread. */
export interface DocumentPart {
  readonly chapters: readonly Chapter[];
  /** The first and the last event that no rule names. */
  readonly unnamed: Chapter;
}

const EVENTS_PER_CHAPTER = 2 ** 15;
/** Small enough that a batch is gone before the garbage collector would move it. */
const EVENTS_PER_BATCH = 1024;

export class Document {
  /** How many events are kept. */
  size = 0;
  private readonly kinds = new WeakMap<readonly string[], IndexedKind>();
  private readonly namedKinds: Kind[] = [];
  private readonly sameTypes = memoize(MAX_VOCABULARY, (json: string): string[] => JSON.parse(json));
  private readonly chapters: Chapter[] = [];
  private readonly writer = new ChapterWriter();
  // Events that no rule names only move the clock, and for that the first and the last are enough.
  private firstUnnamed: InputEvent | undefined;
  private lastUnnamed: InputEvent | undefined;

  constructor(private readonly rules: Pick<ReadOptions, 'needs' | 'knowledge'>) {}

  add(event: InputEvent): void {
    const { index, paths } = this.kindOf(event);
    if (index >= 0) {
      this.size++;
      this.writer.add(event, index, paths);
      if (this.writer.count === EVENTS_PER_CHAPTER) this.endChapter();
      return;
    }
    if (this.firstUnnamed === undefined || event.time < this.firstUnnamed.time) this.firstUnnamed = event;
    if (this.lastUnnamed === undefined || event.time >= this.lastUnnamed.time) this.lastUnnamed = event;
  }

  /** To be called once, after the last `add`. */
  toPart(): DocumentPart {
    this.endChapter();
    const unnamed = [this.firstUnnamed ?? [], this.lastUnnamed ?? []].flat();
    for (const [index, event] of unnamed.entries()) this.writer.add(event, index, []);
    return { chapters: this.chapters, unnamed: this.writer.seal(unnamed.map((event) => this.kindOf(event))) };
  }

  /** Adds what was read, for the same rules, from a part of an input that has this many lines before it. */
  absorb({ chapters, unnamed }: DocumentPart, linesBefore: number): void {
    const ownKind = (kind: Kind): Kind => this.kindOf({ ...kind, types: this.sameTypes(JSON.stringify(kind.types)) });
    const own = (chapter: Chapter): Chapter => adopted(chapter, chapter.kinds.map(ownKind), linesBefore);
    this.endChapter();
    for (const chapter of chapters) {
      this.chapters.push(own(chapter));
      this.size += chapter.times.length;
    }
    for (const index of unnamed.times.keys()) this.add(new KeptEvent(own(unnamed), index));
  }

  /** Equal times keep the order in which they were added. To be called once, after the last `add`. */
  *inTimeOrder(): Generator<InputEvent[]> {
    this.endChapter();
    const { chapters, firstUnnamed, lastUnnamed } = this;
    let latest: number | undefined;
    for (const batch of isInOrder(chapters) ? asAdded(chapters) : sorted(chapters, this.size)) {
      if (latest === undefined && firstUnnamed && firstUnnamed.time < batch[0].time) yield [firstUnnamed];
      latest = batch[batch.length - 1].time;
      yield batch;
    }
    if (firstUnnamed === undefined || lastUnnamed === undefined) return;
    if (latest === undefined) yield [firstUnnamed];
    if (lastUnnamed.time > (latest ?? firstUnnamed.time)) yield [lastUnnamed];
  }

  private endChapter(): void {
    if (this.writer.count > 0) this.chapters.push(this.writer.seal(this.namedKinds));
  }

  private kindOf({ file, types, isNode, isGraph }: Omit<Kind, 'paths' | 'places'>): IndexedKind {
    const known = this.kinds.get(types);
    if (known?.file === file && known.isNode === isNode && known.isGraph === isGraph) return known;
    const { needs, knowledge } = this.rules;
    const classes = knowledge?.classesOf(types, []) ?? types;
    const isNamed = hasType({ any: needs.anyType, names: needs.types }, classes, false);
    const paths = isNamed ? needs.pathsFor(classes) : [];
    const places: number[] = [];
    for (const [place, path] of paths.entries()) places[path.id] = place;
    const index = isNamed ? this.namedKinds.length : -1;
    const kind = { file, types, isNode, isGraph, index, paths, places };
    if (isNamed) this.namedKinds.push(kind);
    this.kinds.set(types, kind);
    return kind;
  }
}

function isInOrder(chapters: readonly Chapter[]): boolean {
  let latest = -Infinity;
  for (const { times } of chapters) {
    for (let index = 0; index < times.length; index++) {
      if (times[index] < latest) return false;
      latest = times[index];
    }
  }
  return true;
}

function* inBatches(count: number, eventAt: (rank: number) => InputEvent): Generator<InputEvent[]> {
  for (let start = 0; start < count; start += EVENTS_PER_BATCH) {
    const batch = new Array<InputEvent>(Math.min(EVENTS_PER_BATCH, count - start));
    for (let at = 0; at < batch.length; at++) batch[at] = eventAt(start + at);
    yield batch;
  }
}

function* asAdded(chapters: readonly Chapter[]): Generator<InputEvent[]> {
  for (const chapter of chapters) yield* inBatches(chapter.times.length, (index) => new KeptEvent(chapter, index));
}

function sorted(chapters: readonly Chapter[], count: number): Generator<InputEvent[]> {
  const times = new Float64Array(count);
  const chapterOf = new Int32Array(count);
  const firsts = [0];
  for (const [number, chapter] of chapters.entries()) {
    times.set(chapter.times, firsts[number]);
    firsts.push(firsts[number] + chapter.times.length);
    chapterOf.fill(number, firsts[number], firsts[number + 1]);
  }
  const order = new Uint32Array(count).map((_, index) => index).sort((left, right) => times[left] - times[right]);
  return inBatches(count, (rank) => {
    const number = chapterOf[order[rank]];
    return new KeptEvent(chapters[number], order[rank] - firsts[number]);
  });
}
