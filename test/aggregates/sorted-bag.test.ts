import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SortedBag } from '../../runtime/aggregates/sorted-bag.js';

const draws = fc.sample(fc.nat(1000), { seed: 1, numRuns: 4000 });

test.each([
  ['random', draws],
  ['repeated', draws.map((draw) => draw % 3)],
  ['rising', draws.map((_, at) => at)],
  ['falling', draws.map((_, at) => -at)],
])('ranks stay right while %s values slide through many blocks', (_, values) => {
  const width = 900;
  const bag = new SortedBag();
  for (let end = 1; end < values.length + width; end++) {
    if (end <= values.length) bag.add(values[end - 1]);
    if (end > width) bag.remove(values[end - width - 1]);
    if (end % 7 !== 0) continue;
    const sorted = values.slice(Math.max(0, end - width), end).sort((a, b) => a - b);
    const index = draws[end % draws.length] % sorted.length;
    expect(bag.at(index)).toBe(sorted[index]);
  }
});
