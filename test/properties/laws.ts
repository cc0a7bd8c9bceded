// The pattern algebra's laws, how far each holds in each mode, and a counterexample wherever it does not.
const everywhere = (extent) => ({
  unrestricted: extent,
  recent: extent,
  chronicle: extent,
  continuous: extent,
  cumulative: extent,
});
/** Modes that pick among candidates break a tie by the order of the slots. */
const butForTies = { ...everywhere('events'), unrestricted: 'yes', cumulative: 'yes' };

/**
 * `P`, `Q` and `R` stand for patterns. A law holds fully (`yes`), for the detections' `events` but not their aliases, or
 * not at all (`no`). With `within`, the left side's detections need only be among the right side's.
 */
export const LAWS = [
  { left: '(P -> Q) -> R', right: 'P -> (Q -> R)', holds: everywhere('yes') },
  { left: '(P AND Q) AND R', right: 'P AND (Q AND R)', holds: everywhere('yes') },
  { left: '(P OR Q) OR R', right: 'P OR (Q OR R)', holds: everywhere('yes') },
  {
    left: 'P AND Q',
    right: 'Q AND P',
    holds: butForTies,
    counterexample: { P: 'A AS x', Q: 'A AS y', events: 'a1 a2' },
  },
  {
    left: 'P OR Q',
    right: 'Q OR P',
    holds: butForTies,
    counterexample: { P: 'A AS x', Q: 'A AS y', events: 'a1' },
  },
  {
    left: 'P -> (Q OR R)',
    right: '(P -> Q) OR (P -> R)',
    holds: butForTies,
    counterexample: { P: '(A{2} AS x OR A AS y)', Q: '(A AS z -> B)', R: 'B', events: 'a1 a2 b1' },
  },
  { left: '(P OR Q) -> R', right: '(P -> R) OR (Q -> R)', holds: everywhere('yes') },
  {
    left: 'P AND (Q OR R)',
    right: '(P AND Q) OR (P AND R)',
    holds: butForTies,
    counterexample: { P: '(A OR B) AS x', Q: 'A AS y', R: 'B AS z', events: 'a1 b1' },
  },
  {
    left: 'P AND Q',
    right: '(P -> Q) OR (Q -> P)',
    holds: everywhere('no'),
    counterexample: { P: '(A -> C)', Q: 'B', events: 'a1 b1 c1' },
  },
  {
    left: 'P OR P',
    right: 'P',
    holds: { ...everywhere('yes'), unrestricted: 'no' },
    counterexample: { P: '(A -> B)', events: 'a1 b1' },
  },
  { left: 'P -> NOT (Q OR R) -> A', right: 'P -> NOT Q -> NOT R -> A', holds: everywhere('yes') },
  {
    left: '(P)[WindowSize:3s]',
    right: '(P)[WindowSize:7s]',
    within: true,
    holds: { ...everywhere('no'), unrestricted: 'yes', continuous: 'yes' },
    counterexample: { P: '((A -> C) OR B) -> D', events: 'a1@0 b1@3 c1@4 d1@5' },
  },
  {
    left: '(NOT P -> Q)[WindowSize:3s]',
    right: '(NOT P -> Q)[WindowSize:7s]',
    within: true,
    holds: everywhere('no'),
    counterexample: { P: 'A', Q: 'B', events: 'a1@0 b1@4' },
  },
];

export function substitute(side, operands) {
  return side.replace(/\b[PQR]\b/g, (name) => operands[name]);
}

export function ruleOf(pattern) {
  return `CONDITION ${pattern.includes('[') ? pattern : `(${pattern})[WindowSize:6s]`} ACTION`;
}
