import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { commonKey } from '../../compiler/analysis/keys.js';
import { automatonOf } from '../../compiler/strategies/automaton.js';
import { compile } from '../../index.js';
import { patternRules } from '../../tools/testing/index.js';

function automaton(rule: string, listed?: number) {
  const [plan] = compile(rule.includes('ACTION') ? rule : `CONDITION ${rule} ACTION`).plan.rules;
  if (plan.kind !== 'pattern') throw new Error('not a pattern rule');
  return automatonOf(plan, commonKey(plan), listed);
}

const types = (count: number) => Array.from({ length: count }, (_, i) => `T${i}`);

describe('minimisation', () => {
  it.each([
    ['A -> B -> C', [4, 3], [4, 3]],
    ['(A -> C) OR (B -> C)', [4, 4], [3, 3]],
    ['(A -> B) OR (A -> C)', [4, 4], [3, 3]],
    ['(A -> B) OR (A -> B)', [4, 4], [3, 2]],
    ['A AND B AND C', [8, 12], [8, 12]],
    ['A AND A AND A', [8, 12], [4, 3]],
    ['(A -> NOT X -> C) OR (B -> NOT X -> C)', [4, 4], [3, 3]],
    ['(A -> NOT X -> C) OR (B -> NOT Y -> C)', [4, 4], [4, 4]],
    ['((A -> C AS c) OR (B -> C)) AND c.v > 1', [4, 4], [4, 4]],
    ['((A AS x -> C AS c) OR (B AS x -> C AS c)) AND c.v > x.v', [4, 4], [3, 3]],
  ])('%s', (rule, before, after) => {
    const built = automaton(rule);
    expect([built.before.states, built.before.transitions]).toEqual(before);
    expect([built.after.states, built.after.transitions]).toEqual(after);
  });

  it('leaves plain data in which no state is unreachable or has a label twice', () => {
    const property = fc.property(patternRules(), (rule) => {
      const built = automaton(rule);
      const { states, transitions } = built;
      expect(JSON.parse(JSON.stringify(built))).toEqual(built);
      expect(new Set(transitions.map(({ from, label }) => `${from} ${label}`)).size).toBe(transitions.length);
      const reached = new Set([states[0].id]);
      for (const { from, to } of transitions) if (reached.has(from)) reached.add(to);
      expect(reached.size).toBe(states.length);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

describe('transitions', () => {
  it('carry the joins that the key does not see to', () => {
    const { transitions } = automaton('A AS a -> B AS b -> C AS c AND a.k = b.k AND b.k = c.k AND c.v > a.v');
    expect(transitions.map(({ guards }) => guards.map(({ part }) => part))).toEqual([[], [], [2]]);
  });

  it('cross a gap only in its own branch', () => {
    const { states, transitions } = automaton('((A -> NOT X) OR B) -> C');
    expect(transitions.map(({ gaps }) => gaps)).toEqual([[], [], [0], []]);
    expect(states.map(({ cutBy }) => cutBy)).toEqual([[], [0], [], []]);
  });

  it('end in a state that waits for a gap that is open to the right', () => {
    expect(automaton('(A -> NOT B)[WindowSize:1s]').states.at(-1)).toMatchObject({ accepts: true, waits: [0] });
  });
});

describe('a wide AND', () => {
  it('lists as many states as asked, and tells its whole size', () => {
    const { isLazy, states, transitions, after } = automaton(types(16).join(' AND '), 17);
    expect([isLazy, states.length, transitions.length]).toEqual([true, 17, 16]);
    expect(after).toEqual({ states: 2 ** 16, transitions: 16 * 2 ** 15 });
  });

  it('has the size that it tells', () => {
    const { states, transitions, after } = automaton(
      `(((A -> B) OR (C AND D)) -> E) AND ${types(5).join(' AND ')}`,
      999,
    );
    expect({ states: states.length, transitions: transitions.length }).toEqual(after);
  });
});
