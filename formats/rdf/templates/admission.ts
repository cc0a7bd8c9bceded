// Tells a stream of the records that have gone round it as rows.
import { type EventBatch, reorderRows } from '../../../events/batch.js';
import type { Description } from '../events/description.js';
import type { TripleStream } from '../events/stream.js';
import { FIRST_HASH, HOLE_FROM, HOLE_TO, NODE_FIELDS, SECOND_HASH } from './record-code.js';
import type { Layout, Streak } from './record-template.js';
import { shortTextOf } from './run.js';

/** What the stream must be told of a record. It is plain data. */
export interface Admission {
  /** Which of the record's mentions is its subject or graph, or -1 if that is anonymous. */
  readonly root: number;
  /** What the stream would know of it afterwards, packed. */
  readonly state: number;
  readonly size: number;
  /** The mentions at which paths go on, with what the stream would know of them. */
  readonly reads: readonly { readonly mention: number; readonly like: Pick<Description, 'link' | 'isPrivate'> }[];
}

export class Gate {
  constructor(private readonly stream: TripleStream) {}

  /** Ends what is open, for a streak's first record. False if that has to go through the stream. */
  opensFor({ layout, ledger }: Streak, admission: Admission): boolean {
    const root = placeIn(layout, admission.root);
    return this.makesWay(root < 0 ? -1 : root + FIRST_HASH, ledger);
  }

  /** Tells an idle stream of the records, up to one with a node that it knows. Gives their number. */
  admit({ layout, count, ledger }: Streak, admission: Admission, bytes: Uint8Array): number {
    const { descriptions } = this.stream;
    const root = placeIn(layout, admission.root);
    const reads = admission.reads.map(({ mention, like }) => {
      const place = placeIn(layout, mention);
      return { place, like, prefix: layout.nodes[place / NODE_FIELDS].prefix };
    });
    for (let record = 0, entry = 0; record < count; record++, entry += layout.stride) {
      const first = root < 0 ? 0 : ledger[entry + root + FIRST_HASH];
      const second = root < 0 ? 0 : ledger[entry + root + SECOND_HASH];
      if (root >= 0 && !descriptions.isNew(first, second)) return record;
      for (let at = 0; at < reads.length; at++) {
        const { place, like, prefix } = reads[at];
        const hole = shortTextOf(bytes, ledger[entry + place + HOLE_FROM], ledger[entry + place + HOLE_TO]);
        if (!descriptions.readUndescribed(prefix + hole, like)) return record;
      }
      if (root >= 0) descriptions.noteEnded(first, second, admission.state);
      descriptions.count(admission.size);
    }
    return count;
  }

  /** Ends what is open. False unless the root, whose hashes are at this place if it has a name, is new. */
  makesWay(root: number, hashes: Int32Array): boolean {
    const { stream } = this;
    if (root >= 0 && !stream.descriptions.isNew(hashes[root], hashes[root + 1])) return false;
    if (stream.isIdle) return true;
    stream.endOpen();
    return stream.isIdle && this.makesWay(root, hashes);
  }
}

/** Where a node's fields are in a record's part of the ledger. Negative if it is not there. */
function placeIn({ nodes }: Layout, mention: number): number {
  return NODE_FIELDS * nodes.findIndex((node) => node.mention === mention);
}

/** The order within a message means nothing, so the events of each of the batch's last records go by time. */
export function sortRecords(batch: EventBatch, { layout: { rows }, count }: Streak): void {
  if (rows === 1) return;
  const { times, length } = batch;
  const from = length - count * rows;
  const order = new Int32Array(length - from);
  for (let at = 0; at < order.length; at++) {
    let place = at;
    for (; place % rows > 0 && times[order[place - 1]] > times[from + at]; place--) order[place] = order[place - 1];
    order[place] = from + at;
  }
  if (order.some((row, at) => row !== from + at)) reorderRows(batch, from, length, order);
}
