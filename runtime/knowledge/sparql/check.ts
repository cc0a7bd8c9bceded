import type { LookupPlan, ProgramPlan } from '../../../compiler/plan.js';
import type { Problem } from '../../../grammar/problem.js';
import { NAMESPACES } from '../vocabulary.js';
import { newStore, type Oxigraph, requireOxigraph, select } from './oxigraph.js';
import { isWord, type Token, tokenise, variableOf } from './tokens.js';

/** What is wrong with a query, and where in its text. */
export interface Fault {
  readonly message: string;
  readonly start: number;
  readonly end: number;
}

const MERGED = 'all graphs of the knowledge are merged into one';
const UNREPEATABLE = 'the same input must give the same output; pass the value as an argument';
const REFUSED: ReadonlyMap<string, string> = new Map([
  ['SERVICE', 'a lookup reads the knowledge and never the network'],
  ['FROM', MERGED],
  ['GRAPH', MERGED],
  ...['NOW', 'RAND', 'UUID', 'STRUUID'].map((word): [string, string] => [word, UNREPEATABLE]),
]);
const SYNTAX_ERROR = /^error at (\d+):(\d+): (.*)/s;
/** Among the tokens that oxigraph's parser expected, it lists what it has to say about the query's meaning. */
const COMPLAINT = /\b[A-Z][A-Za-z]*(?: [\w*'()-]+){2,}/;

/** The faults of a rule file's `LOOKUP` queries. Outside Node, only `oxigraph` can check their syntax. */
export function checkLookups(source: string, plan: ProgramPlan, oxigraph?: Oxigraph): Problem[] {
  return plan.lookups.flatMap((lookup): Problem[] => {
    const fault = findFault(lookup, prologueOf(plan.prefixes), oxigraph ?? requireOxigraph());
    if (fault === null) return [];
    const offset = source.lastIndexOf(`{${lookup.query}}`, lookup.span.end) + 1;
    const span = offset > 0 ? { start: offset + fault.start, end: offset + fault.end } : lookup.span;
    return [{ severity: 'error', code: 'bad-query', message: fault.message, span }];
  });
}

/** One line that declares the standard prefixes and the rule file's. */
export function prologueOf(prefixes: ProgramPlan['prefixes']): string {
  const declared = [...Object.entries(NAMESPACES), ...prefixes.map(({ prefix, iri }) => [prefix, iri])];
  const usable = declared.filter(([prefix, iri]) => /^(?!_)/.test(prefix) && URL.canParse(iri));
  return `${usable.map(([prefix, iri]) => `PREFIX ${prefix}: <${iri}>`).join(' ')}\n`;
}

export function findFault(
  { name, parameters, query }: LookupPlan,
  prologue: string,
  oxigraph: Oxigraph | null,
): Fault | null {
  const tokens = tokenise(query);
  const fault = (token: Token | undefined, message: string): Fault => ({
    message: `In LOOKUP ${name}, ${message}`,
    start: token?.start ?? query.length,
    end: token?.end ?? query.length + 1,
  });
  const form = tokens.find((token) => token.kind === 'word' && !isWord(token, 'PREFIX', 'BASE', 'VERSION'));
  if (!isWord(form, 'SELECT')) return fault(form, 'the query must be a SELECT of one variable');
  for (const token of tokens) {
    const reason = token.kind === 'word' && REFUSED.get(token.text.toUpperCase());
    if (reason) return fault(token, `${token.text} is not allowed: ${reason}`);
  }
  const assigned = tokens.find(
    (token, at) => isWord(tokens[at - 1], 'AS') && parameters.includes(variableOf(token) ?? ''),
  );
  if (assigned) return fault(assigned, `${assigned.text} is a parameter, so AS needs another variable`);
  if (oxigraph === null) return null;
  const store = newStore(oxigraph);
  try {
    const { vars } = select(store, prologue + query).head;
    return vars.length === 1 ? null : fault(form, `the query must select one variable, but selects ${vars.length}`);
  } catch (error) {
    const undeclared = findUndeclared(tokens, prologue);
    if (undeclared) return fault(undeclared, `the prefix of ${undeclared.text} is not declared`);
    const [, line, column, expected] = SYNTAX_ERROR.exec((error as Error).message) ?? [];
    if (expected === undefined) return fault(form, `the query cannot be run: ${(error as Error).message}`);
    const complaint = COMPLAINT.exec(expected)?.[0];
    if (complaint) return fault(form, `the query is not valid SPARQL: ${complaint}`);
    const token = tokenAt(query, tokens, Number(line) - 1, Number(column));
    const place = token ? `at or just before \`${token.text}\`` : 'at its end';
    return fault(token, `the query is not valid SPARQL ${place}`);
  } finally {
    store.free();
  }
}

function findUndeclared(tokens: readonly Token[], prologue: string): Token | undefined {
  const all = [...tokenise(prologue), ...tokens];
  const declared = new Set(all.filter((_, index) => isWord(all[index - 1], 'PREFIX')).map((token) => token.text));
  return tokens.find(
    ({ kind, text }) => kind === 'iri' && text[0] !== '<' && !declared.has(text.slice(0, text.indexOf(':') + 1)),
  );
}

/** The token at which the parser gave up. It may have read a little past the fault. */
function tokenAt(query: string, tokens: readonly Token[], line: number, column: number): Token | undefined {
  const lines = query.split('\n');
  const before = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? '')].slice(0, column - 1).join('')];
  const offset = before.join('\n').length;
  return tokens.find((token) => token.end >= offset);
}
