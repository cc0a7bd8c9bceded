import { crc32 } from 'node:zlib';
import type { Entry } from '../core/entries.js';
import { Series, type Store } from './store.js';

const ENTRIES = new Series('journal/');
const CHECKSUM_BYTES = 4;

/** All that has affected detections, in order. Entries count from 1. */
export class Journal {
  /** Bytes that `after` has read. */
  replayed = 0;

  private constructor(
    private readonly store: Store,
    /** The number of the last entry. */
    public length: number,
  ) {}

  static async open(store: Store): Promise<Journal> {
    const [last] = await store.database.keys({ ...ENTRIES.range(), reverse: true, limit: 1 }).all();
    return new Journal(store, last === undefined ? 0 : ENTRIES.numberOf(last));
  }

  append(entry: Entry): void {
    this.store.put(ENTRIES.key(++this.length), encode(entry));
  }

  /** Throws at an entry that is missing or damaged. */
  async *after(position: number): AsyncGenerator<Entry> {
    if (position > this.length) throw new Error(`the journal ends at entry ${this.length}, before the snapshot`);
    let number = position + 1;
    for await (const [key, bytes] of this.store.database.iterator(ENTRIES.range(number))) {
      if (key !== ENTRIES.key(number)) break;
      this.replayed += bytes.length;
      yield decode(bytes, number++);
    }
    if (number <= this.length) throw new Error(`the journal lacks entry ${number}, and no usable snapshot covers it`);
  }

  dropBefore(position: number): Promise<void> {
    return this.store.dropBefore(ENTRIES, position);
  }
}

/** A checksum, a line of JSON, and the entry's text as it came, which saves escaping it. */
function encode(entry: Entry): Buffer {
  const head = JSON.stringify({ ...entry, text: undefined });
  const bytes = Buffer.from(`${' '.repeat(CHECKSUM_BYTES)}${head}\n${'text' in entry ? entry.text : ''}`);
  bytes.writeUInt32BE(crc32(bytes.subarray(CHECKSUM_BYTES)));
  return bytes;
}

function decode(bytes: Buffer, number: number): Entry {
  const content = bytes.subarray(CHECKSUM_BYTES);
  if (content.length === 0 || crc32(content) !== bytes.readUInt32BE()) {
    throw new Error(`entry ${number} of the journal is damaged`);
  }
  const headEnd = content.indexOf('\n');
  return { ...JSON.parse(content.toString('utf8', 0, headEnd)), text: content.toString('utf8', headEnd + 1) };
}
