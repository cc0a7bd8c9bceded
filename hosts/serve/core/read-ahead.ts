// Large messages are read on other threads while they wait for their turn. What a message means depends on its number
// and on the rules, which are known only then, so a result that was made on a wrong guess is dropped.
import { type MessageEvents, type MessageTask, messageReceiver } from '../../files/threads/messages.js';
import { delayOptimiser } from '../../files/threads/optimiser.js';
import { type PlainRules, plainRulesOf } from '../../files/threads/plain-rules.js';
import { type Channel, ReaderPool } from '../../files/threads/pool.js';
import type { Message } from './entries.js';
import { taskOf } from './reading.js';
import type { Rules } from './rules.js';

/** For less, the way to another thread and back costs more than it saves: with nothing else to do, and with a queue. */
const [LEAST_ALONE, LEAST_QUEUED] = [2 ** 18, 2 ** 15];
/** A message is taken to be followed by this many as large. */
const MORE_TO_COME = 5;
/** The others may need what only the main thread has, such as JSON-LD's contexts. */
const FORMATS = new Set(['jsonl', 'json', 'csv', 'ntriples', 'nquads', 'turtle', 'trig', 'rdf']);

/** Gives the events if they are those of the message with this number, under the rules as they are now. */
export type EarlyReading = (number: number) => Promise<MessageEvents | undefined>;

export class ReadAhead {
  private readonly pool = new ReaderPool();
  private job: { readonly rules: PlainRules; readonly channel: Channel<MessageTask, MessageEvents> } | undefined;
  /** By the memory that they read. */
  private readonly underWay = new Map<ArrayBufferLike, Promise<unknown>>();
  private bytes = 0;
  private hasStarted: Promise<void> | undefined;

  constructor(private readonly rules: Rules) {}

  /** Undefined if the message is better read in its turn. A thread's fault, too, leaves it to be read then. */
  start(message: Message, isQueued: boolean): EarlyReading | undefined {
    const { rules } = this;
    const { readerSetup } = rules;
    const { length, buffer } = message.body;
    if (length < (isQueued ? LEAST_QUEUED : LEAST_ALONE) || !FORMATS.has(message.format)) return undefined;
    this.bytes += length;
    const size = this.bytes + MORE_TO_COME * length;
    this.pool.expect(size, [message.format]);
    const plain = this.pool.size > 0 ? plainRulesOf(rules.inUse) : undefined;
    if (plain === undefined) return undefined;
    const task = taskOf(message, readerSetup);
    const reading = this.send(plain, { ...task, options: { ...task.options, size } }).catch(() => undefined);
    this.underWay.set(
      buffer,
      reading.then(() => this.underWay.delete(buffer)),
    );
    return async (number) => {
      const holds = number === message.number && readerSetup === rules.readerSetup;
      return holds && plain === plainRulesOf(rules.inUse) ? reading : undefined;
    };
  }

  /** Resolves once no thread reads these bytes. A reading goes on even if its result is dropped. */
  async doneWith({ buffer }: Buffer): Promise<void> {
    await this.underWay.get(buffer);
  }

  private async send(rules: PlainRules, task: MessageTask): Promise<MessageEvents | undefined> {
    // Reading here meanwhile would make this thread compile and optimise a reader too.
    this.hasStarted ??= delayOptimiser(this.pool);
    await this.hasStarted;
    if (this.job?.rules !== rules) {
      this.job?.channel.close();
      this.job = { rules, channel: this.pool.open({ kind: 'messages' }, rules, messageReceiver) };
    }
    return this.job.channel.send(task) ?? undefined;
  }
}
