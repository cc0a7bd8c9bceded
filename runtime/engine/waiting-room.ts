import TinyQueue from 'tinyqueue';
import type { SourceEvent } from '../event.js';
import { Queue } from './queue.js';

export interface Waiting {
  readonly event: SourceEvent;
  readonly time: number;
  readonly arrival: number;
}

function byTime(a: Waiting, b: Waiting): number {
  return a.time - b.time || a.arrival - b.arrival;
}

/** Events that wait to be put in order. Most come in order, and only the stragglers pay for a heap. */
export class WaitingRoom {
  length = 0;
  private readonly inOrder = new Queue<Waiting>();
  private readonly stragglers = new TinyQueue<Waiting>([], byTime);
  private newest: Waiting | null = null;

  /** All of them, in no particular order. */
  get data(): Waiting[] {
    return [...this.inOrder, ...this.stragglers.data];
  }

  push(waiting: Waiting): void {
    this.length++;
    if (this.newest !== null && byTime(waiting, this.newest) < 0) this.stragglers.push(waiting);
    else {
      this.inOrder.push(waiting);
      this.newest = waiting;
    }
  }

  peek(): Waiting | undefined {
    return this.isStragglerNext() ? this.stragglers.peek() : this.inOrder.peek();
  }

  pop(): void {
    this.length--;
    if (this.isStragglerNext()) this.stragglers.pop();
    else this.inOrder.shift();
  }

  private isStragglerNext(): boolean {
    if (this.stragglers.length === 0) return false;
    const first = this.inOrder.peek();
    return first === undefined || byTime(this.stragglers.data[0], first) < 0;
  }
}
