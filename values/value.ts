/** An instant, in whole milliseconds since the epoch. */
export class Time {
  constructor(readonly ms: number) {}
}

/** An RDF node. A blank node's text starts with `_:`. */
export class Iri {
  constructor(readonly text: string) {}
}

/** Numbers are finite, and a `bigint` is only ever an integer beyond 2^53. */
export type Scalar = number | bigint | string | boolean | Time | Iri;

/** A list stands for a property with several values, and has at least two. */
export type Value = Scalar | readonly Scalar[] | null;

export function valueOfList(values: readonly Scalar[]): Value {
  return values.length > 1 ? values : (values[0] ?? null);
}
