import type { RE2JS } from 're2js';
import { load } from './deferred/re2js.js';

/** An expression that searches in linear time, or else what is wrong with it. */
export function compileRegex(source: string): RE2JS | string {
  const library = load();
  try {
    return library.RE2JS.compile(source);
  } catch (error) {
    if (error instanceof library.RE2JSException) return error.message.replace('error parsing regexp: ', '');
    throw error;
  }
}

export function regexProblem(source: string): string | null {
  const compiled = compileRegex(source);
  return typeof compiled === 'string' ? compiled : null;
}
