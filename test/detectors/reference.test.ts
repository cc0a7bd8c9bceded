import { expect, test } from 'vitest';
import { compile } from '../../index.js';

test('a cumulative match names an empty collector that only a later candidate uses', () => {
  const found = [];
  const rule = 'CONDITION (X OR (A -> B* AS b -> D)) -> C MODE cumulative ACTION';
  const engine = compile(rule, { strategy: 'reference' }).start({ onDetection: (detection) => found.push(detection) });
  for (const [time, type] of [...'XADC'].entries()) engine.push({ type, time });
  expect(found.map((detection) => detection.toJSON().bindings)).toEqual([{ b: [] }]);
});
