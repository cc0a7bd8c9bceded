import { RE2JS, RE2JSException } from 're2js';

/** A search in linear time, or else what is wrong with the expression. */
export function compileRegex(source: string): ((text: string) => boolean) | string {
  try {
    const regex = RE2JS.compile(source);
    return (text) => regex.test(text);
  } catch (error) {
    if (error instanceof RE2JSException) return error.message.replace('error parsing regexp: ', '');
    throw error;
  }
}

export function regexProblem(source: string): string | null {
  const compiled = compileRegex(source);
  return typeof compiled === 'string' ? compiled : null;
}
