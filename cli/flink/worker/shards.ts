// A worker's part as a detector: the shards of one subtask.
import { groupsOf } from '../../../cluster/groups.js';
import { Shard, type ShardSetup, type ShardState } from '../../../cluster/shard.js';
import { DEFAULT_MAX_DELAY } from '../../input/options.js';
import type { Render } from '../../output/formats.js';
import type { LoadedProgram } from '../../program.js';
import type { Job } from '../job.js';
import type { Answer } from './answer.js';

/** Of a shard's state and its batches. Every later release reads this version. */
const STATE_VERSION = 1;

export class Shards {
  private readonly setup: ShardSetup;
  private readonly byIndex = new Map<number, Shard>();

  constructor(
    private readonly job: Job,
    { program, startOptions }: LoadedProgram,
    private readonly answer: Answer,
    render: Render,
  ) {
    this.setup = {
      groups: groupsOf(program, startOptions.knowledge),
      ownPaths: program.plan.paths.length,
      maxDelay: job.values['max-delay'] ?? DEFAULT_MAX_DELAY,
      startOptions: { ...startOptions, onDetection: (detection) => answer.add('detections', render(detection)) },
      reject: (rejection, preamble) => answer.reject(rejection, preamble),
    };
  }

  /** `saved` is empty for a shard that has no state yet. */
  restore(index: number, saved: string): void {
    const { version = STATE_VERSION, state }: { version?: number; state?: ShardState } = JSON.parse(saved || '{}');
    if (version !== STATE_VERSION) throw new Error('the savepoint needs a newer release of Cepra');
    this.byIndex.set(index, new Shard(index, this.setup, state));
  }

  /** Waits for the calls that the batch makes, so that no checkpoint passes one that may yet fail. */
  async take(index: number, batch: string): Promise<void> {
    const shard = this.shardAt(index);
    shard.take(JSON.parse(batch));
    await shard.settled();
  }

  save(index: number): void {
    this.answer.send('state', JSON.stringify({ version: STATE_VERSION, state: this.shardAt(index).save() }));
  }

  async end(index: number): Promise<void> {
    const shard = this.shardAt(index);
    shard.end(this.job.values.drain);
    await shard.settled();
    this.answer.note({ totals: { events: shard.events, counts: shard.counts() } });
  }

  private shardAt(index: number): Shard {
    return this.byIndex.get(index) as Shard;
  }
}
