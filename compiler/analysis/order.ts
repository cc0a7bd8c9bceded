// Rule order. Rules meet at the types that they name, so the work grows with the rules, not with their pairs.
import { localName, termOf } from '../../values/name.js';
import type { RulePlan } from '../plan.js';
import { typesOf } from './walk.js';

/** A made event's type and its superclasses, and the domains of its properties. */
export type ClassesOf = (term: string, properties: readonly string[]) => readonly string[];

/** One way in which a made event reaches rules: by its term, or by that term's local name. */
interface Channel {
  /** Those not yet taken. */
  readonly feeders: Set<Vertex>;
  readonly listeners: Set<Vertex>;
}

interface Vertex {
  readonly rule: RulePlan;
  readonly position: number;
  readonly feeds: Set<Channel>;
  /** The channels that it listens to and that still have feeders. */
  readonly awaits: Set<Channel>;
  taken: boolean;
}

/** The rules in file order, except that each comes after those that can feed it; or rules that feed each other. */
export function orderRules(
  rules: readonly RulePlan[],
  classesOf: ClassesOf,
): { order: RulePlan[]; circle: RulePlan[] | null } {
  const { order, circles } = sortRules(rules, classesOf);
  return { order, circle: circles[0] ?? null };
}

/** In a circle, each rule feeds the next, and the first is the earliest in the file. */
export function sortRules(
  rules: readonly RulePlan[],
  classesOf: ClassesOf,
): { order: RulePlan[]; circles: RulePlan[][] } {
  const vertices = connect(rules, classesOf);
  const ready = vertices.filter(({ awaits }) => awaits.size === 0).reverse();
  const order: RulePlan[] = [];
  const circles: RulePlan[][] = [];
  const take = (vertex: Vertex): void => {
    if (vertex.taken) return;
    vertex.taken = true;
    order.push(vertex.rule);
    for (const channel of vertex.feeds) {
      channel.feeders.delete(vertex);
      if (channel.feeders.size > 0) continue;
      for (const listener of channel.listeners) {
        listener.awaits.delete(channel);
        if (listener.awaits.size === 0) insertDescending(ready, listener);
      }
    }
  };
  for (const vertex of vertices) {
    while (!vertex.taken) {
      const next = ready.pop();
      if (next) take(next);
      else {
        const circle = circleBehind(vertex);
        circles.push(circle.map(({ rule }) => rule));
        circle.forEach(take);
      }
    }
  }
  return { order, circles };
}

function connect(rules: readonly RulePlan[], classesOf: ClassesOf): Vertex[] {
  const vertices = rules
    .toSorted((first, second) => first.span.start - second.span.start)
    .map((rule, position): Vertex => ({ rule, position, feeds: new Set(), awaits: new Set(), taken: false }));
  const byTerm = new Map<string, Channel>();
  const byLocalName = new Map<string, Channel>();
  for (const vertex of vertices) {
    for (const { kind, target, values } of vertex.rule.actions) {
      if (kind !== 'new') continue;
      const properties = values.map(({ property }) => termOf(property));
      for (const term of [termOf(target), ...classesOf(termOf(target), properties)]) {
        feed(byTerm, term, vertex);
        if (term.includes(':')) feed(byLocalName, localName(term), vertex);
      }
    }
  }
  for (const vertex of vertices) {
    for (const { iri, bare } of typesOf(vertex.rule)) {
      if (iri !== null) listen(byTerm.get(iri), vertex);
      if (bare !== null) listen(byTerm.get(bare), vertex);
      if (bare !== null && iri === null) listen(byLocalName.get(bare), vertex);
    }
  }
  return vertices;
}

function feed(channels: Map<string, Channel>, key: string, vertex: Vertex): void {
  const channel = channels.get(key) ?? { feeders: new Set(), listeners: new Set() };
  channels.set(key, channel);
  channel.feeders.add(vertex);
  vertex.feeds.add(channel);
}

function listen(channel: Channel | undefined, vertex: Vertex): void {
  if (!channel) return;
  channel.listeners.add(vertex);
  vertex.awaits.add(channel);
}

function insertDescending(vertices: Vertex[], vertex: Vertex): void {
  let low = 0;
  let high = vertices.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (vertices[middle].position > vertex.position) low = middle + 1;
    else high = middle;
  }
  vertices.splice(low, 0, vertex);
}

/** When no rule is ready, each has a feeder that waits too, so going from feeder to feeder ends in a circle. */
function circleBehind(start: Vertex): Vertex[] {
  const trail = new Set<Vertex>();
  let vertex = start;
  while (!trail.has(vertex)) {
    trail.add(vertex);
    const [channel] = vertex.awaits;
    [vertex] = channel.feeders;
  }
  const visited = [...trail];
  const circle = visited.slice(visited.indexOf(vertex)).reverse();
  const earliest = circle.indexOf(circle.reduce((first, other) => (other.position < first.position ? other : first)));
  return [...circle.slice(earliest), ...circle.slice(0, earliest)];
}
