/** `word` is a keyword, a function's name or `a`. `mark` is one character of anything else. */
export type TokenKind = 'string' | 'iri' | 'variable' | 'word' | 'mark';

export interface Token {
  readonly kind: TokenKind;
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const NAME = String.raw`[\p{L}\p{N}\p{M}_\u00B7]`;
const LOCAL = String.raw`(?:${NAME}|[:%-]|\\.)`;
const PATTERNS: Readonly<Record<TokenKind | 'comment', string>> = {
  comment: String.raw`#[^\r\n]*`,
  string: [`"""`, `'''`, `"`, `'`].map((quote) => String.raw`${quote}(?:\\.|[^\\])*?${quote}(?:@[\w-]+)?`).join('|'),
  iri: String.raw`<[^<>"{}|^\x60\x00-\x20]*>|(?:\p{L}(?:${NAME}|[.-])*)?:(?:\.*${LOCAL})*`,
  variable: `[?$]${NAME}+`,
  word: String.raw`_:(?:\.*${LOCAL})+|\p{L}${NAME}*`,
  mark: String.raw`\S`,
};
const KINDS = Object.keys(PATTERNS) as (keyof typeof PATTERNS)[];
const TOKEN = new RegExp(KINDS.map((kind) => `(?<${kind}>${PATTERNS[kind]})`).join('|'), 'gsu');

/** Just enough of SPARQL's tokens to find places in a query. Whether it is valid is for oxigraph to say. */
export function tokenise(query: string): Token[] {
  return [...query.matchAll(TOKEN)].flatMap(({ 0: text, index, groups }) => {
    const kind = KINDS.find((name) => groups?.[name] !== undefined) ?? 'comment';
    return kind === 'comment' ? [] : [{ kind, text, start: index, end: index + text.length }];
  });
}

export function isWord(token: Token | undefined, ...words: string[]): boolean {
  return token?.kind === 'word' && words.includes(token.text.toUpperCase());
}

export function variableOf(token: Token): string | null {
  return token.kind === 'variable' ? token.text.slice(1) : null;
}

/** The index of the bracket that closes the one at `open`, or the number of tokens if none does. */
export function closerOf(tokens: readonly Token[], open: number): number {
  let depth = 0;
  for (let index = open; index < tokens.length; index++) {
    if ('({'.includes(tokens[index].text)) depth++;
    else if (')}'.includes(tokens[index].text) && --depth === 0) return index;
  }
  return tokens.length;
}

/** The tokens in `VALUES` blocks and in lists with commas. There may be thousands, and none is a predicate. */
export function dataTokens(tokens: readonly Token[]): Set<Token> {
  return new Set(
    tokens.flatMap((token, index) => {
      if (isWord(token, 'VALUES')) return tokens.slice(index, closerOf(tokens, nextGroup(tokens, index)));
      return tokens[index + 1]?.text === ',' ? token : [];
    }),
  );
}

/** The index of the first `{` from `start` on that is outside parentheses, or the number of tokens. */
export function nextGroup(tokens: readonly Token[], start: number): number {
  let index = start;
  while (index < tokens.length && tokens[index].text !== '{') {
    index = (tokens[index].text === '(' ? closerOf(tokens, index) : index) + 1;
  }
  return Math.min(index, tokens.length);
}
