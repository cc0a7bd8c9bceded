import { withRoom } from '../runtime/rdf/columns.js';

const [NUMBER, TEXT, OTHER] = [0, 1, 2];
/** Longer texts stay strings of their own. A text's cell is its offset times this, plus its length. */
const TEXT_LIMIT = 1024;

/**
 * A list of values that is written once and then only read. Numbers lie in a typed array and texts in one string, so
 * that millions of them cost the garbage collector next to nothing.
 */
export class Page {
  constructor(
    private readonly tags: Uint8Array,
    private readonly cells: Float64Array,
    private readonly text: string,
    private readonly others: readonly unknown[],
  ) {}

  at(index: number): unknown {
    const tag = this.tags[index];
    const cell = this.cells[index];
    if (tag === NUMBER) return cell;
    if (tag === OTHER) return this.others[cell];
    const offset = Math.floor(cell / TEXT_LIMIT);
    return this.text.slice(offset, offset + (cell - offset * TEXT_LIMIT));
  }
}

export class PageWriter {
  length = 0;
  private tags = new Uint8Array(1024);
  private cells = new Float64Array(1024);
  private texts: string[] = [];
  private textLength = 0;
  private others: unknown[] = [null];

  push(value: unknown): void {
    if (typeof value === 'number') this.put(NUMBER, value);
    else if (typeof value === 'string' && value.length < TEXT_LIMIT) {
      this.put(TEXT, this.textLength * TEXT_LIMIT + value.length);
      this.texts.push(value);
      this.textLength += value.length;
    } else this.put(OTHER, value === null ? 0 : this.others.push(value) - 1);
  }

  /** Gives what was pushed, and starts afresh. */
  seal(): Page {
    const { tags, cells, length } = this;
    const page = new Page(tags.slice(0, length), cells.slice(0, length), this.texts.join(''), this.others);
    this.texts = [];
    this.others = [null];
    this.length = this.textLength = 0;
    return page;
  }

  private put(tag: number, cell: number): void {
    const index = this.length++;
    if (index === this.tags.length) {
      this.tags = withRoom(this.tags, index + 1);
      this.cells = withRoom(this.cells, index + 1);
    }
    this.tags[index] = tag;
    this.cells[index] = cell;
  }
}
