// The `INPUT` declarations of a rule file: what is wrong with them, and which one holds for an input.
import type { RE2JS } from 're2js';
import { misspelling, Report, replaceWith, suggest } from '../compiler/analysis/report.js';
import type { InputPlan } from '../compiler/plan.js';
import type { Problem } from '../grammar/problem.js';
import type { InputNode, InputOptionNode } from '../grammar/syntax.js';
import { memoize } from '../values/memo.js';
import { compileRegex } from '../values/regex.js';
import { FORMAT_NAMES, formatNameOf } from './names.js';
import { READING_TABLE, type ReadingChoices, type ReadingOption } from './options.js';

export interface DeclaredOptions extends ReadingChoices {
  /** A format's own name. */
  readonly format?: string;
}

export const DECLARED_OPTIONS: ReadonlyMap<string, ReadingOption> = new Map([
  ['format', { placeholder: 'FORMAT', help: "The input's format", choices: FORMAT_NAMES }],
  ...Object.entries(READING_TABLE),
]);

const PATTERNS_REMEMBERED = 1000;
const WILDCARD = /(^|\/)[+#](?=\/|$)|\*\*\/?|[^\w\P{ASCII}]/gu;
const WILDCARDS: Readonly<Record<string, string>> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };

/** RE2 keeps the time linear, as the names of topics come from the network. */
const matcherOf = memoize(PATTERNS_REMEMBERED, (pattern: string) => {
  const source = pattern.replace(/^\.\//, '').replace(WILDCARD, (part, slash?: string) => {
    if (slash === undefined) return WILDCARDS[part] ?? `\\x{${part.charCodeAt(0).toString(16)}}`;
    return part.endsWith('+') ? `${slash}[^/]*` : slash ? '(?:/.*)?' : '.*';
  });
  return compileRegex(`(?s)(?:^|/)${source}(?:\\.gz)?$`) as RE2JS;
});

/** The options of the first declaration that matches one of an input's names. */
export function declaredFor(inputs: readonly InputPlan[] | undefined, ...names: string[]): DeclaredOptions | undefined {
  const matches = ({ pattern }: InputPlan): boolean =>
    names.some((name) => matcherOf(pattern).test(name.replaceAll('\\', '/')));
  return inputs?.find(matches)?.options;
}

/** What the host was given wins. */
export function withDeclared<Options extends ReadingChoices>(given: Options, declared?: DeclaredOptions): Options {
  if (declared === undefined) return given;
  const { format: _, ...choices } = declared;
  return {
    ...choices,
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
  } as Options;
}

export function analyseInputs(nodes: readonly InputNode[]): { inputs: InputPlan[]; problems: Problem[] } {
  const report = new Report();
  const inputs: InputPlan[] = [];
  for (const node of nodes) {
    const { text: pattern, span } = node.pattern;
    if (pattern === '') {
      report.error('invalid-option', span, 'this pattern matches no input', { hint: 'write "*" to match all' });
    }
    const isPlain = !/[*?+#]/.test(pattern);
    const earlier = inputs.find(
      (other) => other.pattern === pattern || /^\*+$/.test(other.pattern) || (isPlain && declaredFor([other], pattern)),
    );
    if (earlier) {
      report.warning(
        'unreachable-input',
        span,
        `the earlier \`INPUT "${earlier.pattern}"\` takes all that this matches`,
        {
          hint: 'only the first match counts, so move this one up, or join the two',
        },
      );
    }
    inputs.push({ pattern, options: optionsOf(node, report) });
  }
  return { inputs, problems: report.problems };
}

function optionsOf({ options: nodes }: InputNode, report: Report): InputPlan['options'] {
  const options: Record<string, string | string[]> = {};
  for (const node of nodes) {
    const { name } = node;
    const option = DECLARED_OPTIONS.get(name.text);
    if (option === undefined) refuseName(node, report);
    else if (option.isList) options[name.text] = [options[name.text] ?? [], node.value.text].flat();
    else if (name.text in options) {
      report.error('duplicate-option', name.span, `\`${name.text}\` is given twice`, { hint: 'keep one of them' });
    } else options[name.text] = checkedValue(node, option, report);
  }
  const pattern = nodes.find(({ name }) => name.text === 'linePattern');
  if (pattern !== undefined) {
    options.format ??= 'lines';
    if (options.format !== 'lines') {
      const message = `\`linePattern\` would go unused in the format ${options.format}`;
      report.error('invalid-option', pattern.name.span, message, { hint: 'leave one of the two out' });
    }
  }
  return options;
}

function refuseName({ name }: InputOptionNode, report: Report): void {
  const known = [...DECLARED_OPTIONS.keys()];
  const letters = name.text.replace(/[-_]/g, '').toLowerCase();
  const meant = known.find((key) => key.toLowerCase() === letters);
  const help = meant ? replaceWith(name.span, meant) : suggest(name, known, `the options are ${known.join(', ')}`);
  report.error('unknown-option', name.span, `\`INPUT\` has no option \`${name.text}\``, help);
}

function checkedValue({ name, value }: InputOptionNode, { choices, problem }: ReadingOption, report: Report): string {
  const { span } = value;
  if (choices === undefined) {
    const flaw = value.text === '' ? 'write its value between the quotes' : problem?.(value.text);
    if (flaw) report.error('invalid-option', span, `this is no value for \`${name.text}\``, { hint: flaw });
    return value.text;
  }
  const chosen = (name.text === 'format' ? formatNameOf(value.text) : undefined) ?? value.text.toLowerCase();
  if (!choices.includes(chosen)) {
    const near = misspelling(value, choices)?.fix?.text;
    const help = near ? replaceWith(span, `"${near}"`) : { hint: `it takes one of ${choices.join(', ')}` };
    report.error('invalid-option', span, `there is no ${name.text} "${value.text}"`, help);
  }
  return chosen;
}
