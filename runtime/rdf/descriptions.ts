import type { Predicate, Predicates } from './predicates.js';
import type { Reach } from './reach.js';
import { Recent } from './recent.js';
import { isBlank, type Triple } from './triple.js';

/** What a stream has said about one subject of the default graph, and in the graph that it names. */
export class Description {
  /** `aside` until it turns out to be an event or a graph's name. */
  state: 'aside' | 'open' | 'ended' = 'aside';
  triples: Triple[] = [];
  content: Triple[] | null = null;
  /** Characters in all of its triples. */
  size = 0;
  /** When its last triple came, counted in triples. */
  touched = 0;
  hasTime = false;
  /** A path that passes through it could read one of its triples. */
  isReadable = false;
  /** Another node has its time from this one. */
  isTime = false;
  /** Its graph was closed, and triples about its name have followed that. */
  isClosed = false;
  hasTrailer = false;
  /** It was an event itself. */
  wasEvent = false;
  /** What had ended under the same name when this began. */
  follows: 'event' | 'graph' | null = null;
  /** An event that has ended would have read it. */
  isAwaited = false;
  /** It was part of an event, and nothing has been added since. */
  isUsed = false;
  /** How many of its first triples earlier events have used. Newer ones with their predicate replace them. */
  usedCount = 0;

  constructor(public subject: string) {}

  add(triple: Triple): void {
    if (this.isUsed) {
      this.isUsed = false;
      this.usedCount = this.triples.length;
      this.size = 0;
    }
    if (this.usedCount > 0) {
      const kept = this.triples.filter(({ predicate }, at) => at >= this.usedCount || predicate !== triple.predicate);
      this.usedCount -= this.triples.length - kept.length;
      this.triples = kept;
    }
    this.triples.push(triple);
  }
}

/** A stream's memory reaches back between one and two times this many characters of triples. */
const GENERATION = 2 ** 21;

/** A stream may say something new about one node, such as a sensor, with every event. */
const MAX_PILED_UP = 1000;

/** An event that has just ended may yet turn out to be the next one's time, or nested in it. */
const ENDED_KEPT_WHOLE = 8;

/** The descriptions that a stream has lately given or used. */
export class Descriptions {
  private readonly bySubject = new Recent<Description>(renewed);
  /** By their object, the triples that paths follow backwards. */
  private readonly pointing = new Recent<Triple[]>();
  private readonly depth: number;
  private readonly turnsBackLater: boolean;
  private readonly chainsBack: boolean;
  private readonly lastEnded: Description[] = [];
  private characters = 0;

  constructor(
    { routes, timeRoute, steps }: Reach,
    private readonly predicates: Predicates,
  ) {
    const all = [...routes, timeRoute];
    this.depth = all.reduce((longest, route) => Math.max(longest, route.length), timeRoute.length + 1);
    this.turnsBackLater = all.some((route) => route.slice(1).some((step) => steps[step].backward.length > 0));
    this.chainsBack = steps.some((step) => step.isChain && step.backward.length > 0);
  }

  get(subject: string): Description | undefined {
    return this.bySubject.get(subject);
  }

  create(subject: string): Description {
    return this.bySubject.set(subject, new Description(subject));
  }

  count(characters: number): void {
    this.characters += characters;
    if (this.characters < GENERATION) return;
    this.characters = 0;
    this.bySubject.age();
    this.pointing.age();
  }

  addPointer(triple: Triple): void {
    if (!this.pointing.getYoung(triple.object)?.push(triple)) this.pointing.set(triple.object, [triple]);
  }

  /** The event's own triples, those of its blank nodes, and those that paths reach from it. */
  triplesOf(event: Description): Triple[] {
    const triples: Triple[] = [];
    const depths = new Map([[event.subject, 0]]);
    for (const [node, depth] of depths) {
      const description = depth === 0 ? event : (this.get(node) ?? this.create(node));
      const isOtherEvent = depth > 0 && description.state !== 'aside';
      const goesOn = depth < this.depth;
      if (description.state === 'aside') description.isUsed = true;
      description.isAwaited = description.triples.length === 0;
      for (const triple of description.triples) {
        triples.push(triple);
        if (triple.datatype !== null || depths.has(triple.object)) continue;
        const predicate = this.predicates.get(triple.predicate);
        // A chain of a transitive property is one step, however long.
        if (predicate.isChained) depths.set(triple.object, depth || 1);
        else if ((goesOn && isOnPath(predicate)) || (!isOtherEvent && this.isNested(triple.object)))
          depths.set(triple.object, depth + 1);
      }
      if (depth > 0 && !(goesOn && this.turnsBackLater) && !this.chainsBack) continue;
      for (const pointer of this.pointersTo(node)) {
        if (depths.has(pointer.subject)) continue;
        depths.set(pointer.subject, this.predicates.get(pointer.predicate).isChained ? depth || 1 : depth + 1);
        if (!this.get(pointer.subject)?.triples.includes(pointer)) triples.push(pointer);
      }
    }
    return event.content === null ? triples : triples.concat(event.content);
  }

  /** Soon lets go of an ended event's triples, unless a path from a later event could read them. */
  retire(event: Description): void {
    this.pointing.delete(event.subject);
    if (this.lastEnded.push(event) <= ENDED_KEPT_WHOLE) return;
    const old = this.lastEnded.shift() as Description;
    if (old.state === 'ended' && !old.isReadable) old.triples = [];
  }

  private pointersTo(node: string): readonly Triple[] {
    return (this.pointing.getOld(node) ?? []).concat(this.pointing.getYoung(node) ?? []);
  }

  private isNested(node: string): boolean {
    return isBlank(node) && this.get(node)?.state === 'aside';
  }
}

export function isOnPath(predicate: Predicate): boolean {
  return predicate.continues || predicate.leadsToTime;
}

/** Lets go of the chunks that its strings were cut from, and of what has piled up on it. */
function renewed(description: Description): Description {
  if (description.state === 'aside' && description.triples.length > MAX_PILED_UP) {
    description.usedCount = Math.max(0, description.usedCount - description.triples.length + MAX_PILED_UP);
    description.triples = description.triples.slice(-MAX_PILED_UP);
    description.size = 0;
  }
  [description.subject, description.triples] = structuredClone([description.subject, description.triples] as const);
  return description;
}
