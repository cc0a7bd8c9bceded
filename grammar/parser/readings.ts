const LONGEST_OPERAND = 60;
const MOST_OPERANDS = 12;

/** The hint for operators mixed without parentheses: the two ways to group them. */
export function bothReadings(operands: readonly string[], operators: readonly string[]): string {
  // Of a long chain, only the stretch around the first change of operator is shown.
  const change = operators.findIndex((operator) => operator !== operators[0]);
  const from = Math.max(0, Math.min(change - MOST_OPERANDS / 2, operands.length - MOST_OPERANDS));
  const shown = operands.slice(from, from + MOST_OPERANDS).map(shorten);
  const between = operators.slice(from, from + shown.length - 1);
  const order = [...new Set(between)];
  const readings = [order.toReversed(), order].map((looseToTight) => group(shown, between, looseToTight));
  return `add parentheses to say which you mean:\n  ${readings.join('\n  ')}`;
}

function shorten(operand: string): string {
  const text = operand.replace(/\s+/g, ' ');
  return text.length > LONGEST_OPERAND ? `${text.slice(0, LONGEST_OPERAND)}…` : text;
}

function group(operands: readonly string[], operators: readonly string[], [loosest, ...tighter]: string[]): string {
  if (!operators.includes(loosest)) return group(operands, operators, tighter);
  const groups: string[] = [];
  let start = 0;
  for (let end = 0; end < operands.length; end++) {
    if (end < operators.length && operators[end] !== loosest) continue;
    const inner = operands.slice(start, end + 1);
    groups.push(inner.length === 1 ? inner[0] : `(${group(inner, operators.slice(start, end), tighter)})`);
    start = end + 1;
  }
  return groups.join(` ${loosest} `);
}
