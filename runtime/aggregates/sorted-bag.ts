import type { Numeric } from '../../values/number.js';

const BLOCK_SIZE = 256;

/**
 * Numbers in order, in short sorted blocks that are found by bisection. A cursor stays at the block last read, since
 * the rank of a percentile moves by at most one with each change.
 */
export class SortedBag {
  size = 0;
  private readonly blocks: Numeric[][] = [[]];
  private cursor = 0;
  private beforeCursor = 0;

  add(value: Numeric): void {
    const index = this.blockFor(value);
    const block = this.blocks[index];
    let at = block.length;
    for (const place = firstAtLeast(block, value); at > place; at--) block[at] = block[at - 1];
    block[at] = value;
    this.resize(index, 1);
    if (block.length < BLOCK_SIZE) return;
    this.blocks.splice(index + 1, 0, block.splice(BLOCK_SIZE / 2));
    if (index < this.cursor) this.cursor++;
  }

  /** The value must be in the bag. */
  remove(value: Numeric): void {
    const index = this.blockFor(value);
    const block = this.blocks[index];
    for (let at = firstAtLeast(block, value) + 1; at < block.length; at++) block[at - 1] = block[at];
    block.pop();
    this.resize(index, -1);
    if (block.length > 0 || this.size === 0) return;
    this.blocks.splice(index, 1);
    if (index < this.cursor) this.cursor--;
  }

  /** The value that has `index` others before it. */
  at(index: number): Numeric {
    const { blocks } = this;
    while (index < this.beforeCursor) this.beforeCursor -= blocks[--this.cursor].length;
    while (index >= this.beforeCursor + blocks[this.cursor].length) this.beforeCursor += blocks[this.cursor++].length;
    return blocks[this.cursor][index - this.beforeCursor];
  }

  toArray(): Numeric[] {
    return this.blocks.flat();
  }

  private resize(block: number, change: number): void {
    this.size += change;
    if (block < this.cursor) this.beforeCursor += change;
  }

  /** The first block that reaches up to the value, or else the last. */
  private blockFor(value: Numeric): number {
    let low = 0;
    let high = this.blocks.length - 1;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const block = this.blocks[middle];
      if (block[block.length - 1] < value) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function firstAtLeast(sorted: readonly Numeric[], value: Numeric): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
