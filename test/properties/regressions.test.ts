// Shrunk cases on which a detector once disagreed with the reference.
import { expect, test } from 'vitest';
import { MODES } from '../../index.js';
import { replay } from '../../tools/testing/index.js';
import { DETECTORS, stream } from './support.js';

test.each([
  ['A AS a -> A AS b AND a.k = b.k', 'a1 a2'],
  ['A -> A* -> A -> NOT A -> ANY', 'a1 a2 a3'],
  ['((B OR C) AND B AS x) AND (C AS y -> B) AND B AND x.k IN y.k', 'c1 b1 c2 b2 b3 c3'],
])('%s on %s', (condition, ids) => {
  const events = stream(ids).map((event) => ({ ...event, k: 1 }));
  for (const mode of MODES) {
    const scenario = { rules: `CONDITION ${condition} ACTION`, events, mode, drain: true };
    const expected = replay(scenario, { strategy: 'reference' });
    for (const strategy of DETECTORS) expect(replay(scenario, { strategy }), `${strategy}, ${mode}`).toEqual(expected);
  }
});
