import { setTimeout } from 'node:timers/promises';
import type { Log } from '../log.js';
import { messageOf, Refusal } from '../refusal.js';
import type { Folder } from '../store/folder.js';

const FIRST_RETRY = 250;
const LONGEST_RETRY = 30_000;

/** Somewhere that detections are pushed to. */
export interface Target {
  /** Its place among the detections is stored under this name. */
  readonly name: string;
  /** Whether detections are kept until it has had them, past `--keep-detections`. */
  readonly isOwed: boolean;
  /** Cuts detections into deliveries, each with the number of them that it deals with. */
  deliveries(lines: readonly string[]): Iterable<Delivery>;
}

export interface Delivery {
  readonly count: number;
  /** Is called again after a failure, unless that is an `Undeliverable`. */
  send?(signal: AbortSignal): Promise<unknown>;
}

/** The receiver will never take this one, and it must not block those behind it. */
export class Undeliverable extends Error {}

/** Delivers the stored detections to one target, in order and at least once. */
export class Outlet {
  /** The first detection that has not been delivered. */
  position: number;
  failures = 0;
  undeliverable = 0;
  /** What went wrong, while the target keeps failing. */
  problem: string | null = null;
  private savedPosition: number | undefined;
  private readonly key: string;

  /** A new target starts with the detections to come. */
  constructor(
    readonly target: Target,
    private readonly folder: Folder,
    private readonly log: Log,
  ) {
    this.key = `outlet/${target.name}`;
    const saved = folder.store.database.getSync(this.key);
    this.savedPosition = saved && Number(saved.toString());
    this.position = this.savedPosition ?? folder.detections.end;
  }

  get pending(): number {
    return this.folder.detections.end - this.position;
  }

  async save(): Promise<void> {
    if (this.position === this.savedPosition) return;
    this.savedPosition = this.position;
    await this.folder.store.note(this.key, Buffer.from(String(this.position)));
  }

  /** Ends with an `AbortError` at the signal. */
  async run(signal: AbortSignal): Promise<void> {
    const { detections } = this.folder;
    for (;;) {
      try {
        for await (const { lines } of detections.follow(this.position, signal)) {
          for (const delivery of this.target.deliveries(lines)) {
            if (delivery.send) await this.deliver(delivery, signal);
            this.position += delivery.count;
          }
        }
      } catch (error) {
        const missed = detections.start - this.position;
        if (!(error instanceof Refusal && missed > 0)) throw error;
        this.log.error({ outlet: this.target.name, missed }, 'fell behind by more than --keep-detections');
        this.undeliverable += missed;
        this.position += missed;
      }
    }
  }

  private async deliver(delivery: Delivery, signal: AbortSignal): Promise<void> {
    const outlet = this.target.name;
    for (let wait = FIRST_RETRY; ; wait = Math.min(2 * wait, LONGEST_RETRY)) {
      signal.throwIfAborted();
      try {
        await delivery.send?.(signal);
        this.problem = null;
        return;
      } catch (error) {
        signal.throwIfAborted();
        this.failures++;
        if (error instanceof Undeliverable) {
          this.undeliverable++;
          this.log.error({ outlet }, `given up: ${error.message}`);
          return;
        }
        this.problem = messageOf(error);
        this.log.warn({ outlet, retryInMs: wait }, `delivery failed: ${this.problem}`);
        await setTimeout(wait, undefined, { signal });
      }
    }
  }
}
