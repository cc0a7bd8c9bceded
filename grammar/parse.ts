import { DEFAULT_LIMITS, type Limits } from '../values/limits.js';
import { lex } from './lexer.js';
import { FileParser } from './parser/file.js';
import { identifierOf } from './parser/leaves.js';
import type { Problem } from './problem.js';
import type { FileNode } from './syntax.js';

export interface Parsed {
  readonly file: FileNode;
  readonly problems: Problem[];
}

/** Reads a file of rules and finds all its syntax errors, in the order of the source. It never throws. */
export function parse(source: string, limits: Pick<Limits, 'nesting'> = DEFAULT_LIMITS): Parsed {
  const { tokens, comments } = lex(source);
  const { problems, ...declarations } = new FileParser(source, limits.nesting).read(tokens);
  return {
    file: { ...declarations, comments: comments.map(identifierOf) },
    problems: problems.sort((left, right) => left.span.start - right.span.start),
  };
}
