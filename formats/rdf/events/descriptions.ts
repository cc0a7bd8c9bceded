import { Archive, MAX_TRIPLES_PER_NODE } from './archive.js';
import { Description } from './description.js';
import { mayBeDate } from './encoder.js';
import type { EventFinder } from './finder.js';
import { Mentions } from './mentions.js';
import type { Predicate, Predicates } from './predicates.js';
import { Recent } from './recent.js';
import { isBlank, type Triple } from './triple.js';

/** A description goes to the archive when it was not used for one to two times this many characters of triples. */
const GENERATION = 2 ** 21;

/** A description with more triples drops those that no rule can reach. */
const MAX_PILED_UP = 1000;

/** An event that has just ended may yet turn out to be the next one's time, or nested in it. */
export const ENDED_KEPT_WHOLE = 8;

// Tags in the archive, beside the predicate that reached a node, and the steps that can read one that none has reached.
const TIME_TAG = 'time';
const EVENT_TAG = 'event';
const POINTERS_TAG = 'pointers';

export interface MemoryOptions {
  /** Characters in the archive. */
  readonly archived?: number;
  /** Whether the input has no way to mention the node again. */
  readonly isAnonymous?: (node: string) => boolean;
}

/** The descriptions that a stream has given: the recent ones whole, and the others in the archive. */
export class Descriptions {
  private readonly bySubject = new Recent<Description>((description) => this.renewed(description));
  /** By their object, the triples that paths follow backwards. */
  private readonly pointing = new Recent<Triple[]>();
  private readonly archive: Archive;
  private readonly isAnonymous: (node: string) => boolean;
  private readonly predicates: Predicates;
  private readonly depth: number;
  private readonly turnsBack: boolean;
  private readonly turnsBackLater: boolean;
  private readonly chainsBack: boolean;
  private readonly lastEnded: Description[] = [];
  private characters = 0;
  /** Kept from when `isNew` is first asked. */
  private mentions: Mentions | undefined;
  private hasArchivedPointers = false;

  /** `onForgotten` hears of each node that an event, on this line, reads after the archive has dropped it. */
  constructor(
    { reach: { routes, timeRoute, steps }, predicates }: EventFinder,
    { archived, isAnonymous = () => false }: MemoryOptions,
    private readonly onForgotten: (node: string, line: number) => void,
  ) {
    this.archive = new Archive(archived);
    this.isAnonymous = isAnonymous;
    this.predicates = predicates;
    this.turnsBack = steps.some((step) => step.backward.length > 0);
    const all = [...routes, timeRoute];
    this.depth = all.reduce((longest, route) => Math.max(longest, route.length), timeRoute.length + 1);
    this.turnsBackLater = all.some((route) => route.slice(1).some((step) => steps[step].backward.length > 0));
    this.chainsBack = steps.some((step) => step.isChain && step.backward.length > 0);
  }

  get(subject: string): Description | undefined {
    return this.bySubject.get(subject) ?? this.restore(subject);
  }

  create(subject: string): Description {
    this.mentions?.add(subject);
    return this.bySubject.set(subject, new Description(subject));
  }

  /** By a node's `hashesOf`. True only if nothing is known of it. */
  isNew(first: number, second: number): boolean {
    if (this.mentions === undefined) {
      this.mentions = new Mentions();
      for (const node of [...this.bySubject.keys(), ...this.pointing.keys()]) this.mentions.add(node);
    }
    return !this.mentions.has(first, second) && !this.archive.mayHave(first) && !this.hasArchivedPointers;
  }

  /** For an event that `isNew`, and went to the rules another way. `state` is what its description would have. */
  noteEnded(first: number, second: number, state: number): void {
    this.mentions?.addEnded(first, second, state);
  }

  /** Notes that such an event's path has reached the node, as one did in `like`. False if there is more to find. */
  readUndescribed(node: string, like: Pick<Description, 'link' | 'isPrivate'>): boolean {
    const description = this.get(node) ?? this.create(node);
    const isUndescribed = description.state === 'aside' && description.triples.length === 0 && !description.isCut;
    if (!isUndescribed || this.archive.hasForgotten || this.turnsBackLater || this.chainsBack) return false;
    description.link = like.link;
    description.isPrivate = like.isPrivate;
    description.isUsed = description.isAwaited = true;
    return true;
  }

  /** Notes triples of this size, which went into `current`. */
  count(characters: number, current?: Description): void {
    this.characters += characters;
    if (this.characters < GENERATION) return;
    this.characters = 0;
    if (current !== undefined) this.bySubject.get(current.subject);
    this.mentions?.age();
    this.bySubject.age((description) => this.store(description));
    this.pointing.age((pointers, node) => {
      const followed = pointers.filter(({ predicate }) => this.predicates.get(predicate).backward.length > 0);
      if (followed.length === 0) return;
      this.archive.add(pointersKey(node), followed, POINTERS_TAG);
      this.hasArchivedPointers = true;
    });
  }

  addPointer(triple: Triple): void {
    if (this.mentions !== undefined && this.mentions.endedState(triple.object) < 0) this.mentions.add(triple.object);
    if (!this.pointing.getYoung(triple.object)?.push(triple)) this.pointing.set(triple.object, [triple]);
  }

