// Where an input can be cut into parts that are read apart: blocks for threads, and pieces for a cluster.
import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import type { BatchReader } from '../../formats/batch-reader.js';
import { type Input, openReader, type ReadingOptions, type RulesInUse } from '../../formats/open.js';
import { InputError } from '../../formats/reader.js';
import { LOG_FORMATS } from '../../formats/table.js';
import { attempt } from '../errors.js';
import { type InputFile, readerBeside } from './file.js';
import { contentOf, isGzip } from './text.js';

export const PIECE_BYTES = 2 ** 24;
const SCAN_BYTES = 2 ** 20;
const GZIP_RATIO = 8;
const MAX_LEAD_LINES = 1000;
/** How far back from a block's end a better cut than its last line break is sought. */
const SEARCH_BYTES = 2 ** 16;
export const [NEWLINE, RETURN] = [0x0a, 0x0d];
const QUOTE = 0x22;

/**
 * Gives the length of the whole records in bytes that start with one, or 0. For all but formats of single lines that
 * is a guess, which the reader of the block confirms.
 */
export type Cut = (bytes: Buffer) => number;

const afterLine: Cut = (bytes) => bytes.lastIndexOf(NEWLINE) + 1;

export const CUTS: Readonly<Record<string, Cut | undefined>> = {
  jsonl: afterLine,
  ...Object.fromEntries(LOG_FORMATS.map((name) => [name, afterLine])),
  csv: afterRow,
  ntriples: afterLine,
  nquads: afterLine,
  turtle: afterLast(/^.*\.[ \t\r]*\n/s),
  trig: afterLast(/^.*\}[ \t\r]*\n/s),
};

/** The formats whose records each make an event, whatever the other records say. */
export function hasRecords({ name }: InputFile['format']): boolean {
  return ['jsonl', 'csv', ...LOG_FORMATS].includes(name);
}

/** A guess at how much of a file's content threads could read. */
export function bytesToShare({ name, format, size }: InputFile, stream: boolean): number {
  const canShare = hasRecords(format) || (!stream && CUTS[format.name] !== undefined);
  return canShare ? (size ?? 0) * (/\.gz$/i.test(name) ? GZIP_RATIO : 1) : 0;
}

function afterLast(statements: RegExp): Cut {
  return (bytes) => {
    for (const span of [SEARCH_BYTES / 64, SEARCH_BYTES]) {
      const from = Math.max(0, bytes.length - span);
      const match = statements.exec(bytes.toString('latin1', from));
      if (match !== null) return from + match[0].length;
    }
    return afterLine(bytes);
  };
}

/** A line break after an odd number of quotes is within a cell, unless one of them is a stray. */
function afterRow(bytes: Buffer): number {
  const end = afterLine(bytes);
  const firstQuote = bytes.indexOf(QUOTE);
  if (firstQuote < 0) return end;
  let quotes = 0;
  for (let at = firstQuote; at < end; at++) quotes += +(bytes[at] === QUOTE);
  for (let at = end - 1; at >= 0 && at > end - SEARCH_BYTES; at--) {
    if (bytes[at] === QUOTE) quotes--;
    else if (bytes[at] === NEWLINE && quotes % 2 === 0) return at + 1;
  }
  return end;
}

/** Bytes of a file that are sure to start and end between two records. It is plain data. */
export interface Piece extends Pick<Input, 'resume'> {
  readonly start: number;
  readonly end: number;
}

/** Cuts a regular file into pieces of about `size` bytes. Where that is not safe, the rest stays one piece. */
export async function piecesOf(
  file: InputFile,
  rules: RulesInUse,
  options: ReadingOptions,
  size = PIECE_BYTES,
): Promise<Piece[]> {
  const whole = { start: 0, end: file.size as number };
  const descriptor = attempt(`read ${file.name}`, () => openSync(file.path as string, 'r'));
  try {
    // In the hour that a zone repeats, a time's reading depends on the one before it.
    if (!hasRecords(file.format) || whole.end <= size || options.timeZone !== undefined) return [whole];
    const buffer = Buffer.allocUnsafe(Math.min(SCAN_BYTES, size));
    const linesAt = (start: number): Buffer => {
      const bytes = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
      return bytes.subarray(0, afterLine(bytes));
    };
    const input = { name: file.name, format: file.format, stream: false, chunks: () => [] };
    const head = linesAt(0);
    const opening = isGzip(head) ? undefined : await openingOf(head, await openReader(input, rules, options, () => {}));
    if (opening === undefined) return [whole];
    const cuts = sureCuts(linesAt, whole.end, size, buffer.length, file.format.name);
    return cuts.map(({ start, lines }, index) => ({
      start,
      end: cuts[index + 1]?.start ?? whole.end,
      resume: index === 0 ? undefined : { ...opening, position: { ...opening.position, lines } },
    }));
  } finally {
    closeSync(descriptor);
  }
}

/** What `openInput` needs to read a piece. */
export function pieceInput(file: InputFile, { start, end, resume }: Piece): Omit<Input, 'stream'> {
  const bytes = (): AsyncIterable<Uint8Array> => createReadStream(file.path as string, { start, end: end - 1 });
  return {
    name: file.name,
    format: file.format,
    readRelative: readerBeside(file),
    resume,
    chunks: () => (start === end ? [] : contentOf(bytes(), file.name)),
  };
}

/** The lines up to the first event, and the conventions that the whole head shows. */
async function openingOf(head: Buffer, reader: BatchReader): Promise<Input['resume']> {
  try {
    await reader.write(head);
  } catch (error) {
    // The reader of the whole file will report it.
    if (error instanceof InputError) return undefined;
    throw error;
  }
  const { position } = reader;
  const [first] = reader.take();
  if (position === undefined || first === undefined) return undefined;
  const count = first.lines[0];
  if (count > MAX_LEAD_LINES) return undefined;
  return { lead: `${new TextDecoder().decode(head).split('\n', count).join('\n')}\n`, position };
}

/**
 * Counts lines, as ids and rejections have them, and so stops at a lone CR, a quote that outlasts its line or
 * another of Zeek's headers.
 * Flink's savepoints number the pieces, so the cuts must stay where they are.
 */
function sureCuts(
  linesAt: (start: number) => Buffer,
  fileSize: number,
  pieceBytes: number,
  blockBytes: number,
  format: string,
): { start: number; lines: number }[] {
  const cuts = [{ start: 0, lines: 0 }];
  for (let start = 0, lines = 0, last = 0; fileSize - last > pieceBytes; ) {
    const block = linesAt(start);
    const hasLoneReturn = block.includes(RETURN) && /\r(?!\n)/.test(block.toString('latin1'));
    const hasOpenQuote =
      format === 'csv' && block.includes(QUOTE) && !/^[^"]*(?:"[^"\n]*"[^"]*)*$/.test(block.toString('latin1'));
    const hasHeader = format === 'zeek' && start > 0 && /^#(?!close)/m.test(block.toString('latin1'));
    if (block.length === 0 || hasLoneReturn || hasOpenQuote || hasHeader) break;
    for (let at = block.indexOf(NEWLINE); at >= 0; at = block.indexOf(NEWLINE, at + 1)) lines++;
    start += block.length;
    if (start < fileSize && start - last > pieceBytes - blockBytes) {
      cuts.push({ start, lines });
      last = start;
    }
  }
  return cuts;
}
