/** The lines in braces, indented. */
export function block(head: string, lines: readonly string[]): string[] {
  return [`${head}{`, ...lines.map((line) => `  ${line}`), '}'];
}

export function union(groups: readonly (readonly string[])[]): readonly string[] {
  return groups.length === 1 ? groups[0] : groups.flatMap((lines, index) => block(index > 0 ? 'UNION ' : '', lines));
}
