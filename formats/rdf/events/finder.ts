// Decides which nodes of a graph are events.

import type { SourceEvent, Unfinished } from '../../../events/event.js';
import { isLinks, isLiterals, isWholeEvent, partsOfLinks } from '../../../values/evidence.js';
import type { Path } from '../../../values/name.js';
import type { Value } from '../../../values/value.js';
import { Classes, type ClassOptions, type Typing } from './classes.js';
import { Encoder, Label } from './encoder.js';
import { type Graph, Mark, NO_EDGE } from './graph.js';
import { PathFollower } from './paths.js';
import { Predicates } from './predicates.js';
import { type Reach, type ReachOptions, reachOf } from './reach.js';
import { type Fault, type OtherTimeReader, readEpochMilliseconds, Times, type Timing } from './times.js';
import { nodeText, nquadsText, type Triple } from './triple.js';
import { WholeEvent } from './whole.js';

export type RdfOptions = ReachOptions &
  ClassOptions & {
    readonly needs: { readonly anyType: boolean };
    /** The input's name. */
    readonly file: string;
    /** Whether the format has messages of its own, as JSON-LD does. */
    readonly hasMessages?: boolean;
    /** Without it, numbers are epoch milliseconds. */
    readonly readOtherTime?: OtherTimeReader;
    /** Without it, a time that has no zone is UTC. */
    readonly readIsoTime?: (text: string) => number | null;
    /** Writes a triple of a rejected event. Without it, as N-Quads. */
    readonly writeTriple?: (triple: Triple) => string;
    /** Hears of each property that the input has, possibly more than once. */
    readonly onProperty?: (term: string) => void;
  };

interface Placed {
  readonly file: string;
  readonly line: number;
  readonly text: string;
}

export interface RdfEvent extends SourceEvent, Placed {}
export interface RdfRejection extends Fault, Placed {}

export interface RdfSink {
  event(event: RdfEvent): void;
  reject(rejection: RdfRejection): void;
}

export interface Verdicts {
  event(node: number, time: number, typing: Typing): void;
  fault(node: number, fault: Fault): void;
}

interface GraphTime {
  readonly name: number;
  readonly timing: Timing;
  readonly hasTimedNode: boolean;
}

export const NO_TIME: Fault = { cause: 'no-time', message: 'it has no time (--time names the property that holds it)' };

export class EventFinder {
  readonly reach: Reach;
  readonly predicates: Predicates;
  readonly classes: Classes;
  readonly encoder: Encoder;
  readonly graph: Graph;
  readonly follower: PathFollower;
  readonly times: Times;
  /** By a path's id, whether some place takes the knowledge's values beside the event's own. */
  private readonly takesAll: boolean[] = [];
  private readonly stepsToNodes: (number | undefined)[] = [];
  private lastGraph: GraphTime | undefined;

  constructor(readonly options: RdfOptions) {
    this.reach = reachOf(options);
    for (const path of options.needs.paths) this.takesAll[path.id] = Boolean(path.takesAll && options.knowledge);
    for (const path of options.needs.paths.filter(isLinks)) this.stepsToNodes[path.id] = partsOfLinks(path)[0].length;
    this.predicates = new Predicates(this.reach, options.onProperty);
    this.classes = new Classes(options);
    this.encoder = new Encoder(this.predicates, options.readIsoTime);
    this.graph = this.encoder.graph;
    this.follower = new PathFollower(this.graph, this.reach.steps);
    const { readOtherTime = readEpochMilliseconds } = options;
    this.times = new Times(this.graph, this.follower, this.reach.timeRoute, readOtherTime);
  }

  clear(): void {
    this.encoder.clear();
    this.follower.forget();
    this.lastGraph = undefined;
  }

  forgetVerdicts(): void {
    this.graph.forgetVerdicts();
    this.follower.forget();
    this.lastGraph = undefined;
  }

  /** Judges the subjects that `isWanted` accepts, in the order of their first mention. */
  find(verdicts: Verdicts, isWanted: (node: number, index: number) => boolean): void {
    const bareNames: number[] = [];
    this.judgeSubjects(verdicts, 0, this.graph.subjectCount, bareNames, isWanted);
    this.judgeNames(verdicts, bareNames);
  }

