import { lex } from './lexer.js';
import type { Span } from './syntax.js';
import { spanOf } from './tokens.js';

/** A piece of a rule's text on one line, where a comment would swallow what follows it. */
export function quotation(text: string): string {
  if (!text.includes('\n')) return text;
  const without = (rest: string, { start, end }: Span): string => rest.slice(0, start) + rest.slice(end);
  const comments = lex(text).comments.map((comment) => spanOf(comment));
  return comments.reduceRight(without, text).replace(/\s*\n\s*/g, ' ');
}
