/** Remembers up to `capacity` results, and starts afresh when full, so that the input cannot make it grow. */
export function memoize<Input, Output>(capacity: number, compute: (input: Input) => Output): (input: Input) => Output {
  const known = new Map<Input, Output>();
  return (input) => {
    let output = known.get(input);
    if (output === undefined) {
      if (known.size === capacity) known.clear();
      output = compute(input);
      known.set(input, output);
    }
    return output;
  };
}
