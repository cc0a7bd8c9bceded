// Large messages lie in files beside the database, which would copy, check, compress and rewrite them several times.
/// <reference lib="es2024.sharedmemory" />
import { constants, open, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { flushFolder } from './files.js';

/** From here on, a file of its own repays its two flushes. */
export const LARGE_BODY = 2 ** 18;

/** Direct writes are of whole blocks, from memory that starts at one. */
const BLOCK = 4096;
const rooms = new WeakSet<ArrayBufferLike>();

/**
 * Memory that threads share. A body at its start goes to the disk directly, since a copy in the system's cache would
 * cost more than receiving it. Only the part that has been written to takes memory.
 */
export function roomForBody(bytes: number): Buffer {
  const length = Math.ceil(bytes / BLOCK) * BLOCK;
  // A buffer that may grow has pages of its own.
  const room = new SharedArrayBuffer(length, { maxByteLength: length });
  rooms.add(room);
  return Buffer.from(room, 0, length);
}

/** A large message's text, which need not stay in memory. */
export interface BodyFile {
  readonly entry: number;
  readonly length: number;
  readonly checksum: number;
  /** Resolves once the file is on disk. */
  readonly written: Promise<void>;
  read(): Promise<Buffer>;
}

/** Each file is called by the number of its entry. One that a crash has left without an entry is written over. */
export class Bodies {
  private takesDirect = constants.O_DIRECT !== undefined;

  constructor(private readonly path: string) {}

  write(entry: number, body: Buffer, checksum = crc32(body)): BodyFile {
    const written = this.store(entry, body);
    // Whoever needs the file meets the failure.
    written.catch(() => {});
    const read = (): Promise<Buffer> => written.then(() => this.read(entry, checksum));
    return { entry, length: body.length, checksum, written, read };
  }

  async read(entry: number, checksum: number): Promise<Buffer> {
    const file = join(this.path, String(entry));
    const body = await readFile(file);
    if (crc32(body) !== checksum) throw new Error(`entry ${entry} of the journal is damaged in ${file}`);
    return body;
  }

  async dropBefore(entry: number, spared: ReadonlySet<number>): Promise<void> {
    for (const name of await readdir(this.path)) {
      if (Number(name) < entry && !spared.has(Number(name))) await rm(join(this.path, name));
    }
  }

  private async store(entry: number, body: Buffer): Promise<void> {
    const name = join(this.path, String(entry));
    if (!this.takesDirect || !rooms.has(body.buffer) || body.byteOffset > 0) return this.put(name, body, 0);
    try {
      await this.put(name, body, constants.O_DIRECT);
    } catch (error) {
      // Not every file system has it.
      if ((error as NodeJS.ErrnoException).code !== 'EINVAL') throw error;
      this.takesDirect = false;
      await this.put(name, body, 0);
    }
  }

  private async put(name: string, body: Buffer, direct: number): Promise<void> {
    const file = await open(name, constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | direct);
    try {
      const bytes = direct
        ? Buffer.from(body.buffer, 0, Math.ceil(body.length / BLOCK) * BLOCK).fill(0, body.length)
        : body;
      // `writeFile` would come back to this busy thread after every 512 KB.
      for (let at = 0; at < bytes.length; ) at += (await file.write(bytes, at)).bytesWritten;
      if (bytes.length > body.length) await file.truncate(body.length);
      await Promise.all([file.sync(), flushFolder(this.path)]);
    } finally {
      await file.close();
    }
  }
}
