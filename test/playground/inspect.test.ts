import { expect, it } from 'vitest';
import { drawingOf } from '../../compiler/export/dot/export.js';
import { STRUCTURES, type Structure } from '../../editor/playground/views.js';
import { compile } from '../../index.js';

/** Each event's type is its id's letter, and its time in seconds its place. */
function held(condition: string, strategy: Structure, ids: string) {
  const program = compile(`RULE R CONDITION ${condition} ACTION`, { strategy });
  const engine = program.start();
  for (const [second, id] of ids.split(' ').entries())
    engine.push({ id, type: id[0].toUpperCase(), time: second * 1000 });
  const drawn = drawingOf(program.plan.rules[0], strategy).nodes.map(({ id }) => id);
  const matches = engine.inspect('R').filter(({ node }) => drawn.includes(node));
  return matches.map(({ node, events }) => [node, events.map(({ id }) => id).join(' ')]);
}

it('lists the events in the leaves of a tree', () => {
  expect(held('(A -> B -> C)[WindowSize:1min]', 'tree', 'a1 a2 b1')).toEqual([
    ['leaf0', 'a1'],
    ['leaf0', 'a2'],
    ['leaf1', 'b1'],
  ]);
});

it('lists what a gap keeps, and once each event that waits for its deadline', () => {
  expect(held('(A -> B* -> C)[WindowSize:1min]', 'tree', 'a1 b1')).toEqual([
    ['leaf0', 'a1'],
    ['leaf1', 'b1'],
  ]);
  expect(held('(A -> NOT B)[WindowSize:1min]', 'tree', 'a1')).toEqual([['leaf0', 'a1']]);
  expect(held('((A AND B) -> NOT C)[WindowSize:1min]', 'tree', 'a1')).toEqual([['leaf0', 'a1']]);
});

it.each(STRUCTURES)('leaves out what has expired or been consumed under %s', (strategy) => {
  const ids = (condition: string, events: string) => held(condition, strategy, events).map(([, events]) => events);
  expect(ids('(A -> B)[WindowSize:2s]', 'a1 a2 x1')).toEqual(['a2']);
  expect(ids('(A -> B)[WindowSize:1min] MODE chronicle', 'a1 a2 b1')).toEqual(['a2']);
});
