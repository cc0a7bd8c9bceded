import { compile } from '../../index.js';

/** A seeded stream of one event a millisecond, with a key `k` and a value `v`. */
export function randomEvents(types, count, keys = 10) {
  let state = 1;
  const below = (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 8) % limit;
  };
  return Array.from({ length: count }, (_, time) => ({
    id: `e${time}`,
    type: types[below(types.length)],
    time,
    k: below(keys),
    v: below(100),
  }));
}

export function started(rules, options = {}, compileOptions = {}) {
  const found = [];
  const engine = compile(rules, compileOptions).start({
    onDetection: (detection) => found.push(detection),
    ...options,
  });
  return { engine, found };
}

export function ran(rules, events, compileOptions = {}) {
  const run = started(rules, {}, compileOptions);
  for (const event of events) run.engine.push(event);
  return run;
}
