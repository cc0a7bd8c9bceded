import type { Unfinished } from '../../../events/event.js';
import type { Path } from '../../../values/name.js';
import type { Value } from '../../../values/value.js';
import { Label } from './encoder.js';
import type { EventFinder, RdfEvent, RdfSink, Verdicts } from './finder.js';
import { Kind, NO_EDGE, TEXT_SCOPE } from './graph.js';
import { termOfIri } from './terms.js';
import type { Texts } from './texts.js';
import type { Fault } from './times.js';
import { type Excerpt, Transcript } from './transcript.js';
import { MAX_QUOTED_LINKS, nodeText, type TripleSink } from './triple.js';

/** Sends the document's triples once more. */
export type Replay = (sink: TripleSink) => Promise<void>;

/** Bounds the memory for the texts of rejected events. More take another reading. */
const REJECTIONS_PER_REPLAY = 500_000;

/** Most ids are never read, so they stay outside the heap. */
class NodeId {
  constructor(
    private readonly texts: Texts,
    private readonly node: number,
  ) {}

  toString(): string {
    return termOfIri(this.texts.text(this.node));
  }
}

/** Reads from the document's graph when asked. */
class DocumentEvent implements RdfEvent {
  constructor(
    private readonly finder: EventFinder,
    private readonly node: number,
    readonly time: number,
    readonly types: readonly string[],
  ) {}

  get id(): NodeId {
    return new NodeId(this.finder.graph.texts, this.node);
  }

  get isNode(): boolean {
    return true;
  }

  get isGraph(): boolean {
    return true;
  }

  get file(): string {
    return this.finder.options.file;
  }

  get line(): number {
    return this.finder.graph.line(this.node);
  }

  get text(): string {
    return briefText(this.finder.graph.texts.text(this.node));
  }

  read(path: Path): Value | Unfinished {
    return this.finder.read(this.node, path);
  }
}

/**
 * Hands over the events of a document that the finder takes, in the order of their first mention. Triples that no rule
 * reaches were dropped, so a rejection has its event's whole text only with `replay`.
 */
export class DocumentEvents {
  /** The rejections that wait for the end. */
  readonly refused: { readonly node: number; readonly fault: Fault }[] = [];
  private readonly bareNames: number[] = [];
  private judged = 0;

  constructor(
    private readonly finder: EventFinder,
    private readonly replay?: Replay,
  ) {}

  /** Those among the first subjects, before the document's end. They hold unless the graph becomes stale. */
  giveEarly(sink: RdfSink, subjects: number): void {
    this.finder.judgeSubjects(this.verdicts(sink, true), this.judged, subjects, this.bareNames);
    this.judged = subjects;
  }

  /** The rest. `beforeNames` is called once only the untyped names of graphs are left. */
  async finish(sink: RdfSink, beforeNames?: () => void): Promise<void> {
    const { finder, replay, refused, bareNames } = this;
    const verdicts = this.verdicts(sink, replay !== undefined);
    for (const { node, fault } of refused.splice(0)) verdicts.fault(node, fault);
    finder.judgeSubjects(verdicts, this.judged, finder.graph.subjectCount, bareNames);
    beforeNames?.();
    finder.judgeNames(verdicts, bareNames);
    while (replay !== undefined && refused.length > 0) {
      const batch = refused.splice(0, REJECTIONS_PER_REPLAY);
      const transcript = new Transcript((triples) => finder.textOf(triples));
      const excerpts = batch.map(({ node }) => excerptOf(finder, node, transcript));
      await replay(transcript);
      for (const [at, { node, fault }] of batch.entries()) this.reject(sink, node, fault, excerpts[at].text());
    }
  }

  private verdicts(sink: RdfSink, rejectsLater: boolean): Verdicts {
    const { finder } = this;
    return {
      event: (node, time, { types }) => sink.event(new DocumentEvent(finder, node, time, types)),
      fault: (node, fault) =>
        rejectsLater
          ? this.refused.push({ node, fault })
          : this.reject(sink, node, fault, briefText(finder.graph.texts.text(node))),
    };
  }

  private reject(sink: RdfSink, node: number, fault: Fault, text: string): void {
    const { options, graph } = this.finder;
    sink.reject({ ...fault, file: options.file, line: graph.line(node), text });
  }
}

export function briefText(node: string): string {
  return `# ${nodeText(node)}`;
}

/** The event's triples, those of the nodes that rules reach from it, and those about its graph's name. */
function excerptOf({ graph }: EventFinder, event: number, transcript: Transcript): Excerpt {
  const name = graph.graphOf(event);
  const nodes = new Set([event]);
  const labels = new Set<number>();
  for (const node of nodes) {
    // Each step is taken from one node only, so a chain of events is not followed to its end.
    const taken = new Set(labels);
    for (
      let edge = graph.firstEdge(node);
      edge !== NO_EDGE && nodes.size < MAX_QUOTED_LINKS;
      edge = graph.nextEdge(edge)
    ) {
      if (graph.kind(edge) !== Kind.node || graph.label(edge) < Label.time || taken.has(graph.label(edge))) continue;
      if (graph.texts.scope(graph.value(edge)) === TEXT_SCOPE) continue;
      labels.add(graph.label(edge));
      nodes.add(graph.value(edge));
    }
  }
  if (name >= 0) nodes.add(name);
  const names = [...nodes].map((node) => graph.texts.text(node));
  return transcript.ask(name < 0 ? '' : graph.texts.text(name), names, graph.line(event));
}
