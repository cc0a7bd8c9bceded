import { type Key, keyOf } from '../../values/key.js';
import type { Path } from '../../values/name.js';
import { Iri, type Scalar, type Value } from '../../values/value.js';
import { BoundedCache } from './collections.js';
import type { Reasoner } from './reasoner.js';
import type { Derivation } from './schema.js';
import { distinctValue, type Vertex } from './triples.js';

interface Leg {
  readonly inverse: boolean;
  readonly derivation: Derivation;
  /** Where the rest of the path leads from a node, by the node's id. */
  readonly ends: BoundedCache<Key, Value>;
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
      ends: new BoundedCache(),
    }));
  }

  follow(start: Scalar, step: number): Value {
    const leg = this.legs[step];
    if (leg === undefined) return start;
    const known = leg.ends.get(cacheKey(start));
    return known === undefined ? this.walk(start, step) : known;
  }

  private walk(start: Scalar, step: number): Value {
    const first = this.legs[step];
    const [origin] = first.derivation.links.length > 0 ? this.startsOf(start, first) : [];
    // What the knowledge has never heard of, such as each event's own id, must not fill the cache.
    if (origin === undefined) return null;
    let values = [start];
    for (const leg of this.legs.slice(step)) {
      const starts = values.flatMap((value) => this.startsOf(value, leg));
      values = [...this.reasoner.step(starts, leg.derivation)].flatMap((vertex) => vertex.value ?? []);
    }
    // The store's own text is the key, as the event's may be a slice that keeps a whole chunk of input alive.
    return first.ends.set(cacheKey(origin.value ?? start), distinctValue(values));
  }

  /** Only a step backwards can start from a literal. */
  private startsOf(value: Scalar, { inverse }: Leg): Vertex[] {
    if (inverse) return this.reasoner.store.equalTo(value);
    const node = this.reasoner.store.nodeOf(value);
    return node ? [node] : [];
  }
}

function cacheKey(value: Scalar): Key {
  if (value instanceof Iri) return value.text;
  return typeof value === 'string' && value[0] !== '\0' ? value : (keyOf(value) as Key);
}
