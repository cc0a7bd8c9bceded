// The keywords that may come next.
import { openerOfPaths, type Word } from './words.js';

const DECLARATIONS = ['RULE', 'CONDITION', 'PREFIX', 'LOOKUP'];
const CLAUSES = ['ACTION', 'PARTITION BY', 'MODE', 'LATEST', 'ONCE'];
const WINDOW = '[WindowSize:';

/** Whether the word completes a name, a value or an operand, so that no name can follow it. */
export function endsOperand({ sign, zone }: Word): boolean {
  return sign === '' || ')]}'.includes(sign) || (zone === 'pattern' && (sign === '+' || sign === '*'));
}

export function keywordsAfter(word: Word | undefined): string[] {
  if (word === undefined) return DECLARATIONS;
  return endsOperand(word) ? continuationsOf(word) : startsAfter(word);
}

function startsAfter({ sign, zone, brackets }: Word): string[] {
  if (sign === 'PARTITION') return ['BY'];
  if (sign === 'ONCE') return ['EVERY', 'UNTIL', 'PER'];
  if (zone === 'window') return sign === ':' ? [] : [sign === '[' ? 'WindowSize:' : 'StepSize:'];
  if (zone === 'actions' && brackets.length === 0) return sign === 'NEW' || sign === 'CALL' ? [] : ['new', 'call'];
  const takesNot = zone === 'pattern' || zone === 'condition';
  return takesNot && ['CONDITION', '->', 'AND', 'OR', '('].includes(sign) ? ['NOT'] : [];
}

function continuationsOf(word: Word): string[] {
  const { sign, kind, role, zone, brackets, previous } = word;
  const clauses = brackets.length === 0 ? CLAUSES : [];
  const naming = role === 'alias' || role === 'value' ? [] : ['AS'];
  switch (zone) {
    case 'file':
    case 'prefix':
    case 'lookup':
      return zone === 'file' || kind === 'iri' || kind === 'query' ? DECLARATIONS : [];
    case 'rule':
      return ['CONDITION'];
    case 'pattern':
      return [...naming, '->', 'AND', 'OR', 'FOR', ...(brackets.length === 0 ? [WINDOW] : []), ...clauses];
    case 'window':
      return sign === ']' ? ['AND', ...CLAUSES] : [];
    case 'condition':
      return ['AND', 'OR', 'IN', 'IS', ...(brackets.length === 0 ? naming : []), ...clauses];
    case 'paths':
      return openerOfPaths(word) === 'PER' ? ['EVERY', 'UNTIL'] : CLAUSES;
    case 'latest':
      if (previous?.sign === 'BEFORE') return ['BY', ...CLAUSES];
      return brackets.length > 0 ? ['OR'] : [role === 'alias' ? 'BEFORE' : 'AS'];
    case 'until':
      return brackets.length > 0 ? ['OR'] : [...naming, 'AND', ...CLAUSES];
    case 'mode':
    case 'once':
      return CLAUSES;
    case 'actions':
      if (brackets.length > 0) return role === 'property' && previous?.sign !== '.' ? [] : ['AND', 'OR', 'IN', 'IS'];
      return sign === ')' ? ['new', 'call', ...DECLARATIONS] : [];
  }
}
