// From what a sender sent to its events, of which the pipeline then takes those that are in time. Changes no state.
import type { DeclaredOptions } from '../../../formats/declarations.js';
import { InputError, type InputRejection } from '../../../formats/reader.js';
import type { InputFormat } from '../../../formats/table.js';
import { messageOf } from '../refusal.js';
import type { Settings } from '../settings.js';
import { isZipped, plainOf, unmarked } from '../text.js';
import type { BackPressure } from './back-pressure.js';
import type { Message, MessageOrigin } from './entries.js';
import { type EarlyReading, ReadAhead } from './read-ahead.js';
import { judged, nameOf, type ReadMessage } from './reading.js';
import type { State } from './state.js';

/** A message as it comes from its sender. */
export interface Arrival {
  readonly source: string;
  readonly format: InputFormat;
  readonly bytes: Buffer;
  readonly type?: string;
  readonly declared?: DeclaredOptions;
  /** A message with the key of an earlier one is a retry. */
  readonly key?: string;
  /** The sender vouches that this is no retry. The key is only noted. */
  readonly isFirstTry?: boolean;
  readonly origin?: MessageOrigin;
  /** Its source's position. It is stored in the same commit, or by itself if the message is refused for good. */
  readonly record?: readonly [key: string, text: string];
  /** It is lines of UTF-8 that a source has cut or joined, so it is no heartbeat and `--max-body` does not apply. */
  readonly isLines?: boolean;
}

export interface Receipt {
  readonly accepted: number;
  readonly rejected: number;
  readonly duplicate?: true;
  readonly rejections?: readonly Pick<InputRejection, 'line' | 'cause' | 'message'>[];
}

export class Messages {
  readonly ahead: ReadAhead;

  constructor(
    private readonly state: State,
    private readonly pressure: BackPressure,
    private readonly settings: Pick<Settings, 'rejects' | 'maxBody'>,
  ) {
    this.ahead = new ReadAhead(state.rules);
  }

  /** As the next message, or the one after so many `others`. */
  numbered({ format, type, declared, origin }: Arrival, body: Buffer, at: number, others = 0): Message {
    const { clock, messages } = this.state;
    const notAfter = this.pressure.hasRoomAhead ? undefined : clock.present;
    const number = messages + others + 1;
    return {
      version: 2,
      number,
      format: format.name,
      type,
      declared,
      origin,
      body,
      at,
      latest: clock.latest,
      notAfter,
    };
  }

  /** For a message that has so many `others` before it. */
  readAhead(arrival: Arrival, at: number, others: number): EarlyReading | undefined {
    if (isZipped(arrival.bytes)) return undefined;
    return this.ahead.start(this.numbered(arrival, unmarked(arrival.bytes), at, others), others > 0);
  }

  /** Ascending. None if it cannot be read. */
  async timesOf(arrival: Arrival): Promise<Float64Array> {
    try {
      const body = await plainOf(arrival.bytes, this.settings.maxBody, arrival.format.name);
      return (await this.state.read(this.numbered(arrival, body, Date.now()))).times;
    } catch {
      return new Float64Array();
    }
  }

  /** One that cannot be read to its end is rejected whole. */
  async read(message: Message, early: EarlyReading | undefined): Promise<ReadMessage> {
    const { state } = this;
    try {
      const events = early && (await early(message.number));
      const read = events ? judged(message, events, state.watermark) : await state.read(message);
      const lacksTexts = read.rejections.length > 0 && this.settings.rejects !== undefined;
      return lacksTexts ? await state.read(message, true) : read;
    } catch (error) {
      const { reason = messageOf(error), line = 1 } = error instanceof InputError ? error : {};
      const text = message.body.toString(message.format === 'parquet' ? 'latin1' : 'utf8');
      const rejection = { cause: 'malformed', message: reason, file: nameOf(message), line, text };
      return { batches: [], times: new Float64Array(), rejections: [rejection] };
    }
  }
}
