import type { Problem } from '../../grammar/problem.js';
import { closest } from '../../grammar/suggest.js';
import type { Identifier, Span } from '../../grammar/syntax.js';

export type Help = Pick<Problem, 'hint' | 'fix'>;

/** Collects what the analysis finds. */
export class Report {
  readonly problems: Problem[] = [];
  /** Grows with each error, and with each use of something that had one, so that later steps can stay quiet. */
  failures = 0;

  error(code: string, span: Span, message: string, help: Help): void {
    this.failures++;
    this.problems.push({ severity: 'error', code, message, span, ...help });
  }

  warning(code: string, span: Span, message: string, help: Help): void {
    this.problems.push({ severity: 'warning', code, message, span, ...help });
  }

  /** The result of `step`, or null if it failed. */
  attempt<T>(step: () => T): T | null {
    const before = this.failures;
    const result = step();
    return this.failures === before ? result : null;
  }
}

export function replaceWith(span: Span, text: string): Help {
  return { hint: `did you mean \`${text}\`?`, fix: { span, text } };
}

/** Offers the candidate that `word` is a misspelling of, if there is one. */
export function misspelling({ text, span }: Identifier, candidates: Iterable<string>): Help | null {
  const likely = closest(text, candidates);
  // Any one letter is a single slip away from any other.
  const isGuess = text.length === 1 && likely?.toLowerCase() !== text.toLowerCase();
  return likely && !isGuess ? replaceWith(span, likely) : null;
}

export function suggest(word: Identifier, candidates: Iterable<string>, advice: string): Help {
  return misspelling(word, candidates) ?? { hint: advice };
}

const MAX_LISTED = 8;

export function quoteAll(words: readonly string[]): string {
  const listed = words.slice(0, MAX_LISTED).map((word) => `\`${word}\``);
  if (words.length > MAX_LISTED) listed.push(`${words.length - MAX_LISTED} more`);
  return listed.length > 1 ? `${listed.slice(0, -1).join(', ')} and ${listed.at(-1)}` : listed.join('');
}

export function countOf(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}
