// A sweep lets a partition that holds nothing count its events from 0 again. No detector may remember the old counts.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile } from '../../index.js';
import { check, DETECTORS } from './support.js';

const steps = fc.noBias(fc.array(fc.constantFrom(1, 1, 2, null, null, 'sweep'), { minLength: 20, maxLength: 30 }));

test.each([
  '(A AS a AND A AS b)[WindowSize:4events, StepSize:4events]',
  '(A AS a -> A AS b)[WindowSize:2events, StepSize:2events]',
  '(A AS a -> A AS b)[WindowSize:3events]',
])('sweeps change nothing in %s', (pattern) => {
  const programs = ['reference', ...DETECTORS].map((strategy) =>
    compile(`CONDITION ${pattern} AND a.k = b.k ACTION`, { strategy }),
  );
  const property = fc.property(steps, (keys) => {
    const [expected, ...others] = programs.map((program) => {
      const found: string[] = [];
      const engine = program.start({ onDetection: ({ events }) => found.push(events.join()) });
      for (const [time, k] of keys.entries()) {
        if (k === 'sweep') engine.report();
        else engine.push({ type: 'A', time, k });
      }
      return found;
    });
    expect(others).toEqual(others.map(() => expected));
  });
  check(property, 120);
});
