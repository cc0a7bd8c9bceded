// Text from users' files, made safe to show as Markdown.
const EXAMPLE_LENGTH = 60;

export function plainText(text: string): string {
  return text.replace(/[\\`*_[\]<>#|!&~]/g, '\\$&');
}

export function codeBlock(code: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}cepra\n${code}\n${fence}`;
}

export function shortened(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  return line.length > EXAMPLE_LENGTH ? `${line.slice(0, EXAMPLE_LENGTH)}…` : line;
}
