import { describe, expect, it } from 'vitest';
import { commonKey } from '../../compiler/analysis/keys.js';
import type { PatternPlan } from '../../compiler/plan.js';
import { type Net, netOf } from '../../compiler/strategies/net.js';
import { compile } from '../../index.js';

function net(condition: string): Net {
  const plan = compile(`CONDITION ${condition} ACTION`).plan.rules[0] as PatternPlan;
  return netOf(plan, commonKey(plan));
}

/** The transitions other than sources, each as its arcs with their places' labels. */
function steps({ places, transitions }: Net): string[] {
  const labels = new Map(places.map(({ id, label }) => [id, label]));
  return transitions
    .filter(({ kind }) => kind !== 'source')
    .map(({ arcs }) => arcs.map(({ kind, place }) => `${kind} ${labels.get(place)}`).join(', '));
}

const SELECTION = 'take candidates, put rule1';

describe('subnets', () => {
  it.each([
    ['A -> B -> C', ['take B, read A, put A -> B', 'take C, read A -> B, put candidates']],
    ['A AND B', ['read A, read B, put candidates', 'read B, read A, put candidates']],
    ['A -> NOT X -> B -> C', ['take B, read A, inhibitor X, put A -> B', 'take C, read A -> B, put candidates']],
    ['A -> NOT (X -> Y) -> B', ['take Y, read X, put X -> Y', 'take B, read A, inhibitor X -> Y, put candidates']],
    ['A -> NOT B FOR 1s', ['take A, waiting, inhibitor B, put candidates']],
  ])('%s', (pattern, expected) => {
    expect(steps(net(pattern))).toEqual([...expected, SELECTION]);
  });

  it('holds a NOT back until the slots that its condition reads are bound', () => {
    const [first, second] = steps(net('A -> NOT X AS x -> B -> C AS c AND x.v > c.v'));
    expect(first).not.toContain('inhibitor');
    expect(second).toContain('inhibitor x');
  });

  it('resets the places of the match, but not those of a NOT, where the mode consumes', () => {
    expect(steps(net('A -> NOT X -> B MODE chronicle')).at(-1)).toBe('take candidates, reset A, put rule1');
  });

  it('names the collectors and late conditions that are left to the selection', () => {
    const { transitions } = net('A -> B{2,} AS b -> C AND SUM(b.v) > 3');
    expect(transitions.at(-1)?.guard.lines).toEqual([
      'collects at least 2 B AS b after A and before C',
      'SUM(b.v) > 3',
    ]);
  });
});

it('hashes places by the partition and by equalities, also those that only follow from others', () => {
  const { places } = net('A AS a -> B AS b -> C AS c -> D AND a.k = c.k AND b.k = c.k PARTITION BY site');
  expect(places.flatMap((place) => (place.kind === 'store' ? [place.keyLabel] : []))).toEqual([
    'site, k',
    'site, k',
    'site',
  ]);
});

it('fuses the steps of an OR away, and counts the net before and after', () => {
  const { sizeBefore, size } = net('(A -> B) OR (C -> D)');
  expect(sizeBefore).toEqual({ places: 9, transitions: 10, arcs: 18 });
  expect(size).toEqual({ places: 6, transitions: 7, arcs: 12 });
});

it('grows with the number of an AND’s operands, not with their orders', () => {
  const wide = net(Array.from({ length: 16 }, (_, i) => `T${i}`).join(' AND '));
  expect(wide.size).toMatchObject({ places: 32, transitions: 47 });
  expect(JSON.parse(JSON.stringify(wide))).toEqual(wide);
});