  /** The event's own triples, those of its blank nodes, and those that paths reach from it. */
  triplesOf(event: Description): Triple[] {
    const triples: Triple[] = [];
    const depths = new Map([[event.subject, 0]]);
    /** In the order of `depths`, the predicate that led to each node. */
    const links: (Predicate | null)[] = [null];
    const reach = (node: string, depth: number, link: Predicate): void => {
      // A chain of a transitive property is one step, however long.
      depths.set(node, link.isChained ? depth || 1 : depth + 1);
      links.push(link);
    };
    let visited = 0;
    for (const [node, depth] of depths) {
      const description = depth === 0 ? event : (this.get(node) ?? this.create(node));
      const link = links[visited++];
      if (link !== null) {
        description.link = link.iri;
        description.isPrivate = depth === 1 && !event.isReadable && link.backward.length === 0 && !link.isChained;
        if (this.lacksForgotten(description, link)) this.report(description, event);
      }
      const isOtherEvent = depth > 0 && description.state !== 'aside';
      const goesOn = depth < this.depth;
      if (description.state === 'aside') description.isUsed = true;
      description.isAwaited = description.triples.length === 0;
      for (const triple of description.triples) {
        triples.push(triple);
        if (triple.datatype !== null || depths.has(triple.object)) continue;
        const predicate = this.predicates.get(triple.predicate);
        if (predicate.isChained || (goesOn && isOnPath(predicate)) || (!isOtherEvent && this.isNested(triple.object))) {
          reach(triple.object, depth, predicate);
        }
      }
      if (depth > 0 && !(goesOn && this.turnsBackLater) && !this.chainsBack) continue;
      if (this.turnsBack) {
        this.restorePointers(node);
        // Each event's own name is new, and must not be mistaken for a forgotten one.
        if (this.archive.hasForgottenKey(pointersKey(node), depth > 0 ? [POINTERS_TAG] : []))
          this.report(description, event);
      }
      for (const pointer of this.pointersTo(node)) {
        if (depths.has(pointer.subject)) continue;
        reach(pointer.subject, depth, this.predicates.get(pointer.predicate));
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

  private store(description: Description): void {
    const { state, isReadable, subject } = description;
    if (state === 'open' || (state === 'ended' && !isReadable)) return;
    if (description.isPrivate && this.isAnonymous(subject)) return;
    const isKept = (triple: Triple): boolean => isReachable(triple, this.predicates);
    if (!description.triples.every(isKept)) description.keepOnly(isKept);
    if (description.triples.length === 0) return;
    this.archive.add(subject, description.triples, this.tagsOf(description), description.packedState);
  }

  private tagsOf({ link, state, triples }: Description): string {
    if (link !== null || state === 'ended') return link ?? EVENT_TAG;
    const tags = triples.flatMap(({ predicate }) => {
      const { forward } = this.predicates.get(predicate);
      return forward.length === 0 ? TIME_TAG : forward.map(String);
    });
    return [...new Set(tags)].sort().join('\n');
  }

  private restore(subject: string): Description | undefined {
    const archived = this.archive.take(subject);
    const state = archived?.state ?? this.mentions?.endedState(subject) ?? -1;
    if (state < 0) return undefined;
    const description = this.create(subject);
    description.triples = archived?.triples ?? [];
    description.packedState = state;
    return description;
  }

  private restorePointers(node: string): void {
    const archived = this.archive.take(pointersKey(node));
    if (archived !== undefined) this.pointing.set(node, archived.triples.concat(this.pointing.getYoung(node) ?? []));
  }

  /** Whether a path that came by this link needs triples that the node had, and has no more. */
  private lacksForgotten(
    { subject, triples, isCut }: Description,
    { iri, nextSteps, leadsToTime }: Predicate,
  ): boolean {
    if (isCut) return nextSteps.length > 0;
    if (!this.archive.hasForgotten) return false;
    if (triples.length === 0) {
      const tags = [iri, ...nextSteps.map(String), ...(leadsToTime ? [TIME_TAG] : [])];
      return (nextSteps.length > 0 || leadsToTime) && this.archive.hasForgottenKey(subject, tags);
    }
    const isFed = (step: number): boolean =>
      triples.some(({ predicate }) => this.predicates.get(predicate).forward.includes(step));
    return !nextSteps.every(isFed) && this.archive.hasForgottenKey(subject, []);
  }

  private report(description: Description, { triples, content }: Description): void {
    if (!description.isReported) this.onForgotten(description.subject, (content ?? triples)[0].line);
    description.isReported = true;
  }

  /** Lets go of the chunks that its strings were cut from, and of what has piled up on it. */
  private renewed(description: Description): Description {
    this.mentions?.add(description.subject);
    if (description.state === 'aside' && description.triples.length > MAX_PILED_UP) {
      description.keepOnly((triple) => isReachable(triple, this.predicates));
      const excess = description.triples.length - MAX_TRIPLES_PER_NODE;
      description.isCut ||= excess > 0;
      description.keepOnly((_, at) => at >= excess);
    }
    description.detach();
    return description;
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

/** Whether a path could read the triple, or it could give an event its time. */
export function isReachable({ subject, predicate, object, datatype }: Triple, predicates: Predicates): boolean {
  if (predicates.reach.wholeStep >= 0 && isBlank(subject)) return true;
  const { forward, backward, leadsToTime } = predicates.get(predicate);
  return forward.length + backward.length > 0 || leadsToTime || (datatype !== null && mayBeDate(object));
}

/** The key of a node's pointers in the archive. */
function pointersKey(node: string): string {
  return `^${node}`;
}
