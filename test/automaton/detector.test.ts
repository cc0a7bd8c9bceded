import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type CompileOptions, compile, LimitError, MODES } from '../../index.js';
import { replay } from '../../tools/testing/index.js';
import { SCENARIOS } from './scenarios.js';

function run(condition: string, types: readonly string[], options: CompileOptions = {}) {
  let detections = 0;
  const program = compile(`CONDITION ${condition} ACTION`, { strategy: 'automaton', ...options });
  const engine = program.start({ onDetection: () => detections++ });
  for (const [time, type] of types.entries()) engine.push({ type, time, v: time });
  return { detections, held: engine.report().rules[0].held };
}

const distinct = (count: number) => Array.from({ length: count }, (_, i) => `T${i}`);
const times = (count: number, ...types: string[]) => Array.from({ length: count }, () => types).flat();

describe.each(Object.entries(SCENARIOS))('with %s', (_, scenarios) => {
  it('detects what the reference does, also across a snapshot to or from another strategy', () => {
    const other = fc.constantFrom('automaton', 'tree', 'petri', 'reference');
    let detections = 0;
    const property = fc.property(scenarios, fc.boolean(), fc.nat(14), other, (scenario, sweep, after, strategy) => {
      const expected = replay(scenario, { strategy: 'reference' });
      detections += expected.length;
      expect(replay(scenario, { strategy: 'automaton', sweep, restart: { after, strategy } })).toEqual(expected);
      expect(replay(scenario, { strategy, restart: { after, strategy: 'automaton' } })).toEqual(expected);
    });
    fc.assert(property, { seed: 3, numRuns: 150 });
    expect(detections).toBeGreaterThan(50);
  }, 60_000);
});

describe('large patterns', () => {
  it.each(MODES)('an AND of 16 types runs under %s', (mode) => {
    const types = distinct(16);
    expect(run(types.join(' AND '), types.toReversed(), { mode }).detections).toBe(1);
    expect(run(types.join(' AND '), times(20, ...types.slice(1)), { mode }).detections).toBe(0);
  });

  it('an AND of 16 alike operands does not try their orders', () => {
    expect(run(times(16, 'A').join(' AND '), times(40, 'A'), { mode: 'chronicle' }).detections).toBe(2);
    expect(run(times(16, 'A').join(' AND '), times(15, 'A')).detections).toBe(0);
  });

  it('a long repeat does not search until it has enough events', () => {
    expect(run('A{1500} -> B', [...times(1499, 'A', 'B'), 'A', 'B'], { mode: 'chronicle' }).detections).toBe(1);
  });
});

describe('work for one trigger', () => {
  const limits = { candidates: 50 };
  const history = [...times(500, 'A'), ...times(500, 'B'), ...times(100, 'C')];

  it.each(['recent', 'chronicle'] as const)('does not grow with the open runs under %s', (mode) => {
    expect(run('A -> B -> C', history, { mode, limits }).detections).toBe(100);
  });

  it('tries a node against the trigger once, not once for each run', () => {
    const chain = 'A AS a -> B AS b -> C AS c AND b.v > a.v AND c.v < b.v';
    expect(run(chain, history, { limits: { candidates: 3000 } }).detections).toBe(0);
  });

  it('leaves out the runs that a NOT has ended', () => {
    expect(run('A -> NOT X -> B -> C', [...times(500, 'A', 'X'), 'A', 'B', 'C'], { limits }).detections).toBe(1);
  });

  it('stops at the limit', () => {
    expect(() => run('A -> B -> C', history, { limits })).toThrow(LimitError);
  });
});

describe('state', () => {
  it.each([
    ['a window', '(A -> B -> C)[WindowSize:10ms]', 'unrestricted'],
    ['newer runs', 'A -> B -> C', 'recent'],
    ['a NOT', 'A -> NOT B -> C', 'unrestricted'],
    ['neighbours', 'A -> NOT A -> A -> NOT A -> A', 'unrestricted'],
    ['a NOT with a condition', 'A AS a -> NOT B AS b -> C AND b.v > a.v', 'unrestricted'],
    ['consumption', 'A -> B', 'chronicle'],
  ] as const)('is bounded by %s', (_, condition, mode) => {
    const { held } = run(condition, times(2000, 'A', 'B'), { mode });
    expect(held.events + held.partialMatches).toBeLessThanOrEqual(20);
  });

  it('has one node for each event, however many runs go through it', () => {
    expect(run('A -> B -> C', times(100, 'A', 'B')).held).toEqual({ events: 200, partialMatches: 200 });
  });

  it('has no node for an event that a guard refuses', () => {
    expect(run('A AS a -> B AS b -> C AND b.v < a.v', times(100, 'A', 'B')).held.partialMatches).toBe(100);
  });

  it('stops at the limit', () => {
    expect(() => run('A -> B', times(20_000, 'A'), { limits: { heldState: 1000 } })).toThrow(LimitError);
  });
});

describe('inspection', () => {
  function runsAfter(condition: string, types: readonly string[]) {
    const engine = compile(`RULE r CONDITION ${condition} ACTION`, { strategy: 'automaton' }).start();
    for (const [time, type] of types.entries()) engine.push({ type, time });
    const runs = engine.inspect('r').filter(({ node }) => node.startsWith('q'));
    return runs.map(({ node, events }) => `${node}: ${events.map(({ time }) => time)}`);
  }

  it('lists each run under its merged state', () => {
    expect(runsAfter('((A -> C) OR (B -> C)) -> D', ['A', 'B', 'C'])).toEqual(['q1: 0', 'q1: 1', 'q2: 0,2', 'q2: 1,2']);
  });

  it('leaves out runs that have been cut or have expired', () => {
    expect(runsAfter('A -> NOT X -> B -> C', ['A', 'B', 'X', 'A'])).toEqual(['q1: 3', 'q2: 0,1']);
    expect(runsAfter('(A -> B)[WindowSize:2ms]', times(4, 'A'))).toEqual(['q1: 2', 'q1: 3']);
  });

  it('names lazy states by the slots that they lack', () => {
    expect(runsAfter(distinct(8).join(' AND '), ['T0', 'T7'])).toEqual(['qfe: 0', 'q7f: 1', 'q7e: 0,1']);
  });
});
