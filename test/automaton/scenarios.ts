import fc from 'fast-check';
import { histories, patternRules, scenarios } from '../../tools/testing/index.js';

/** Shapes whose labels merge, whose runs are cut, or whose guards stand before the last transition. */
const SHAPES = [
  '((A -> C) OR (B -> C))$',
  '((A -> B) OR (A -> B -> C) OR (B -> C))$',
  '(A AND A AND B AND A)$',
  '((A -> B) AND (A -> B))$',
  '(A AS a AND A AS b AND A AS c)$ AND a.k = b.k AND b.k = c.k',
  '(A -> NOT A -> A -> NOT A -> A)$',
  '(A -> NOT C -> B -> NOT A -> C)$',
  '((A -> NOT B -> C) OR (B -> NOT B -> C))$',
  '(((A -> NOT B) OR B) -> C -> A)$',
  '((A AND B) -> NOT C -> (A AND B))$',
  '(A AS a -> NOT A AS n -> A AS b -> B)$ AND n.v = a.v',
  '(A AS a -> B AS b -> A AS c -> C AS d)$ AND a.v <= b.v AND c.v = d.v AND b.v != d.v',
  '((A AND B) -> NOT C -> A)$',
  '(A -> B -> NOT A -> C)$',
  '(A{2} -> NOT C -> B -> NOT C FOR 2s)$',
  '((A -> NOT C -> B -> NOT A) OR (A -> B -> C))[WindowSize:9s]',
  '(A AS a -> NOT C -> B AS b -> A -> C AS c)$ AND a.v <= b.v AND c.v != a.v',
  '(((A AS x -> C AS c) OR (B AS x -> C AS c)) -> A)$ AND c.v >= x.v',
  '(A AS a -> B AS b -> C AS c -> NOT B)[WindowSize:9s] AND a.v != b.v AND c.v >= a.v',
];

const shapedRules = fc
  .tuple(
    fc.constantFrom(...SHAPES),
    fc.constantFrom('', '[WindowSize:8s]', '[WindowSize:9 events]', '[WindowSize:9s, StepSize:4s]'),
    fc.constantFrom('', 'PARTITION BY k'),
  )
  .map(([shape, window, partition]) => `CONDITION ${shape.replace('$', window)} ${partition} ACTION`);

const WIDE_BRANCH = Array.from({ length: 7 }, (_, i) => `Never${i}`).join(' AND ');

/** A branch that never matches makes the automaton lazy, and leaves the reference little more to do. */
const lazyRules = shapedRules
  .filter((rule) => !rule.includes('FOR'))
  .map((rule) => rule.replace(/\(.*\)/, (pattern) => `(${pattern} OR (${WIDE_BRANCH}))`));

const longHistories = histories({ maxLength: 26 });

export const SCENARIOS = {
  'any rule': scenarios(patternRules()),
  'merged states, cuts and guards': scenarios(shapedRules, longHistories),
  'lazy states': scenarios(lazyRules, longHistories),
};
