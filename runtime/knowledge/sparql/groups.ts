import { closerOf, isWord, nextGroup, type Token, variableOf } from './tokens.js';

/** A group of a query that must be told the arguments. */
export interface Group {
  readonly open: Token;
  readonly close: Token;
  /** Its whole content is a subquery, which needs braces of its own once something stands before it. */
  readonly isSubquery: boolean;
  readonly parameters: readonly string[];
}

/**
 * The `WHERE` group gets every parameter. SPARQL evaluates inner groups and subqueries by themselves, so a filter there
 * would find a parameter unbound: they get those that they mention too. One that a subquery selects is joined
 * afterwards, as usual.
 */
export function groupsToBind(tokens: readonly Token[], parameters: readonly string[]): Group[] {
  const groups: Group[] = [];
  const mentions = (start: number, end: number, name: string): boolean =>
    tokens.slice(start, end).some((token) => variableOf(token) === name);

  const enter = (open: number, visible: readonly string[], bound: readonly string[]): number => {
    const close = closerOf(tokens, open);
    const isSubquery = isWord(tokens[open + 1], 'SELECT');
    if (bound.length > 0) groups.push({ open: tokens[open], close: tokens[close], isSubquery, parameters: bound });
    const inner = isSubquery ? visible.filter((name) => !selects(tokens, open + 1, name)) : visible;
    for (let index = open + 1; index < close; index++) {
      if (isWord(tokens[index], 'VALUES')) index = closerOf(tokens, nextGroup(tokens, index));
      else if (tokens[index].text === '{') {
        const [start, end] = isSubquery ? [open, close] : [index, closerOf(tokens, index)];
        const seesOutside = isWord(tokens[index - 1], 'OPTIONAL', 'EXISTS') || isWord(tokens[index + 1], 'SELECT');
        index = enter(index, inner, seesOutside ? [] : inner.filter((name) => mentions(start, end, name)));
      }
    }
    return close;
  };
  enter(nextGroup(tokens, 0), parameters, parameters);
  return groups;
}

function selects(tokens: readonly Token[], select: number, name: string): boolean {
  const end = nextGroup(tokens, select);
  for (let index = select; index < end; index++) {
    if (tokens[index].text === '(') index = closerOf(tokens, index);
    else if (tokens[index].text === '*' || variableOf(tokens[index]) === name) return true;
  }
  return false;
}
