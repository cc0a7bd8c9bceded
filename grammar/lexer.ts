// Text to tokens. It never fails: what it cannot read becomes a token that the parser explains.
import { type CustomPatternMatcherFunc, createToken, type IToken, Lexer, type TokenType } from 'chevrotain';
import * as T from './tokens.js';

const NAME_PART = String.raw`[\p{L}\p{M}\p{N}_]`;
export const WORD = String.raw`[\p{L}_]${NAME_PART}*`;

const KEYWORD_BY_SPELLING = new Map(T.KEYWORDS.map((type) => [type.name.toLowerCase(), type]));
const SIGN_BY_SPELLING = new Map([
  ...T.SYMBOLS.map((type) => [type.name, type] as const),
  ...T.MATHEMATICAL_SIGNS,
  ...T.FOREIGN_SIGNS,
]);

type Matcher = CustomPatternMatcherFunc;

/** Chevrotain drops a pattern's `u` flag, so patterns are run by hand. */
function matching(pattern: RegExp): Matcher {
  const sticky = new RegExp(pattern, `${pattern.flags}y`);
  return (text, offset) => {
    sticky.lastIndex = offset;
    return sticky.test(text) ? [text.slice(offset, sticky.lastIndex)] : null;
  };
}

function when(match: Matcher, accepts: (image: string, before: readonly IToken[]) => boolean): Matcher {
  return (text, offset, before, groups) => {
    const found = match(text, offset, before, groups);
    return found !== null && accepts(found[0], before) ? found : null;
  };
}

/** `WindowSize:15min` is no prefixed name. */
function outsideWindow(_image: string, before: readonly IToken[]): boolean {
  return before.slice(-T.WINDOW_TOKENS).findLast(({ image }) => image === '[' || image === ']')?.image !== '[';
}

/** In `IF(a.x<1,b.y>2,0)` the `<` compares, since it follows a value and no scheme follows it. */
function isIri(image: string, before: readonly IToken[]): boolean {
  if (/^<[a-z][a-z\d+.-]*:/i.test(image)) return true;
  const last = before.at(-1)?.image ?? '';
  if (isKeyword(last)) return before.at(-2)?.image !== '.';
  return !/[\p{L}\p{M}\p{N}_)"'`]$|^<.*>$/u.test(last);
}

function followsLookupHead(before: readonly IToken[]): boolean {
  if (before.at(-1)?.image !== ')') return false;
  let open = before.length - 2;
  while (open >= 0 && !'()'.includes(before[open].image)) open--;
  return before[open - 2]?.image.toUpperCase() === 'LOOKUP';
}

/** Braces, the parts of SPARQL in which a brace does not count, and the start of a declaration. */
const QUERY_PARTS =
  /[{}]|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|<[^\s<>"{}]*>|#.*|\\.|(?<next>^[ \t]*(?:RULE|CONDITION|LOOKUP)\s)/gm;

/** A query with no closing brace ends before the next declaration, so that the rest of the file is still checked. */
const query: Matcher = (text, offset, before) => {
  if (text[offset] !== '{' || !followsLookupHead(before)) return null;
  const rest = text.slice(offset);
  let depth = 0;
  for (const { 0: part, index, groups } of rest.matchAll(QUERY_PARTS)) {
    if (groups?.next) return [rest.slice(0, index).trimEnd()];
    if (part === '{') depth++;
    if (part === '}') depth--;
    if (depth === 0) return Object.assign<[string], object>([rest.slice(0, index + 1)], { payload: 'closed' });
  }
  return [rest.trimEnd()];
};

const SIGNS = [...SIGN_BY_SPELLING.keys()]
  .sort((left, right) => right.length - left.length)
  // In `x=<iri>` the `<` belongs to the IRI.
  .map((sign) => (sign === '=<' ? String.raw`=<(?![^\s<>]*>)` : sign.replace(/[$(-+.?[-^{-}]/g, '\\$&')));

/** A string may span lines only if its end looks like one, or a forgotten quote would swallow the next rules. */
const LONG_STRING =
  /(?:"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*')(?=\s*(?:[),+=<>≠≤≥∧∨#[}]|!=|\/\/|(?:AND|OR|AS|IN|ACTION|PARTITION|MODE|LATEST|ONCE)\b))/is;

type Reading = readonly [TokenType | ((token: IToken) => TokenType), Matcher];

/** In the order in which they are tried. Keywords and signs are found by their spelling once they are cut out. */
const READINGS: readonly Reading[] = [
  [T.Prefixed, when(matching(new RegExp(`(?:${WORD})?:${NAME_PART}+`, 'u')), outsideWindow)],
  [({ image }) => KEYWORD_BY_SPELLING.get(image.toLowerCase()) ?? T.PlainWord, matching(new RegExp(WORD, 'u'))],
  [T.Numeral, matching(/(?:\d+(?:\.\d+)?|(?<![\w`])\.\d+)(?:e[+-]?\d+)?/i)],
  [T.Iri, when(matching(/<[^\s<>"{}|^`\\]*>/), isIri)],
  [({ payload }) => (payload === 'closed' ? T.Query : T.Unclosed), query],
  [({ image }) => SIGN_BY_SPELLING.get(image) as TokenType, matching(new RegExp(SIGNS.join('|')))],
  [T.Text, matching(/"[^"\\\r\n]*(?:\\[^\r\n][^"\\\r\n]*)*"|'[^'\\\r\n]*(?:\\[^\r\n][^'\\\r\n]*)*'/)],
  [T.Text, matching(LONG_STRING)],
  [T.Text, matching(/[“”„][^“”„"\r\n]*[“”"]|[‘’‚][^‘’‚'\r\n]*[‘’']/)],
  [T.Backticked, matching(/`[^`\r\n]*`/)],
  [T.Variable, matching(new RegExp(`[?$]${NAME_PART}+`, 'u'))],
  [T.Unclosed, matching(/["'`“”„‘’‚][^\r\n]*/)],
  [T.Stray, matching(/./su)],
];

const SHAPES = new Map(
  READINGS.map(([type, pattern], index) => [createToken({ name: `Shape${index}`, pattern, line_breaks: true }), type]),
);
const Space = createToken({ name: 'Space', pattern: /[\s\u200B]+/, group: Lexer.SKIPPED });
const Comment = createToken({ name: 'Comment', pattern: /(?:#|\/\/)[^\r\n]*/, group: 'comments' });
const lexer = new Lexer([Space, Comment, ...SHAPES.keys()], {
  positionTracking: 'onlyOffset',
  safeMode: true,
  skipValidations: true,
});

export interface Tokens {
  readonly tokens: IToken[];
  readonly comments: IToken[];
}

export function lex(source: string): Tokens {
  const { tokens, groups } = lexer.tokenize(source);
  for (const token of tokens) {
    const type = SHAPES.get(token.tokenType) as Reading[0];
    retype(token, typeof type === 'function' ? type(token) : type);
  }
  return { tokens, comments: groups.comments };
}

export function isKeyword(word: string): boolean {
  return KEYWORD_BY_SPELLING.has(word.toLowerCase());
}

export function retype(token: IToken, type: TokenType): void {
  token.tokenType = type;
  token.tokenTypeIdx = type.tokenTypeIdx as number;
}
