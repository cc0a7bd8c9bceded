import { LimitError } from '../../../index.js';
import type { Log } from '../log.js';
import { messageOf } from '../refusal.js';
import type { Settings } from '../settings.js';
import type { Folder } from '../store/folder.js';
import type { Pipeline } from './pipeline.js';

/** Small entries cost more to replay than their bytes tell. */
const ENTRY_WEIGHT = 1024;
/** A snapshot copies the large messages that wait, which costs about as much as taking them did. */
const STORED_PER_COPIED = 4;

/** Takes snapshots, and deletes what they and the consumers have made needless. */
export class Upkeep {
  private weightAtLast: number;

  constructor(
    private readonly pipeline: Pipeline,
    private readonly folder: Folder,
    private readonly settings: Settings,
    /** The first detection that a consumer must still get. All before it may go once this resolves. */
    private readonly firstOwed: () => Promise<number>,
    private readonly log: Log,
  ) {
    this.weightAtLast = folder.snapshots.position * ENTRY_WEIGHT;
  }

  /** A large state is saved less often, so that snapshots take a bounded share of the time. */
  async runIfDue(): Promise<void> {
    const copied = this.pipeline.state.waiting.files.reduce((sum, { length }) => sum + length, 0);
    const { lastSize } = this.folder.snapshots;
    const interval = Math.max(this.settings.snapshotEvery, 2 * lastSize, STORED_PER_COPIED * copied);
    await this.makeRoom();
    if (this.weight() - this.weightAtLast >= interval) await this.run();
  }

  /** If it fails, the journal still has everything. */
  async run(): Promise<void> {
    const { journal, snapshots, detections, receipts } = this.folder;
    if (journal.length === snapshots.position) return;
    this.weightAtLast = this.weight();
    try {
      const [position, pieces] = await this.pipeline.snapshot();
      const first = await snapshots.save(position, pieces);
      await journal.dropBefore(first, new Set(this.pipeline.state.waiting.files.map(({ entry }) => entry)));
      await detections.dropBefore(Math.min(detections.end - this.settings.keepDetections, await this.firstOwed()));
      await receipts.forgetOld(this.pipeline.state.messages);
      this.log.debug({ position, bytes: snapshots.lastSize }, 'snapshot taken');
    } catch (error) {
      this.log.error(`cannot take a snapshot, so the journal is kept: ${messageOf(error)}`);
    }
  }

  /** The last resort. It never runs beside a snapshot, which would keep the stopped rule's events in memory. */
  private async makeRoom(): Promise<void> {
    const { pipeline } = this;
    const largest = pipeline.pressure.heap.isFull ? pipeline.state.rules.largest() : undefined;
    if (largest) await pipeline.stop([largest.name, LimitError.outOfMemory(largest, largest.size).message]);
  }

  private weight(): number {
    const { store, journal } = this.folder;
    return journal.replayed + store.written + journal.length * ENTRY_WEIGHT;
  }
}
