// A rule as C-SPARQL: a stream for the events that it makes, and a query for its calls.
import type { Problem } from '../../../grammar/problem.js';
import { matchesTerm, termOf } from '../../../values/name.js';
import { contains, expressionsOf, typesOf } from '../../analysis/walk.js';
import type { Action, AggregatePlan, PatternPlan, ProgramPlan, RulePlan } from '../../plan.js';
import { Branch, type Output } from './branch.js';
import { block, union } from './layout.js';
import { checkExportable, Refusal } from './refusal.js';
import { queryName, Symbols } from './symbols.js';
import { variantsOf } from './variants.js';

export interface CsparqlOptions {
  /** The IRI of the input stream. */
  readonly stream: string;
  /** The IRIs of static graphs with the knowledge. */
  readonly background: readonly string[];
  /** Gives an IRI to a name that has none, and leaves a valid IRI as it is. */
  readonly iriOfTerm: (term: string) => string;
}

export type CsparqlExport =
  /** The notes say where the queries' results differ from the rule's detections. */
  { readonly queries: readonly string[]; readonly notes: readonly string[] } | { readonly refusal: Problem };

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
  ['ms', 1],
] as const;
/** For a rule that looks at one event at a time, any window will do. */
const ANY_SIZE = 1000;

export function exportCsparql(program: ProgramPlan, rule: RulePlan, options: CsparqlOptions): CsparqlExport {
  try {
    checkExportable(rule);
    return translate(program, rule, options);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = `${rule.name} cannot be written in C-SPARQL: ${error.message}`;
    return { refusal: { severity: 'error', code: 'not-in-csparql', message, span: error.span, hint: error.hint } };
  }
}

function translate(program: ProgramPlan, rule: PatternPlan | AggregatePlan, options: CsparqlOptions): CsparqlExport {
  const symbols = new Symbols(program.prefixes, options.iriOfTerm);
  const outputsOf = (action: Action): Output[] =>
    action.values.map(({ property, expr }, index) => ({
      expr,
      variable: symbols.variable(`output ${rule.actions.indexOf(action)} ${index}`, action.target.text, property.text),
    }));
  const { range, step } = windowOf(rule);
  const sources = [
    `FROM STREAM <${options.iriOfTerm(options.stream)}> [RANGE ${duration(range)} STEP ${duration(step)}]`,
    ...options.background.map((iri) => `FROM <${options.iriOfTerm(iri)}>`),
  ];
  const branches: Branch[] = [];

  const query = (head: string, actions: readonly Action[], form: (keys: string[]) => string[]): string => {
    const newBranch = (): Branch => {
      branches.push(new Branch(symbols, program.lookups, rule, actions.flatMap(outputsOf)));
      return branches[branches.length - 1];
    };
    const parts =
      rule.kind === 'aggregate'
        ? [newBranch().ofAggregate(rule)]
        : variantsOf(rule.pattern, rule.span).map((variant) => newBranch().ofPattern(rule, variant));
    const formLines = form([...new Set(parts.flatMap(({ keys }) => keys))]);
    const where = block('WHERE ', union(parts.map(({ lines }) => lines)));
    return [`REGISTER ${head} AS`, ...symbols.prologue(), ...formLines, ...sources, ...where].join('\n');
  };
  const templateOf = (action: Action): string => {
    const values = outputsOf(action).map(
      ({ variable }, at) => `${symbols.name(action.values[at].property)} ${variable}`,
    );
    return `[] ${[`a ${symbols.name(action.target)}`, ...values].join(' ; ')} .`;
  };

  const made = rule.actions.filter(({ kind }) => kind === 'new');
  const calls = rule.actions.filter(({ kind }) => kind === 'call');
  const queries: string[] = [];
  if (made.length > 0)
    queries.push(query(`STREAM ${queryName(rule.name)}`, made, () => block('CONSTRUCT ', made.map(templateOf))));
  if (calls.length > 0 || made.length === 0) {
    const values = calls.flatMap(outputsOf).map(({ variable }) => variable);
    const name = queryName(made.length > 0 ? `${rule.name}Calls` : rule.name);
    queries.push(query(`QUERY ${name}`, calls, (keys) => [`SELECT ${[...keys, ...values].join(' ') || '*'}`]));
  }
  const notes = [
    ...notesOn(program, rule, options),
    symbols.hasBareNames &&
      `names without a prefix are put in <${options.iriOfTerm('')}>; PREFIX : <…> in the rule file sets their namespace`,
    branches.some((branch) => branch.givesTime) && "an event's time comes out as a number of milliseconds",
    queries[0].includes('f:timestamp') &&
      'f:timestamp puts events with equal times in no order, so a sequence or gap passes them over',
  ];
  return { queries, notes: notes.filter((note) => note !== false) };
}

/** Without a step, windows of twice the size that move by the size hold every match at least once. */
function windowOf({ window, kind, slots }: RulePlan): { range: number; step: number } {
  if (window === null || (kind === 'pattern' && slots.length === 1)) return { range: ANY_SIZE, step: ANY_SIZE };
  return window.step === null
    ? { range: 2 * window.size, step: window.size }
    : { range: window.size, step: window.step };
}

function duration(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms % size === 0) ?? ['ms', 1];
  return `${ms / size}${unit}`;
}

function notesOn(program: ProgramPlan, rule: RulePlan, { background }: CsparqlOptions): (string | false)[] {
  const { range, step } = windowOf(rule);
  const feeders = program.rules.filter(({ actions }) =>
    actions.some(
      ({ kind, target }) => kind === 'new' && typesOf(rule).some((type) => matchesTerm(type, termOf(target))),
    ),
  );
  const mayNeedKnowledge = expressionsOf(rule).some((root) =>
    contains(root, (expr) => expr.op === 'lookup' || (expr.op === 'read' && expr.path.steps.length > 1)),
  );
  return [
    rule.kind === 'pattern' &&
      range > step &&
      `C-SPARQL repeats a match in each window that holds it, up to ${Math.ceil(range / step)} times; Cepra reports it once`,
    rule.kind === 'pattern' &&
      `results come at the end of a window, up to ${duration(step)} after the match's last event`,
    rule.kind === 'aggregate' &&
      rule.checks.length > 0 &&
      'Cepra also tests a group in the first window that has none of its events; C-SPARQL has no such group',
    (range % 1000 !== 0 || step % 1000 !== 0) && 'some releases of the C-SPARQL engine take no windows in ms',
    feeders.length > 0 &&
      `it reads events made by ${feeders.map(({ name }) => name).join(', ')}: send those into its stream, where they will be up to a step late`,
    mayNeedKnowledge &&
      background.length === 0 &&
      'if its paths or lookups need the knowledge, name that graph with --background',
  ];
}
