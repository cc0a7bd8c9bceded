// Adds a block that was read apart to the reader of the whole document.
import { batchWith, type EventBatch } from '../../../events/batch.js';
import { Unfinished } from '../../../events/event.js';
import { shiftLines } from '../../../formats/batch-reader.js';
import type { BlankNames } from '../../../formats/rdf/events/blanks.js';
import type { RdfReader } from '../../../formats/rdf/reader.js';
import type { InputRejection } from '../../../formats/reader.js';
import { Iri } from '../../../values/value.js';
import type { GraphBlock } from './graph-blocks.js';

export function mergeBlock(
  rdf: RdfReader,
  { graph, rows, anonymous, anonymousCount, names, rejections, lines }: GraphBlock,
  reject: (rejection: InputRejection) => void,
): void {
  const { finder, resumable, held } = rdf;
  const { blanks } = resumable.driver;
  const before = (resumable.nextLine() as number) - 1;
  finder.graph.absorb(graph, before, (id) =>
    id < anonymous.length && anonymous[id] > 0 ? blanks.numbered(blanks.count + anonymous[id]) : null,
  );
  const batches = rows.batches.map((batch) => placed(batch, before, blanks));
  held?.add({ ...rows, batches });
  for (const type of names.types) finder.options.onType?.(type);
  for (const property of names.properties) finder.options.onProperty?.(property);
  for (const rejection of rejections) reject({ ...rejection, line: before + rejection.line });
  resumable.skipTo(before + lines + 1);
  blanks.count += anonymousCount;
}

/** Rows that were read apart, after so many lines and the anonymous nodes that `blanks` has counted. */
export function placed(batch: EventBatch, lines: number, blanks: BlankNames): EventBatch {
  shiftLines(batch, lines);
  return batchWith(batch, { others: batch.others.map((other) => renumbered(other, blanks)) });
}

/** An id or a cell. */
function renumbered(other: unknown, blanks: BlankNames): unknown {
  if (other instanceof Iri) return new Iri(renumbered(other.text, blanks) as string);
  if (other instanceof Unfinished) {
    const open = other.open.map((end) => ({ ...end, node: renumbered(end.node, blanks) as Iri }));
    return new Unfinished(other.found, open);
  }
  const number = typeof other === 'string' ? blanks.numberOf(other) : 0;
  return number > 0 ? blanks.numbered(blanks.count + number) : other;
}
