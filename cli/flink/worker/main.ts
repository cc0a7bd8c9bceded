// The Node child of one Flink subtask. Its argument is the job's bundle.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { framesOf, REQUESTS } from '../../../cluster/flink/frames.js';
import type { StartOptions } from '../../../index.js';
import { reasonOf } from '../../errors.js';
import { OUTPUT_FORMATS } from '../../output/formats.js';
import { type LoadedProgram, loadProgram } from '../../program.js';
import { JOB_FILE, type Job, RULES_FILE } from '../job.js';
import { Answer } from './answer.js';
import { Parser } from './parser.js';
import { Shards } from './shards.js';

/** Of the failures of lookups and functions, each worker reports this many. */
const ERRORS_NOTED = 5;

async function load(bundle: string, { values }: Job, answer: Answer): Promise<LoadedProgram> {
  const [knowledge, plugin] = [values.knowledge, values.plugin].map((files) => files.map((file) => join(bundle, file)));
  const loaded = await loadProgram(join(bundle, RULES_FILE), { ...values, knowledge, plugin }, () => {});
  let errors = 0;
  const listeners: StartOptions = {
    onWarning: (warning) => answer.note({ warning }),
    onError: (error) => {
      // A call is made again after a restart. A lookup or function has given null, as in any run.
      if (error.detection !== undefined) answer.fail(reasonOf(error));
      else if (++errors <= ERRORS_NOTED) answer.note({ error: reasonOf(error) });
    },
  };
  return { ...loaded, startOptions: { ...loaded.startOptions, ...listeners } };
}

async function serve(bundle: string, answer: Answer): Promise<void> {
  const job: Job = JSON.parse(readFileSync(join(bundle, JOB_FILE), 'utf8'));
  const loaded = await load(bundle, job, answer);
  const parser = new Parser(job, loaded, answer);
  const shards = new Shards(job, loaded, answer, await OUTPUT_FORMATS.jsonl());
  for await (const { tag, shard, timestamp, body } of framesOf(process.stdin)) {
    if (tag === REQUESTS.parse) await parser.parse(body, timestamp);
    else if (tag === REQUESTS.restore) shards.restore(shard, body);
    else if (tag === REQUESTS.take) await shards.take(shard, body);
    else if (tag === REQUESTS.save) shards.save(shard);
    else await shards.end(shard);
    answer.finish();
  }
  await loaded.close();
}

// Standard output is the pipe to the adapter, so what a plugin prints goes to the task manager's log.
Object.defineProperty(process, 'stdout', { value: process.stderr });
const answer = new Answer();
try {
  await serve(process.argv[2], answer);
} catch (error) {
  // With a closed pipe the task is being cancelled, and there is no one to tell.
  if ((error as NodeJS.ErrnoException).code !== 'EPIPE') answer.send('fatal', reasonOf(error));
}
process.exit();
