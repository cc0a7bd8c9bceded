import type { RE2JS } from 're2js';
import { load } from './deferred/re2js.js';
import { memoize } from './memo.js';
import { LATIN_1, type NativeRegex, nativeRegexOf } from './native-regex.js';

/** A translation takes about as long as this many searches. */
const SEARCHES_BEFORE_TRANSLATING = 200;
const BEYOND_LATIN_1 = /[\u0100-\uffff]/;
const IGNORE_CASE = '(?i)';
const MAX_ATOMS = 1000;

/** The library says which characters an atom matches, so its escapes, classes and cases hold in the translation. */
const charactersOf = memoize(MAX_ATOMS, (atom: string) => {
  if (/^[^.]$/.test(atom)) return LATIN_1.includes(atom) ? atom : '';
  const match = load().RE2JS.compile(`${atom}+`).matcher(LATIN_1);
  let characters = '';
  while (match.find()) characters += match.group();
  return characters;
});

/** Searches in linear time. */
export class Regex {
  /** Undefined until it has been used often. */
  private native: NativeRegex | null | undefined;

  constructor(
    readonly library: RE2JS,
    private searchesLeft = SEARCHES_BEFORE_TRANSLATING,
  ) {}

  test(text: string): boolean {
    return (this.nativeFor(text) ?? this.library).test(text);
  }

  /** The first match, and then its groups. */
  find(text: string): readonly (string | undefined)[] | null {
    const native = this.nativeFor(text);
    if (native !== null) return native.exec(text);
    const match = this.library.matcher(text);
    if (!match.find()) return null;
    return Array.from({ length: this.library.groupCount() + 1 }, (_, group) => match.group(group) ?? undefined);
  }

  nativeFor(text: string): RegExp | null {
    if (this.native === undefined && this.searchesLeft-- === 0) {
      const source = this.library.pattern();
      const flags = source.startsWith(IGNORE_CASE) ? IGNORE_CASE : '';
      this.native = nativeRegexOf(source.slice(flags.length), (atom) => charactersOf(flags + atom));
    }
    const { native } = this;
    return native && text.length <= native.maxLength && !BEYOND_LATIN_1.test(text) ? native.regex : null;
  }
}

/** An expression, or else what is wrong with it. */
export function compileRegex(source: string): Regex | string {
  const library = load();
  try {
    return new Regex(library.RE2JS.compile(source));
  } catch (error) {
    if (error instanceof library.RE2JSException) return error.message.replace('error parsing regexp: ', '');
    throw error;
  }
}

export function regexProblem(source: string): string | null {
  const compiled = compileRegex(source);
  return typeof compiled === 'string' ? compiled : null;
}
