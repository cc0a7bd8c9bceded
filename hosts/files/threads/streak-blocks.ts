// Finds the streaks of alike records in a block of an RDF stream, and writes their rows. It knows nothing of what came
// before, so the reader of the stream decides whether they count.
import type { EventBatch } from '../../../events/batch.js';
import type { RulesInUse } from '../../../formats/open.js';
import type { RdfReader } from '../../../formats/rdf/reader.js';
import { type Admission, sortRecords } from '../../../formats/rdf/templates/admission.js';
import type { RecordTemplate, Streak } from '../../../formats/rdf/templates/record-template.js';
import { type StreamPlan, TAIL } from '../../../formats/rdf/templates/stream-rows.js';
import { type PackedBatch, Packer, Unpacker } from '../../../stream/transfer.js';
import { NEWLINE } from '../split.js';
import { blockReaderFor, type RdfJob } from './graph-blocks.js';
import type { Serve } from './protocol.js';

/** A shorter streak does not repay a batch of its own. */
const LEAST_RECORDS = 24;

export interface StreakJob extends RdfJob {
  readonly kind: 'streaks';
  readonly declaredTime: string | undefined;
  /** Alike records, from which the template is learnt. */
  readonly sample: Uint8Array;
}

/** Its lines are numbered from 0, and its anonymous nodes from 1. */
export interface FoundStreak<Batch = EventBatch> extends Streak {
  /** Where the alike record before it starts, and where its own first one does. */
  readonly from: number;
  readonly start: number;
  readonly admission: Admission;
  readonly batch: Batch;
}

export async function serveStreaks(job: StreakJob, rules: RulesInUse): Promise<Serve> {
  const reader = await blockReaderFor(job, rules, { stream: true }, () => {});
  const rdf = reader.reader as RdfReader;
  if (job.declaredTime !== undefined) rdf.finder.predicates.chooseTime(job.declaredTime);
  await reader.write(job.sample);
  reader.take();
  const template = rdf.streamRows?.streaks?.template;
  const packer = new Packer();
  return async (bytes: Uint8Array) => {
    const streaks = template === undefined ? [] : streaksIn(bytes, template);
    return [streaks.map((streak) => ({ ...streak, batch: packer.pack(streak.batch) })), []];
  };
}

function streaksIn(bytes: Uint8Array, template: RecordTemplate<StreamPlan>): FoundStreak[] {
  const { layout, plan, builder, run } = template;
  const { scanner } = run;
  const found: FoundStreak[] = [];
  const parts: Int32Array[] = [];
  const take = (streak: Streak): number => {
    sortRecords(builder.batch, streak);
    parts.push(streak.ledger.slice(0, streak.count * layout.stride));
    return streak.count;
  };
  scanner.load(bytes, false);
  const nextLine = (at: number): number => scanner.bytes.subarray(0, bytes.length).indexOf(NEWLINE, at) + 1;
  for (let from = nextLine(0); from > 0; ) {
    const start = template.endOfFirst(scanner, from);
    if (start < 0) {
      from = nextLine(from);
      continue;
    }
    scanner.firstLine = scanner.breaks = run.blanks.count = 0;
    template.writeAll(scanner, start, { ahead: TAIL, take });
    const ledger = joined(parts.splice(0));
    const count = ledger.length / layout.stride;
    if (count >= LEAST_RECORDS)
      found.push({ from, start, layout, count, ledger, admission: plan.admission, batch: builder.seal() });
    else if (count > 0) builder.seal();
    from = template.matchedTo;
  }
  return found;
}

function joined(parts: readonly Int32Array[]): Int32Array {
  const whole = new Int32Array(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** For the answers of one thread. */
export function streakReceiver(): (packed: FoundStreak<PackedBatch>[]) => FoundStreak[] {
  const unpacker = new Unpacker();
  return (streaks) => streaks.map((streak) => ({ ...streak, batch: unpacker.unpack(streak.batch) }));
}
