// Acknowledged events that wait for the clock. Their messages stay with them, so that changed rules get them whole.
// A large message's text stays in its file.
import { setImmediate } from 'node:timers/promises';
import {
  bytesPerRow,
  type Column,
  type EventBatch,
  type Schema,
  type Slice,
  selectRows,
  withOwnDictionary,
} from '../../../events/batch.js';
import { ReorderBuffer } from '../../../stream/reorder-buffer.js';
import { fromBytes, toBytes } from '../../batch-bytes.js';
import type { BodyFile } from '../store/bodies.js';
import type { Message, Piece, ReaderSetup, SavedState } from './entries.js';
import type { Rereader } from './rereading.js';

/** What a message takes in memory however short its text is. */
const MESSAGE_OVERHEAD = 4096;

export type WaitingMessage = Message<Buffer | BodyFile>;

interface Origin {
  message: WaitingMessage;
  readonly setup: ReaderSetup;
  readonly size: number;
  /** Its batches that still have events to give. */
  open: number;
}

type WaitingBatch = EventBatch & { readonly origin: Origin };

interface SavedMessage {
  readonly message: Omit<Message, 'body'>;
  /** A place in the snapshot's list of them. */
  readonly setup: number;
  readonly batches: readonly EventBatch[];
}

export class Waiting {
  /** The bytes of the messages and their batches. */
  size = 0;
  private readonly buffer = new ReorderBuffer<WaitingBatch>();
  private readonly filed = new Map<Origin, BodyFile>();

  static restore({ messages, setups }: SavedState['waiting'], nextPiece: () => Buffer): Waiting {
    const waiting = new Waiting();
    for (let count = 0; count < messages; count++) {
      const { message, setup, batches } = fromBytes<SavedMessage>(nextPiece());
      waiting.add({ ...message, body: nextPiece() }, setups[setup], batches);
    }
    return waiting;
  }

  get events(): number {
    return this.buffer.size;
  }

  get nextTime(): number {
    return this.buffer.nextTime;
  }

  /** Those that hold the texts of waiting messages. */
  get files(): BodyFile[] {
    return [...this.filed.values()];
  }

  /** Each batch is sorted. */
  add(message: WaitingMessage, setup: ReaderSetup, batches: readonly EventBatch[]): void {
    const full = batches.filter(({ length }) => length > 0);
    if (full.length === 0) return;
    const rowBytes = full.reduce((sum, batch) => sum + batch.length * bytesPerRow(batch), 0);
    const origin = { message, setup, size: MESSAGE_OVERHEAD + message.body.length + rowBytes, open: full.length };
    this.size += origin.size;
    if ('entry' in message.body) this.filed.set(origin, message.body);
    for (const batch of full) this.buffer.add(waitingBatch(batch, origin));
  }

  /** The next events up to a time: in time order, and by arrival where times are equal. */
  shift(until: number): Slice | null {
    const slice = this.buffer.shift(until);
    if (slice === null) return null;
    const { length, origin } = slice.batch;
    if (slice.to === length && --origin.open === 0) {
      this.size -= origin.size;
      this.filed.delete(origin);
    }
    return slice;
  }

  countUpTo(time: number): number {
    let count = 0;
    for (const { batch, from, to } of this.buffer.slices) {
      for (let row = from; row < to && batch.times[row] <= time; row++) count++;
    }
    return count;
  }

  /** Comes before a change that may need `reread`, so that a file that cannot be read leaves all as it was. */
  async loadTexts(): Promise<void> {
    for (const [origin, file] of this.filed) {
      origin.message = { ...origin.message, body: await file.read() };
      this.filed.delete(origin);
    }
  }

  /** The same events for other rules. Only messages with events of a schema that `concerns` them are read again. */
  async reread(rereader: Rereader, concerns: (schema: Schema) => boolean): Promise<Waiting> {
    const waiting = new Waiting();
    for (const [{ message, setup }, slices] of this.byMessage()) {
      const isConcerned = slices.some(({ batch }) => batch.schemas.some(concerns));
      waiting.add(
        message,
        setup,
        isConcerned ? await rereader.batchesFor(message as Message, setup, slices) : slices.map(rest),
      );
      if (isConcerned) await setImmediate();
    }
    return waiting;
  }

  /** Batches never change, so the pieces can be made at any later time. */
  save(): { head: SavedState['waiting']; pieces: Iterable<Piece> } {
    const all = this.byMessage();
    const setups = [...new Set(Array.from(all.keys(), ({ setup }) => setup))];
    function* pieces(): Generator<Piece> {
      for (const [origin, slices] of all) {
        const { body, ...message } = origin.message;
        const batches = slices.map((slice) => withOwnDictionary(rest(slice)));
        const saved: SavedMessage = { message, setup: setups.indexOf(origin.setup), batches };
        all.delete(origin);
        yield toBytes(saved);
        yield 'entry' in body ? body.read() : body;
      }
    }
    return { head: { messages: all.size, setups }, pieces: pieces() };
  }

  /** In the order of arrival. */
  private byMessage(): Map<Origin, Slice<WaitingBatch>[]> {
    const all = new Map<Origin, Slice<WaitingBatch>[]>();
    for (const slice of this.buffer.slices.sort((a, b) => a.rank - b.rank)) {
      if (!all.get(slice.batch.origin)?.push(slice)) all.set(slice.batch.origin, [slice]);
    }
    return all;
  }
}

/** Spelt out, so that the rules' optimised code meets objects of one shape, whichever thread has read them. */
function waitingBatch(batch: EventBatch, origin: Origin): WaitingBatch {
  const { length, schemas, dictionary, schemaOf, times, lines, text, others } = batch;
  const [ids, ...columns] = [batch.ids, ...batch.columns].map(({ tags, cells }): Column => ({ tags, cells }));
  return { length, schemas, dictionary, schemaOf, times, lines, ids, columns, text, others, originalOf: null, origin };
}

/** What is left of a batch, as one of its own. */
function rest({ batch: { origin: _, ...batch }, from, to }: Slice<WaitingBatch>): EventBatch {
  if (from === 0) return batch;
  return selectRows(
    batch,
    Array.from({ length: to - from }, (_, row) => from + row),
  );
}
