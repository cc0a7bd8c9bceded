import { DEFAULT_LIMITS, type Limits } from '../values/limits.js';
import { markContextualKeywords } from './contextual.js';
import { lex, type Tokens } from './lexer.js';
import { FileParser } from './parser/file.js';
import { identifierOf } from './parser/leaves.js';
import type { Problem } from './problem.js';
import type { FileNode } from './syntax.js';

export interface Parsed {
  readonly file: FileNode;
  readonly problems: Problem[];
}

/** Building a parser costs as much as reading a hundred rules, so all calls share one. It is empty between them. */
let parser: FileParser | undefined;

/** Reads a file of rules and finds all its syntax errors, in the order of the source. It never throws. */
export function parse(source: string, limits?: Pick<Limits, 'nesting'>): Parsed {
  return parseTokens(source, lex(source), limits);
}

/** Afterwards, the tokens of keywords that serve as names have the type of plain words. */
export function parseTokens(
  source: string,
  { tokens, comments }: Tokens,
  limits: Pick<Limits, 'nesting'> = DEFAULT_LIMITS,
): Parsed {
  markContextualKeywords(tokens);
  parser ??= new FileParser();
  const { problems, ...declarations } = parser.read(source, tokens, limits.nesting);
  return {
    file: { ...declarations, comments: comments.map(identifierOf) },
    problems: problems.sort((left, right) => left.span.start - right.span.start),
  };
}
