const PAGE = 1024;

let page = new Float64Array(0);
let used = 0;

/**
 * A few numbers that a rule reads or writes at each event. Those of many rules share one array: apart, each rule's would cost
 * cache misses of their own.
 */
export class Counters {
  readonly array: Float64Array;
  readonly start: number;

  constructor(count: number) {
    if (used + count > page.length) [page, used] = [new Float64Array(Math.max(PAGE, count)), 0];
    this.array = page;
    this.start = used;
    used += count;
  }

  get(index: number): number {
    return this.array[this.start + index];
  }

  set(index: number, value: number): void {
    this.array[this.start + index] = value;
  }
}