  /** Leaves the untyped names of graphs in `bareNames`, as they come last. */
  judgeSubjects(
    verdicts: Verdicts,
    from: number,
    to: number,
    bareNames: number[],
    isWanted?: (node: number, index: number) => boolean,
  ): void {
    const { graph } = this;
    for (let index = from; index < to; index++) {
      const node = graph.subject(index);
      const typing = this.typingOf(node);
      if (isWanted !== undefined && !isWanted(node, index)) continue;
      const isBareName = graph.isMarked(node, Mark.graphName) && !graph.isMarked(node, Mark.inOwnGraph);
      if (isBareName && typing.types.length === 0) bareNames.push(node);
      else this.judge(node, typing, verdicts);
    }
  }

  /** Such a name is merely the time of its graph's events, if there are any. */
  judgeNames(verdicts: Verdicts, bareNames: readonly number[]): void {
    for (const name of bareNames) {
      if (!this.graph.isMarked(name, Mark.hasEvent)) this.judge(name, this.classes.untyped, verdicts);
    }
  }

  read(node: number, path: Path): Value | Unfinished {
    if (this.reach.wholeStep >= 0) {
      if (isWholeEvent(path)) return this.wholeEventAt(node, false).properties;
      if (isLiterals(path) && isWholeEvent({ steps: path.steps.slice(1) }))
        return this.wholeEventAt(node, true).literals;
    }
    const route = this.reach.routes[path.id];
    const split = this.stepsToNodes[path.id];
    if (split === undefined) return this.follower.read(node, route, this.takesAll[path.id]);
    return this.follower.links(node, route.slice(0, split), route.slice(split), this.takesAll[path.id]);
  }

  private wholeEventAt(event: number, wantsLiterals: boolean): WholeEvent {
    const { graph, reach, options } = this;
    const isEvent = (node: number): boolean =>
      this.typingOf(node).isNamed || (!graph.isMarked(node, Mark.time) && this.times.own(node) !== null);
    const nesting = { hasMessages: options.hasMessages === true, isEvent };
    return new WholeEvent(graph, Label.step + reach.wholeStep, event, nesting, wantsLiterals);
  }

  textOf(triples: readonly Triple[]): string {
    return triples.map(this.options.writeTriple ?? nquadsText).join('\n');
  }

  private typingOf(node: number): Typing {
    const { graph, classes } = this;
    let typing = classes.untyped;
    for (let edge = graph.firstEdge(node); edge !== NO_EDGE; edge = graph.nextEdge(edge)) {
      const label = graph.label(edge);
      if (label === Label.type) typing = classes.extend(typing, this.follower.text(graph.value(edge)));
      else if (label === Label.impliedType) typing = classes.imply(typing, this.follower.text(graph.value(edge)));
    }
    return typing;
  }

  private judge(node: number, typing: Typing, verdicts: Verdicts): void {
    const { graph } = this;
    if (!typing.isNamed && graph.isMarked(node, Mark.time)) return;
    const name = graph.graphOf(node);
    const timing = this.times.own(node) ?? this.borrowedTime(node, name, typing);
    if (timing === null) return;
    if (typeof timing === 'number') verdicts.event(node, timing, typing);
    else if (typing.isNamed || this.options.needs.anyType) {
      verdicts.fault(node, { cause: timing.cause, message: `${nodeText(graph.texts.text(node))}: ${timing.message}` });
    }
    if (name >= 0) graph.mark(name, Mark.hasEvent);
  }

  private borrowedTime(node: number, name: number, { isNamed, types }: Typing): Timing {
    const lent = name >= 0 && (isNamed || types.length > 0) ? this.timeOfGraph(name) : null;
    const timing = lent !== null && (isNamed || !lent.hasTimedNode) ? lent.timing : null;
    return isNamed ? (timing ?? this.times.onlyDateTime(node) ?? NO_TIME) : timing;
  }

  private timeOfGraph(name: number): GraphTime {
    const { graph, times } = this;
    if (this.lastGraph?.name !== name) {
      const hasTimedNode =
        graph.isMarked(name, Mark.hasTimedNode) || (graph.isMarked(name, Mark.inOwnGraph) && times.own(name) !== null);
      this.lastGraph = { name, timing: times.ofGraph(name), hasTimedNode };
    }
    return this.lastGraph;
  }
}
