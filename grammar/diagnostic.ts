import { eastAsianWidth } from 'get-east-asian-width';
import { Lines } from './lines.js';
import type { Problem } from './problem.js';

/** A problem with its place. Lines and columns count from 1; the end is exclusive. */
export interface Diagnostic extends Problem {
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

export interface RenderOptions {
  readonly file?: string;
  readonly colour?: boolean;
}

/** How much of a long line is shown, and how much of that lies before the problem. */
const EXCERPT_LENGTH = 140;
const EXCERPT_LEAD = 50;
const DIAGNOSTICS_IN_MESSAGE = 20;
const STYLES = { error: '1;31', warning: '1;33', frame: '34', hint: '1;36' } as const;

/** Thrown for rules with errors. Its diagnostics have the errors first, then any warnings. */
export class CompileError extends Error {
  override readonly name = 'CompileError';
  readonly diagnostics: readonly Diagnostic[];

  constructor(source: string, diagnostics: readonly Diagnostic[]) {
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    const shown = renderDiagnostics(source, errors.slice(0, DIAGNOSTICS_IN_MESSAGE));
    const hidden = errors.length - DIAGNOSTICS_IN_MESSAGE;
    super(hidden > 0 ? `${shown}\n\n… and ${hidden} more` : shown);
    this.diagnostics = errors.concat(diagnostics.filter(({ severity }) => severity !== 'error'));
  }
}

/** Gives each problem its line and column, in the order of the source. */
export function locate(source: string, problems: readonly Problem[]): Diagnostic[] {
  if (problems.length === 0) return [];
  const lines = new Lines(source);
  return problems
    .toSorted((left, right) => left.span.start - right.span.start)
    .map((problem) => {
      const end = lines.positionAt(problem.span.end);
      return { ...problem, ...lines.positionAt(problem.span.start), endLine: end.line, endColumn: end.column };
    });
}

/** The code and message, the place, the source line underlined and the hint, with no final line break. */
export function renderDiagnostic(source: string, diagnostic: Diagnostic, options: RenderOptions = {}): string {
  return renderDiagnostics(source, [diagnostic], options);
}

/** Renders several with empty lines between them, and reads the source only once. */
export function renderDiagnostics(
  source: string,
  diagnostics: readonly Diagnostic[],
  options: RenderOptions = {},
): string {
  const lines = new Lines(source);
  return diagnostics.map((diagnostic) => render(lines.text(diagnostic.line), diagnostic, options)).join('\n\n');
}

function render(text: string, diagnostic: Diagnostic, { file, colour }: RenderOptions): string {
  const { severity, code, message, hint, line, column, endLine, endColumn } = diagnostic;
  const paint = (style: keyof typeof STYLES, part: string): string =>
    colour ? `\x1b[${STYLES[style]}m${part}\x1b[0m` : part;
  const margin = ' '.repeat(String(line).length);
  const { before, marked, after } = excerpt(text, column - 1, endLine === line ? endColumn - 1 : text.length);
  const underline = ' '.repeat(widthOf(before)) + paint(severity, '^'.repeat(Math.max(1, widthOf(marked))));
  const rows = [
    `${paint(severity, `${severity}[${code}]`)}: ${printable(message)}`,
    `${margin}${paint('frame', '-->')} ${file === undefined ? `line ${line}, column ${column}` : `${file}:${line}:${column}`}`,
    `${paint('frame', `${line} |`)} ${before}${marked}${after}`,
    `${paint('frame', `${margin} |`)} ${underline}`,
  ];
  if (hint !== undefined) {
    rows.push(`${margin} ${paint('hint', 'hint')}: ${printable(hint).replaceAll('\n', `\n${margin}       `)}`);
  }
  return rows.join('\n');
}

function excerpt(text: string, start: number, end: number): { before: string; marked: string; after: string } {
  const from = text.length > EXCERPT_LENGTH ? Math.max(0, start - EXCERPT_LEAD) : 0;
  const to = from + EXCERPT_LENGTH;
  return {
    before: (from > 0 ? '…' : '') + printable(text.slice(from, start)),
    marked: printable(text.slice(start, Math.min(end, to))),
    after: printable(text.slice(end, to)) + (to < text.length ? '…' : ''),
  };
}

/** Tabs have no fixed width, and control characters or half a character would upset a terminal. */
function printable(text: string): string {
  return text.replaceAll('\t', '    ').replace(/(?!\n)[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, '\uFFFD');
}

function widthOf(text: string): number {
  let width = 0;
  for (const character of text.replace(/[\p{Mn}\p{Me}\p{Cf}]/gu, '')) {
    width += eastAsianWidth(character.codePointAt(0) as number);
  }
  return width;
}
