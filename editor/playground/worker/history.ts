import { stringify } from 'lossless-json';
import { createJsonLinesReader } from '../../../formats/json/readers.js';
import { type CreateReader, InputError } from '../../../formats/reader.js';
import { CompileError } from '../../../index.js';
import { type HistoryEvent, parseHistory } from '../../../tools/rule-tests/history.js';

/** Reads the notation of rule tests, by way of JSON Lines. Its times are its own, whatever the options say. */
export const createHistoryReader: CreateReader = (options, sink) => {
  const lines = createJsonLinesReader({ ...options, time: 'time', timeUnit: 'ms' }, sink);
  let text = '';
  return {
    vocabulary: lines.vocabulary,
    write(chunk): void {
      text += chunk;
    },
    async end(): Promise<void> {
      await lines.write(
        eventsIn(text, options.file)
          .map((event) => stringify(event))
          .join('\n'),
      );
      await lines.end();
    },
  };
};

function eventsIn(text: string, file: string): HistoryEvent[] {
  try {
    return parseHistory(text);
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const [{ message, line }] = error.diagnostics;
    throw new InputError(message, file, line);
  }
}
