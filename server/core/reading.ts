import { basename } from 'node:path';
import { FutureGuard } from '../../formats/future-guard.js';
import { Fault, type InputEvent, type InputRejection, type ReadOptions, rejectionOf } from '../../formats/reader.js';
import { formatNamed, type InputFormat } from '../../formats/table.js';
import type { Batch, Setup } from './entries.js';
import type { Rules } from './rules.js';

export interface ReadBatch {
  /** In time order. */
  readonly events: readonly InputEvent[];
  readonly rejections: readonly InputRejection[];
}

const DEFAULT_TYPE = 'Event';
const NO_ROOM = new Fault('far-future', "its time is ahead of this machine's clock, and too much is waiting already");

/** A batch has arrived whole, so it is read as a document: order within it does not matter. Changes nothing. */
export async function readBatch(batch: Batch, { setup, program, knowledge }: Rules): Promise<ReadBatch> {
  const events: InputEvent[] = [];
  const rejections: InputRejection[] = [];
  const { notAfter = Number.POSITIVE_INFINITY } = batch;
  const event = (read: InputEvent): void => {
    if (read.time <= notAfter) events.push(read);
    else rejections.push(rejectionOf(read, NO_ROOM));
  };
  const reject = (rejection: InputRejection): void => void rejections.push(rejection);
  const sink = new FutureGuard({ event, reject }, batch.latest, () => batch.at);
  const options: ReadOptions = {
    ...setup.reading,
    type: batch.type ?? setup.reading.type ?? DEFAULT_TYPE,
    file: `batch${batch.number}`,
    blankScope: `batch${batch.number}`,
    stream: false,
    needs: program.needs,
    prefixes: program.plan.prefixes,
    knowledge,
    readRelative: contextReader(setup),
    reread: () => [batch.text],
  };
  const reader = (await (formatNamed(batch.format) as InputFormat).load())(options, sink);
  await reader.write(batch.text);
  await reader.end();
  return { events: events.sort((a, b) => a.time - b.time), rejections };
}

/** What comes over the network can name only the contexts that the server was started with, and no file. */
export function contextReader({ contexts }: Setup): ReadOptions['readRelative'] {
  return async (reference) => {
    const name = basename(reference);
    if (!Object.hasOwn(contexts, name)) throw new Error(`the server was not started with --context ${name}`);
    return contexts[name];
  };
}
