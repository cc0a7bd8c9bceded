// A snapshot's file is a run of frames: four bytes of length, a checksum, and one deflated piece. Length 0 ends it.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { constants, deflateRaw, deflateRawSync, gunzip, inflateRawSync, type ZlibOptions } from 'node:zlib';
import type { Piece } from '../core/entries.js';
import { messageOf } from '../refusal.js';
import { checkedContent, checksumOf } from './checksum.js';
import { writeWhole } from './files.js';
import type { Version1State } from './migration.js';

const FILE_NAME = /^snapshot-(\d+)\.(?:pieces|json\.gz)$/;
const LENGTH_BYTES = 4;
const QUICKLY = { level: constants.Z_BEST_SPEED };
/** Writing lets all else have a turn after this many milliseconds. */
const TURN = 10;
/** Compressing a longer piece, such as a message that waits, would cost more than all else that is done with it. */
const LONG_PIECE = 2 ** 18;

export interface Loaded {
  readonly position: number;
  readonly pieces?: Generator<Buffer>;
  readonly version1?: Version1State;
}

/** Files with the whole state after some entry of the journal. */
export class Snapshots {
  /** The entry that the newest sound snapshot follows; 0 if there is none. */
  position = 0;
  /** The length of the pieces that were saved last. */
  lastSize = 0;

  constructor(private readonly path: string) {}

  /** The newest that is sound. */
  async load(onDamage: (message: string) => void): Promise<Loaded> {
    for (const { file, position } of await this.files()) {
      try {
        const content = file.endsWith('.gz') ? { version1: await version1In(file) } : { pieces: piecesIn(file) };
        this.position = Math.max(this.position, position);
        return { position, ...content };
      } catch (error) {
        onDamage(`the snapshot ${file} is damaged (${messageOf(error)})`);
      }
    }
    return { position: 0 };
  }

  /** Keeps the one before as well, and gives its position: the journal is needed from there. */
  async save(position: number, pieces: Iterable<Piece>): Promise<number> {
    const before = this.position;
    await writeWhole(join(this.path, `snapshot-${position}.pieces`), this.framesOf(pieces));
    this.position = position;
    for (const old of await this.files()) if (old.position < before) await rm(old.file);
    return before;
  }

  private async *framesOf(pieces: Iterable<Piece>): AsyncGenerator<Buffer> {
    const parts: Buffer[] = [];
    let [number, turnEnd] = [0, performance.now() + TURN];
    this.lastSize = 0;
    for (const next of pieces) {
      const piece = next instanceof Promise ? await next : next;
      this.lastSize += piece.length;
      const isLong = piece.length > LONG_PIECE;
      const deflated = isLong ? await promisify(deflateRaw)(piece, asItIs(piece)) : deflateRawSync(piece, QUICKLY);
      const checksum = checksumOf(String(number++), deflated);
      parts.push(lengthOf(checksum.length + deflated.length), checksum);
      if (!isLong) parts.push(deflated);
      if (!isLong && performance.now() < turnEnd) continue;
      yield Buffer.concat(parts.splice(0));
      if (isLong) yield deflated;
      turnEnd = performance.now() + TURN;
    }
    yield Buffer.concat([...parts, lengthOf(0)]);
  }

  /** Newest first. */
  private async files(): Promise<{ file: string; position: number }[]> {
    const matches = (await readdir(this.path)).map((name) => FILE_NAME.exec(name)).filter((match) => match !== null);
    const files = matches.map(([name, position]) => ({ file: join(this.path, name), position: Number(position) }));
    return files.sort((a, b) => b.position - a.position || b.file.localeCompare(a.file));
  }
}

/** With room for the heads of its blocks, the result is written in one go and not copied. */
function asItIs({ length }: string | Buffer): ZlibOptions {
  return { level: constants.Z_NO_COMPRESSION, chunkSize: length + (length >> 8) };
}

function lengthOf(length: number): Buffer {
  const bytes = Buffer.alloc(LENGTH_BYTES);
  bytes.writeUInt32BE(length);
  return bytes;
}

/** Checks the whole file first, so that no state is built from a damaged one. */
function piecesIn(file: string): Generator<Buffer> {
  for (const _ of framesIn(file));
  return inflated(framesIn(file));
}

function* inflated(frames: Iterable<Buffer>): Generator<Buffer> {
  for (const frame of frames) yield inflateRawSync(frame);
}

/** The file is open only for each read, since the reader may stop anywhere. */
function* framesIn(file: string): Generator<Buffer> {
  const { size } = statSync(file);
  let at = 0;
  const read = (length: number): Buffer => {
    if (at + length > size) throw new Error('it is cut short');
    const [bytes, descriptor] = [Buffer.allocUnsafe(length), openSync(file, 'r')];
    try {
      at += readSync(descriptor, bytes, 0, length, at);
    } finally {
      closeSync(descriptor);
    }
    return bytes;
  };
  for (let number = 0, length = read(LENGTH_BYTES).readUInt32BE(); length > 0; number++) {
    const bytes = read(length + LENGTH_BYTES);
    const content = checkedContent(String(number), bytes.subarray(0, length));
    if (content === null) throw new Error(`piece ${number + 1} is altered`);
    length = bytes.readUInt32BE(length);
    yield content;
  }
  if (at < size || at === LENGTH_BYTES) throw new Error('a length in it is altered');
}

async function version1In(file: string): Promise<Version1State> {
  return JSON.parse((await promisify(gunzip)(await readFile(file))).toString());
}
