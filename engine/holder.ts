// Holds the events that must wait. Pushed ones go into a timing wheel, which takes and gives single events cheaply. All
// else goes into batches, which take less memory. What is in a batch has come before all that is in the wheel.
import { bytesPerRow } from '../events/batch.js';
import { BatchBuilder } from '../events/builder.js';
import type { SourceEvent } from '../events/event.js';
import { HeldEvent } from '../runtime/dispatch/held-event.js';
import type { Kind, KindTable } from '../runtime/dispatch/kinds.js';
import type { EventId } from '../runtime/state/entry.js';
import { isMemoryShort } from '../runtime/state/memory.js';
import { ReorderBuffer } from '../stream/reorder-buffer.js';
import { TimingWheel } from '../stream/timing-wheel.js';

/** Rows are sorted within their batch, and only merged across batches. */
export const ROWS_PER_BATCH = 8192;
const WAITING_BETWEEN_MEMORY_CHECKS = 20_000;
/** More copies would outgrow the processor's cache, and rows take less memory. */
const MOST_IN_WHEEL = 2 ** 14;

export class Holder {
  readonly batches = new ReorderBuffer();
  readonly wheel: TimingWheel<HeldEvent>;
  /** How many more events pass the wheel by, after it has refused one. */
  private bypassing: number;
  /** It holds for one table of kinds, which decides what is read from an event. */
  private builder: BatchBuilder | undefined = undefined;
  private kinds: KindTable | undefined = undefined;
  /** A list of copies to use again, which spares the garbage collector and the processor's cache. */
  private spare: HeldEvent | null = null;
  private nextMemoryCheck = WAITING_BETWEEN_MEMORY_CHECKS;

  constructor(maxDelay: number) {
    this.wheel = new TimingWheel(maxDelay);
    this.bypassing = maxDelay > 0 ? 0 : Number.MAX_SAFE_INTEGER;
  }

  /** Infinity if nothing waits. */
  get nextTime(): number {
    const { first } = this.wheel;
    if (first === null) return this.batches.nextTime;
    return this.batches.size === 0 ? first.time : Math.min(first.time, this.batches.nextTime);
  }

  copyOf({ holding }: Kind, data: object, id: EventId, time: number): HeldEvent {
    const event = this.spare ?? new HeldEvent(holding);
    this.spare = event.next;
    event.next = null;
    event.holding = holding;
    event.id = id;
    event.time = time;
    holding.copy(data, event.cells);
    return event;
  }

  /** For a copy that nothing reads any more. */
  recycle(event: HeldEvent): void {
    event.next = this.spare;
    this.spare = event;
  }

  hold(event: HeldEvent): void {
    const { wheel } = this;
    if (this.bypassing === 0 && wheel.size + this.batches.size < MOST_IN_WHEEL && wheel.add(event)) return;
    this.bypassing = (this.bypassing || ROWS_PER_BATCH) - 1;
    this.holdInBatch(event);
  }

  holdInBatch(event: HeldEvent): void {
    this.spill();
    this.checkMemory(event.holding.table);
    this.addCopy(event);
  }

  holdSource(event: SourceEvent, kinds: KindTable): void {
    this.spill();
    this.checkMemory(kinds);
    const builder = this.builderFor(kinds);
    const { types, isNode, isGraph } = event;
    const row = addRow(builder, builder.schemas.numberOf({ file: '', types, isNode, isGraph }), event);
    const { batch } = builder;
    for (const [column, path] of builder.schemas.paths[batch.schemaOf[row]].entries()) {
      builder.setAsIs(batch.columns[column], row, event.read(path));
    }
    this.batches.append(batch, row);
  }

  /** Moves the wheel's events into batches. */
  spill(): void {
    while (this.wheel.size > 0) this.addCopy(this.wheel.shift());
  }

  /** Lets go of rules that have been replaced, which copies and the builder lead to. */
  forgetRules(): void {
    this.spill();
    this.spare = null;
    this.builder = undefined;
    this.kinds = undefined;
  }

  private addCopy(event: HeldEvent): void {
    const { holding, cells } = event;
    const builder = this.builderFor(holding.table);
    if (holding.schemas !== builder.schemas) {
      holding.schemas = builder.schemas;
      holding.schema = builder.schemas.numberOf(holding.shape);
    }
    const row = addRow(builder, holding.schema, event);
    const { batch } = builder;
    for (let column = 0; column < holding.width; column++) builder.setAsIs(batch.columns[column], row, cells[column]);
    this.batches.append(batch, row);
    this.recycle(event);
  }

  private builderFor(kinds: KindTable): BatchBuilder {
    if (this.builder === undefined || this.kinds !== kinds) {
      this.kinds = kinds;
      this.builder = new BatchBuilder((types) => kinds.source(types).paths);
    }
    if (this.builder.batch.length === ROWS_PER_BATCH) this.builder.seal();
    return this.builder;
  }

  /** Throws while there is still the memory to say why. */
  private checkMemory(kinds: KindTable): void {
    const { size } = this.batches;
    if (size < this.nextMemoryCheck) return;
    if (isMemoryShort(size * bytesPerRow(this.builderFor(kinds).batch))) {
      const remedy = 'Shorten the delay (maxDelay), or give Node more memory';
      throw new RangeError(`${size.toLocaleString('en')} events wait to be put in order. ${remedy}.`);
    }
    this.nextMemoryCheck = size + WAITING_BETWEEN_MEMORY_CHECKS;
  }
}

function addRow(builder: BatchBuilder, schema: number, { id, time }: { id: EventId; time: number }): number {
  const row = builder.addRow(schema, time, 0);
  builder.setAsIs(builder.batch.ids, row, id);
  return row;
}
