// Large messages lie in files beside the database, which would copy, check, compress and rewrite them several times.
import { open, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { flushFolder } from './files.js';

/** From here on, a file of its own repays its two flushes. */
export const LARGE_BODY = 2 ** 18;

/** A large message's text, which need not stay in memory. */
export interface BodyFile {
  readonly entry: number;
  readonly length: number;
  readonly checksum: number;
  /** Resolves once the file is on disk. */
  readonly written: Promise<void>;
  read(): Promise<Buffer>;
  /** For a message that gets no entry. Its bytes would bring no snapshot nearer, and so could fill the disk. */
  discard(): Promise<void>;
}

/** Each file is called by the number of its entry. One that a crash has left without an entry is written over. */
export class Bodies {
  constructor(private readonly path: string) {}

  write(entry: number, body: Buffer, checksum = crc32(body)): BodyFile {
    const written = this.store(entry, body);
    // Whoever needs the file meets the failure.
    const ended = written.catch(() => {});
    const read = (): Promise<Buffer> => written.then(() => this.read(entry, checksum));
    const discard = (): Promise<void> => ended.then(() => rm(join(this.path, String(entry)), { force: true }));
    return { entry, length: body.length, checksum, written, read, discard };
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
    const file = await open(join(this.path, String(entry)), 'w');
    try {
      // `writeFile` would come back to this busy thread after every 512 KB.
      for (let at = 0; at < body.length; ) at += (await file.write(body, at)).bytesWritten;
      await Promise.all([file.sync(), flushFolder(this.path)]);
    } finally {
      await file.close();
    }
  }
}
