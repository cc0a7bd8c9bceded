// All that the journal's entries act on. Given the same entries, it comes out the same.
import { type EventBatch, type Schema, selectRows } from '../../../events/batch.js';
import type { Clock } from '../../../stream/clock.js';
import type { Version1State } from '../store/migration.js';
import {
  BEFORE_ALL,
  type Change,
  type Entry,
  type Message,
  type Piece,
  type SavedState,
  type Setup,
  type Step,
} from './entries.js';
import { eventsOf, judged, type ReadMessage } from './reading.js';
import { Rereader } from './rereading.js';
import { Rules, type RulesContext, textsOf } from './rules.js';
import { Waiting, type WaitingMessage } from './waiting.js';

export class State {
  waiting = new Waiting();
  /** Digests of the files as they were last loaded. */
  files: SavedState['files'] = {};
  /** The number of the last message. */
  messages = 0;
  /** Earlier events are late. */
  watermark = BEFORE_ALL;
  /** Events that have gone to the rules in this process. */
  released = 0;

  private constructor(
    readonly rules: Rules,
    readonly clock: Clock,
    private readonly context: RulesContext,
  ) {}

  static first(setup: Setup, clock: Clock, context: RulesContext): State {
    const rules = new Rules(
      { setup: { ...setup, params: undefined }, hasKnowledge: false, shed: [], failures: [], lastCounts: [] },
      context,
    );
    return new State(rules, clock, context);
  }

  static restore(pieces: Generator<Buffer>, clock: Clock, context: RulesContext): State {
    const next = (): Buffer => pieces.next().value;
    const saved: SavedState = JSON.parse(next().toString());
    const waiting = Waiting.restore(saved.waiting, next);
    const knowledge = next();
    const tables = (saved.rules.tables ?? []).map((name) => [name, next()] as const);
    const state = new State(new Rules(saved.rules, context, knowledge, textsOf(pieces), tables), clock, context);
    clock.restore(saved.clock);
    return Object.assign(state, { waiting, files: saved.files, messages: saved.messages, watermark: saved.watermark });
  }

  /** Version 1 has only the texts of waiting messages, which are read with the rules and options of the snapshot. */
  static async ofVersion1(saved: Version1State, clock: Clock, context: RulesContext): Promise<State> {
    const { knowledge, engine, lastCounts = [], ...rest } = saved.rules;
    const head = { ...rest, lastCounts, hasKnowledge: knowledge !== null };
    const state = new State(new Rules(head, context, Buffer.from(knowledge ?? ''), engine), clock, context);
    for (const { batch, from } of saved.held.toSorted((a, b) => a.batch.number - b.batch.number)) {
      const { text, ...head } = batch;
      const message = { ...head, body: Buffer.from(text) };
      const { batches } = await state.read(message);
      const rowsLeft = ({ times, length }: EventBatch): number[] =>
        [...times.subarray(0, length).keys()].filter((row) => times[row] >= from);
      state.admit(message, { batches: batches.map((batch) => selectRows(batch, rowsLeft(batch))) });
    }
    clock.restore(saved.clock);
    return Object.assign(state, { files: saved.files, messages: saved.batches, watermark: saved.horizon });
  }

  /** The next time at which the clock would find something to do. */
  get nextDue(): number {
    return Math.min(this.waiting.nextTime, this.rules.engine.nextDue);
  }

  /** Changes nothing. */
  async read(message: Message, keepsRejections = false): Promise<ReadMessage> {
    const { readerSetup, inUse } = this.rules;
    return judged(message, await eventsOf(message, readerSetup, inUse, { keepsRejections }), this.watermark);
  }

  admit(message: WaitingMessage, { batches }: Pick<ReadMessage, 'batches'>): void {
    this.messages = message.number;
    this.waiting.add(message, this.rules.readerSetup, batches);
  }

  /** Where the clock runs on in silence, the watermark stops at the last thing that was due, to make few events late. */
  step(): Step {
    const { clock, rules } = this;
    const until = Math.max(BEFORE_ALL, clock.time);
    this.release(until);
    while (rules.engine.nextDue <= until) rules.advanceTo(rules.engine.nextDue);
    this.settle(Math.max(this.watermark, rules.engine.now, Math.floor(Math.min(until, clock.reached))));
    return { until, watermark: this.watermark, clock: clock.saveChanges() };
  }

  /** If it throws, nothing has changed. */
  async change(change: Change): Promise<void> {
    const { rules } = this;
    if (change.kind === 'rules' || change.kind === 'knowledge') await this.waiting.loadTexts();
    switch (change.kind) {
      case 'shed':
        return rules.setShed(change.rules);
      case 'rules':
        await this.reread(rules.replace(change.setup));
        break;
      case 'table':
        rules.setTable(change.name, change.text);
        break;
      case 'knowledge':
        if (rules.changeKnowledge(change)) await this.reread(() => true);
    }
    const kind = change.kind === 'table' ? `table ${change.name}` : change.kind;
    if (change.file !== undefined) this.files = { ...this.files, [kind]: change.file };
  }

  async replay(entry: Entry): Promise<void> {
    if (entry.kind === 'events') {
      const { kind: _kind, step: _step, failures: _failures, ...message } = entry;
      this.admit(message, await this.read(message));
    }
    if (entry.kind === 'events' || entry.kind === 'clock') {
      this.clock.restore(entry.step.clock);
      this.release(entry.step.until);
      this.settle(entry.step.watermark);
    } else await this.change(entry);
    for (const failure of entry.failures ?? []) this.rules.stop(failure);
  }

  /** The state of this moment. Each piece is made only when it is asked for. */
  save(): Iterable<Piece> {
    const { files, messages, watermark } = this;
    const [rules, waiting, clock] = [this.rules.save(), this.waiting.save(), this.clock.save()];
    const head: SavedState = { rules: rules.head, files, messages, watermark, waiting: waiting.head, clock };
    return chained([JSON.stringify(head)], waiting.pieces, [rules.knowledge], rules.tables, rules.engine);
  }

  private release(until: number): void {
    const { rules, waiting } = this;
    const before = waiting.events;
    rules.beginStep();
    for (let slice = waiting.shift(until); slice !== null; slice = waiting.shift(until)) rules.push(slice);
    this.released += before - waiting.events;
  }

  /** The stream starts with its first event, and not with the clock. */
  private settle(watermark: number): void {
    this.watermark = watermark;
    if (Number.isFinite(this.rules.engine.now)) this.rules.advanceTo(watermark);
  }

  private async reread(concerns: (schema: Schema) => boolean): Promise<void> {
    const rereader = new Rereader(this.rules.inUse);
    this.waiting = await this.waiting.reread(rereader, concerns);
    const { unreadable, firstFault } = rereader;
    if (unreadable === 0) return;
    const count = unreadable === 1 ? 'a waiting event' : `${unreadable.toLocaleString('en')} waiting events`;
    this.context.listener.onUnreadable(`What the changed rules cannot read of ${count} is null. See ${firstFault}`);
  }
}

function* chained<Item>(...lists: Iterable<Item>[]): Generator<Item> {
  for (const list of lists) yield* list;
}
