// A reader thread's entry: answers the pool's requests in their order.
import { on } from 'node:events';
import { availableParallelism } from 'node:os';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { RulesInUse } from '../../../formats/open.js';
import { isRdfFormat } from '../../../formats/rdf/syntaxes.js';
import { formatNamed, type InputFormat } from '../../../formats/table.js';
import { serveMessages } from './messages.js';
import { rulesFrom } from './plain-rules.js';
import type { Job, Reply, Request, Serve } from './protocol.js';
import { serveRecords } from './record-blocks.js';

/**
 * Once a thread has handed memory over, V8 checks each use of a typed array, which costs it more than a copy. That pays
 * only where many threads wait for the one that would receive the copies.
 */
const HANDS_OVER = availableParallelism() > 3;

const port = parentPort as MessagePort;
const jobs = new Map<number, Serve>();
let rules: RulesInUse | undefined;

async function open(job: Job): Promise<Serve> {
  switch (job.kind) {
    case 'records':
      return serveRecords(job, rules as RulesInUse);
    case 'messages':
      return serveMessages(rules as RulesInUse);
    case 'graph':
      return (await import('./graph-blocks.js')).serveGraph(job, rules as RulesInUse);
    case 'streaks':
      return (await import('./streak-blocks.js')).serveStreaks(job, rules as RulesInUse);
  }
}

async function answer({ id, opening, task }: Request): Promise<void> {
  if (opening?.rules) rules = await rulesFrom(opening.rules);
  if (opening) jobs.set(id, await open(opening.job));
  const [packed, buffers] = await (jobs.get(id) as Serve)(task as never);
  port.postMessage({ packed } satisfies Reply, HANDS_OVER ? buffers : []);
}

for (const format of (workerData as string[]).map(formatNamed) as InputFormat[]) {
  if (isRdfFormat(format.name)) await (await import('./graph-blocks.js')).loadGraphReader(format.name);
  else await format.load();
}
port.postMessage({ packed: null } satisfies Reply);
for await (const [request] of on(port, 'message') as AsyncIterable<[Request]>) {
  if (request.task === undefined) jobs.delete(request.id);
  else await answer(request).catch((error) => port.postMessage({ error } satisfies Reply));
}
