// Rule texts that several experiments share.

export function sequenceRule(window: string, clauses = 'PARTITION BY key', action = ''): string {
  return `RULE sequence CONDITION (A AS a -> B AS b -> C AS c)[WindowSize:${window}]
    AND a.value > 50 AND c.value > a.value ${clauses} ACTION ${action}`;
}

/** Rules that differ in a number, from 0. */
export function numberedRules(count: number, condition: (n: number) => string): string {
  return Array.from({ length: count }, (_, n) => `RULE r${n} CONDITION ${condition(n)} ACTION`).join('\n');
}

/** A rule for each value. */
export function pairRules(count: number): string {
  return numberedRules(
    count,
    (n) => `(A AS a -> B AS b)[WindowSize:5s] AND a.value = ${n} AND b.value = ${n} PARTITION BY key`,
  );
}
