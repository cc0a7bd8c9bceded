// The tokens that lie in a place.
import type { Key } from '../../../values/key.js';
import type { IsExpired } from '../../matching/buffer.js';
import { sweptKeys } from '../../matching/sweep.js';
import type { Token } from './token.js';

/** One key's tokens, in the order of their last events. Those before `head` are removed. */
export class Bag {
  head = 0;
  /** Removed tokens after `head` that scans have stepped over since the last `compact`. */
  private passed = 0;

  constructor(readonly tokens: Token[]) {}

  /** The index past the last token that ends before this place in the stream. */
  before(seq: number): number {
    const { tokens } = this;
    let low = this.head;
    let high = tokens.length;
    if (low === high || tokens[high - 1].last.seq < seq) return high;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (tokens[middle].last.seq < seq) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Leaves all indexes as they are, so that a scan can go on. */
  remove(index: number): void {
    this.tokens[index].isRemoved = true;
    if (index === this.head) this.head++;
    else this.passed++;
  }

  /** Frees removed tokens once they cost as much as doing so. */
  tidy(): void {
    if (2 * (this.head + this.passed) > this.tokens.length) this.compact(null);
  }

  compact(isGone: ((token: Token) => boolean) | null): void {
    const { tokens } = this;
    let kept = 0;
    for (let i = this.head; i < tokens.length; i++) {
      if (!tokens[i].isRemoved && !isGone?.(tokens[i])) tokens[kept++] = tokens[i];
    }
    while (tokens.length > kept) tokens.pop();
    this.head = 0;
    this.passed = 0;
  }
}

export class Marking {
  private bags = new Map<Key | null, Bag>();
  private arrivals = 0;

  /** `isReset`: a reset arc leads here. It takes effect when a scan or a sweep next comes across a token. */
  constructor(
    private readonly keepsNewestOnly: boolean,
    private readonly isReset: boolean,
  ) {}

  get(key: Key | null): Bag | undefined {
    return this.bags.get(key);
  }

  put(key: Key, token: Token): void {
    this.arrivals++;
    const bag = this.bags.get(key);
    if (bag === undefined) this.bags.set(key, new Bag([token]));
    else if (!this.keepsNewestOnly || bag.tokens.length < 2) bag.tokens.push(token);
    else {
      // The one before stays for now: the event that made the new token may still have to meet it in another role.
      bag.tokens[0] = bag.tokens[1];
      bag.tokens[1] = token;
      bag.head = 0;
    }
  }

  hasReset(token: Token): boolean {
    return this.isReset && token.hasConsumedEvent();
  }

  sweep(isExpired: IsExpired): void {
    const isGone = (token: Token): boolean => isExpired(token.first) || this.hasReset(token);
    this.bags = sweptKeys(this.bags, this.arrivals, (bag) => {
      if (this.keepsNewestOnly) bag.head = Math.max(bag.head, bag.tokens.length - 1);
      bag.compact(isGone);
      return bag.tokens.length > 0;
    });
    this.arrivals = 0;
  }

  get size(): number {
    let size = 0;
    for (const bag of this.bags.values()) size += bag.tokens.length - bag.head;
    return size;
  }

  *tokens(): Iterable<Token> {
    for (const { tokens } of this.bags.values()) {
      for (const token of tokens) if (!token.isRemoved && !this.hasReset(token)) yield token;
    }
  }
}
