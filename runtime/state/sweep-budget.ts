/** All rules together may keep this much that is of no use, so as to sweep less often. */
const TOTAL = 5120;
const LEAST = 32;

/** Divides that budget among the rules by how fast each grows, so that idle rules take none from busy ones. */
export class SweepBudget {
  private grown = 0;

  /** Returns a rule's own function, to call at each of its sweeps for its share until the next. */
  join(): () => number {
    let share = LEAST;
    let grownBefore = this.grown;
    return () => {
      this.grown += share;
      share = Math.max(LEAST, Math.floor((TOTAL * share) / (this.grown - grownBefore)));
      grownBefore = this.grown;
      return share;
    };
  }
}
