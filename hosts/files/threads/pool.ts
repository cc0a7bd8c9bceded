// Worker threads that read blocks. Any number of inputs can share them.
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { PlainRules } from './plain-rules.js';
import type { Job, Reply, Request } from './protocol.js';

/** With more, the engine cannot take the events as fast as they come. */
const MAX_THREADS = 6;
/** A thread repays its start only with this much to read. */
export const BYTES_PER_THREAD = 6 * 2 ** 20;
/** A thread has this many blocks in hand, so that it is not idle while the main thread is busy. */
export const BLOCKS_PER_THREAD = 6;

export interface PoolOptions {
  /** The default is one less than the machine has cores. */
  readonly threads?: number;
  /** The script that they run. */
  readonly entry?: URL;
}

/** One job's way to the threads. */
export interface Channel<Task, Result> {
  /** Null if no thread has room. */
  send(task: Task): Promise<Result> | null;
  close(): void;
}

class Thread {
  isReady = false;
  /** Those that it was sent last. */
  rules: PlainRules | undefined;
  failure: Error | undefined;
  readonly waiting: ((reply: Reply) => void)[] = [];
  readonly worker: Worker;
  readonly started: Promise<void>;

  constructor(entry: URL, formats: readonly string[]) {
    // A host program's flags, such as `--input-type`, may be invalid for a thread.
    this.worker = new Worker(entry, { workerData: formats, execArgv: [] });
    this.started = new Promise((resolve) => this.waiting.push(() => resolve()));
    this.worker.on('message', (reply: Reply) => {
      this.isReady = true;
      this.waiting.shift()?.(reply);
      if (this.waiting.length === 0) this.worker.unref();
    });
    this.worker.on('error', (error: Error) => {
      this.failure = error;
      for (const settle of this.waiting.splice(0)) settle({ error });
    });
  }

  ask(request: Request): Promise<Reply> {
    this.worker.ref();
    this.worker.postMessage(request);
    return new Promise((resolve) => this.waiting.push(resolve));
  }
}

export class ReaderPool {
  private readonly threads: Thread[] = [];
  private jobs = 0;

  constructor(private readonly options: PoolOptions = {}) {}

  get size(): number {
    return this.threads.length;
  }

  /** Starts as many threads as so much input repays. They load the readers of these formats first. */
  expect(bytes: number, formats: readonly string[]): void {
    const worthwhile = Math.floor(bytes / BYTES_PER_THREAD);
    if (worthwhile <= this.size) return;
    const { threads = Math.min(availableParallelism() - 1, MAX_THREADS) } = this.options;
    const { entry = new URL('./block-worker.cjs', import.meta.url) } = this.options;
    while (this.size < Math.min(threads, worthwhile)) this.threads.push(new Thread(entry, formats));
  }

  /** Until then, `send` gives null. */
  async started(): Promise<void> {
    await Promise.all(this.threads.map(({ started }) => started));
  }

  /** Each thread's answers go, in their order, through a function of its own from `newReceiver`. */
  open<Task, Packed, Result>(
    job: Job,
    rules: PlainRules | undefined,
    newReceiver: () => (packed: Packed) => Result,
  ): Channel<Task, Result> {
    const id = this.jobs++;
    const receivers = new Map<Thread, (packed: Packed) => Result>();
    const sendTo = async (thread: Thread, task: Task): Promise<Result> => {
      const opening = receivers.has(thread) ? undefined : { job, rules: rules === thread.rules ? undefined : rules };
      if (opening?.rules) thread.rules = rules;
      const receive = receivers.get(thread) ?? newReceiver();
      receivers.set(thread, receive);
      const reply = await thread.ask({ id, opening, task });
      if ('error' in reply) throw reply.error;
      return receive(reply.packed as Packed);
    };
    return {
      send: (task) => {
        const thread = this.idlest();
        return thread === undefined ? null : sendTo(thread, task);
      },
      close: () => {
        for (const { worker } of receivers.keys()) worker.postMessage({ id } satisfies Request);
      },
    };
  }

  /** Blocks that are under way get no answer. */
  close(): void {
    for (const { worker } of this.threads.splice(0)) void worker.terminate();
  }

  private idlest(): Thread | undefined {
    let idlest: Thread | undefined;
    for (const thread of this.threads) {
      if (thread.failure) throw thread.failure;
      if (thread.isReady && thread.waiting.length < (idlest?.waiting.length ?? BLOCKS_PER_THREAD)) idlest = thread;
    }
    return idlest;
  }
}
