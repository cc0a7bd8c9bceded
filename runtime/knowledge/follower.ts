import type { Path } from '../../values/name.js';
import type { Scalar, Value } from '../../values/value.js';
import { Answers } from './answers.js';
import type { Reasoner } from './reasoner.js';
import type { Derivation } from './schema.js';
import { distinctValue, type Vertex } from './triples.js';

interface Leg {
  readonly inverse: boolean;
  readonly derivation: Derivation;
  /** Where the rest of the path leads from a node. */
  readonly ends: Answers;
}

/** Follows one path through the knowledge, and remembers where it led. It serves until the knowledge changes. */
export class Follower {
  private readonly legs: readonly Leg[];

  constructor(
    private readonly reasoner: Reasoner,
    path: Path,
  ) {
    this.legs = path.steps.map((step) => ({
      inverse: step.inverse,
      derivation: reasoner.schema.derive(step),
      ends: new Answers(),
    }));
  }

  follow(start: Scalar, step: number): Value {
    const leg = this.legs[step];
    if (leg === undefined) return start;
    const known = leg.ends.getOne(start);
    return known === undefined ? this.walk(start, step) : known;
  }

  private walk(start: Scalar, step: number): Value {
    const first = this.legs[step];
    // What the knowledge has never heard of, such as each event's own id, must not fill the cache.
    if (first.derivation.links.length === 0 || this.startsOf(start, first).length === 0) return null;
    let values = [start];
    for (const leg of this.legs.slice(step)) {
      const starts = values.flatMap((value) => this.startsOf(value, leg));
      values = [...this.reasoner.step(starts, leg.derivation)].flatMap((vertex) => vertex.value ?? []);
    }
    return first.ends.set([start], distinctValue(values));
  }

  /** Only a step backwards can start from a literal. */
  private startsOf(value: Scalar, { inverse }: Leg): Vertex[] {
    if (inverse) return this.reasoner.store.equalTo(value);
    const node = this.reasoner.store.nodeOf(value);
    return node ? [node] : [];
  }
}
