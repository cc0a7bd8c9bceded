/** The lightest few of many offers. Among equals the earlier wins. */
export class Shortlist<Item> {
  private kept: { readonly weight: number; readonly key: unknown; readonly item: Item }[] = [];

  constructor(private readonly size: number) {}

  /** An offer must weigh less than this to get in. */
  get bar(): number {
    return this.kept[this.size - 1]?.weight ?? Number.POSITIVE_INFINITY;
  }

  /** Offers with the same key compete for one place, unless it is undefined. */
  offer(weight: number, key: unknown, item: Item): void {
    if (weight >= this.bar) return;
    const rival = key === undefined ? undefined : this.kept.find((other) => other.key === key);
    if (rival && rival.weight <= weight) return;
    this.kept = [...this.kept.filter((other) => other !== rival), { weight, key, item }]
      .sort((a, b) => a.weight - b.weight)
      .slice(0, this.size);
  }

  items(): Item[] {
    return this.kept.map(({ item }) => item);
  }
}
