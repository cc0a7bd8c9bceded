/** Bounds a search by its steps, so that its result does not depend on the machine. */
export class Budget {
  constructor(private left: number) {}

  get isSpent(): boolean {
    return this.left < 0;
  }

  /** False once there is nothing left. */
  spend(steps = 1): boolean {
    this.left -= steps;
    return this.left >= 0;
  }
}
