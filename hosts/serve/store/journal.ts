import type { Entry } from '../core/entries.js';
import { type Bodies, type BodyFile, LARGE_BODY } from './bodies.js';
import { checkedContent, withChecksum } from './checksum.js';
import type { Marks } from './marks.js';
import { upgraded } from './migration.js';
import { Series, type Store } from './store.js';

const ENTRIES = new Series('journal/');
/** An entry's checksum covers its content alone, as it has since version 1. */
const NO_KEY = '';

/** All that has affected detections, in order. Entries count from 1. */
export class Journal {
  /** Bytes that `after` has read. */
  replayed = 0;

  private constructor(
    private readonly store: Store,
    /** The number of the last entry. */
    public length: number,
    private readonly marks: Marks,
    private readonly bodies: Bodies,
  ) {}

  static async open(store: Store, marks: Marks, bodies: Bodies): Promise<Journal> {
    const [last] = await store.database.keys({ ...ENTRIES.range(), reverse: true, limit: 1 }).all();
    const length = last === undefined ? 0 : ENTRIES.numberOf(last);
    const marked = marks.get('entries') ?? 0;
    if (!(marked > length)) return new Journal(store, length, marks, bodies);
    const remedy = `Restore the folder from a backup, or delete ${marks.path} to go on without them`;
    throw new Error(`the store is damaged, and has lost entries ${length + 1} to ${marked} of the journal. ${remedy}`);
  }

  /** Starts to store the next entry's body, if it is large. No other entry may take its place until it is written. */
  fileFor(body: Buffer, checksum?: number): BodyFile | undefined {
    return body.length < LARGE_BODY ? undefined : this.bodies.write(this.length + 1, body, checksum);
  }

  /** A checksum, a line of JSON, and the entry's text as it came, which saves escaping it. */
  append(entry: Entry, file?: BodyFile): void {
    const number = ++this.length;
    const head = Object.assign({}, entry, { text: undefined, body: undefined, fileChecksum: file?.checksum });
    const text = file ? '' : 'body' in entry ? entry.body : 'text' in entry ? entry.text : '';
    if (file) this.store.putAfter(file.written, file.length);
    this.store.put(ENTRIES.key(number), withChecksum(NO_KEY, `${JSON.stringify(head)}\n`, text));
  }

  /** For entries that are on disk. It needs no flush: a mark that lags only claims less. */
  mark(length: number): void {
    this.marks.set('entries', length);
  }

  /** Throws at an entry that is missing or damaged. */
  async *after(position: number): AsyncGenerator<Entry> {
    if (position > this.length) throw new Error(`the journal ends at entry ${this.length}, before the snapshot`);
    let number = position + 1;
    for await (const [key, bytes] of this.store.database.iterator(ENTRIES.range(number))) {
      if (key !== ENTRIES.key(number)) break;
      const entry = await this.decode(bytes, number++);
      this.replayed += bytes.length + ('body' in entry && entry.body.length >= LARGE_BODY ? entry.body.length : 0);
      yield entry;
    }
    if (number <= this.length) throw new Error(`the journal lacks entry ${number}, and no usable snapshot covers it`);
  }

  /** All that are still stored. One that is damaged, or is deleted meanwhile, is left out. */
  async *kept(): AsyncGenerator<Entry> {
    for await (const [key, bytes] of this.store.database.iterator(ENTRIES.range())) {
      const entry = await this.decode(bytes, ENTRIES.numberOf(key)).catch(() => undefined);
      if (entry) yield entry;
    }
  }

  /** The files of the entries in `spared` stay. */
  async dropBefore(position: number, spared: ReadonlySet<number>): Promise<void> {
    await this.store.dropBefore(ENTRIES, position);
    await this.bodies.dropBefore(position, spared);
  }

  private async decode(bytes: Buffer, number: number): Promise<Entry> {
    const content = checkedContent(NO_KEY, bytes);
    if (content === null) throw new Error(`entry ${number} of the journal is damaged`);
    const headEnd = content.indexOf('\n');
    const { fileChecksum, ...head } = JSON.parse(content.toString('utf8', 0, headEnd));
    const body =
      fileChecksum === undefined ? content.subarray(headEnd + 1) : await this.bodies.read(number, fileChecksum);
    return upgraded(head.kind === 'events' ? { ...head, body } : { ...head, text: body.toString() });
  }
}
