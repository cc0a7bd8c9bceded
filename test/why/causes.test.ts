import { expect, test } from 'vitest';
import { compile } from '../../index.js';
import { parseHistory } from '../../tools/rule-tests/history.js';
import { why } from '../../tools/why/index.js';

test.each([
  ['(A -> B)[WindowSize:5s]', 'A B@7s', 'e2', { kind: 'window', missedBy: 2000 }],
  ['A -> B', 'B A', 'e2', { kind: 'order' }],
  ['A -> B PARTITION BY k', 'A{k: 1} B{k: 2}', 'e2', { kind: 'key' }],
  ['A -> B PARTITION BY k', 'A{k: 1} B', 'e2', { kind: 'no-partition' }],
  ['A -> NOT X -> B', 'A X B', 'e2', { kind: 'forbidden', events: ['e2'] }],
  ['A{3,} -> B [WindowSize:1h]', 'A A B', 'e1', { kind: 'too-few', count: 2 }],
  ['A -> B MODE chronicle', 'A B B', 'e3', { kind: 'consumed', event: 'e1' }],
  ['A -> B MODE recent', 'A A B', 'e1', { kind: 'passed-over' }],
  ['A ONCE EVERY 1h', 'A A', 'e2', { kind: 'once' }],
  ['A -> NOT B FOR 5s', 'A', 'e1', { kind: 'pending', until: '1970-01-01T00:00:05.000Z' }],
  ['(A AS a)[WindowSize:5s] AND COUNT(a) > 2', 'A A', 'e1', { condition: { values: [{ value: 2 }] } }],
  ['A', 'B', undefined, { kind: 'no-type' }],
])('%s on %s', (condition, history, event, cause) => {
  const answer = why(compile(`RULE R CONDITION ${condition} ACTION`), parseHistory(history), { rule: 'R', event });
  expect(answer.misses[0]?.causes ?? answer.causes).toMatchObject([cause]);
});
