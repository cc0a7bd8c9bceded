// JavaScript's own expressions are ten times as fast as RE2's, but backtrack. So a simple expression is translated, with
// a bound on its backtracking, and used for the texts that are short enough. A test holds the two together.

/** A part that matches one character, or a run of such characters. */
interface Atom {
  readonly kind: 'atom';
  /** Of Latin-1, in which all texts are that a translation is used for. */
  readonly characters: string;
  readonly quantifier: string;
  readonly least: number;
  readonly most: number;
}

interface Opening {
  readonly kind: 'opening';
  readonly text: string;
  alternatives: number;
  isOptional: boolean;
}

type Part = Atom | Opening | { readonly kind: 'other'; readonly text: string };

export interface NativeRegex {
  readonly regex: RegExp;
  /** Up to this length, a search takes at most `STEPS_PER_CHARACTER`. */
  readonly maxLength: number;
}

export const LATIN_1 = String.fromCharCode(...new Array(256).keys());

const STEPS_PER_CHARACTER = 1024;
/** A longer text could overflow the stack of places to go back to. */
const MAX_LENGTH = 2 ** 16;
const MAX_PARTS = 500;

const CLASS = String.raw`\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\][\\])*\]`;
const ESCAPE = String.raw`\\(?:[dDsSwWtnrf\W]|x[\da-fA-F]{2}|[pP](?:\w|\{\w+\}))`;
const COUNT = String.raw`(?:0|[1-9]\d*)`;
const QUANTIFIER = String.raw`(?:[*+?]|\{${COUNT}(?:,${COUNT}?)?\})\??`;
const PART = String.raw`(${CLASS}|${ESCAPE}|[^\\()[|*+?{^$])(${QUANTIFIER})?|\((?:\?:|\?P?<\w+>|(?!\?))|\)\??|[|^$]|\\b`;

/** Null unless it repeats only single characters. `source` is valid, and `among` gives the characters that an atom matches. */
export function nativeRegexOf(source: string, among: (atom: string) => string): NativeRegex | null {
  const whole: Opening = { kind: 'opening', text: '(?:', alternatives: 1, isOptional: false };
  const parts = partsOf(source, whole, among);
  if (parts === null) return null;
  let ways = 1;
  const isAnchored = whole.alternatives === 1 && source[0] === '^';
  /** The power of a text's length by which the ways grow. */
  let degree = isAnchored ? 0 : 1;
  let endsInRun = false;
  for (const [at, part] of parts.entries()) {
    if (part.kind === 'opening') ways *= part.alternatives + (part.isOptional ? 1 : 0);
    if (part.kind !== 'atom' || part.least === part.most) continue;
    const isDecided = endsClearly(part, parts.slice(at + 1));
    if (part.most === Number.POSITIVE_INFINITY) {
      endsInRun = isDecided;
      if (!isDecided) degree++;
    } else if (!isDecided) ways *= part.most - part.least + 1;
  }
  if (ways > STEPS_PER_CHARACTER) return null;
  const excess = degree + (endsInRun ? 1 : 0) - 1;
  const maxLength = excess > 0 ? (STEPS_PER_CHARACTER / ways) ** (1 / excess) : MAX_LENGTH;
  return { regex: new RegExp(`${parts.map(textOf).join('')})`), maxLength };
}

function partsOf(source: string, whole: Opening, among: (atom: string) => string): Part[] | null {
  const parts: Part[] = [whole];
  const open = [whole];
  for (const next = new RegExp(PART, 'suy'); next.lastIndex < source.length; ) {
    const [text, atom, quantifier = ''] = next.exec(source) ?? [];
    if (text === undefined || parts.length > MAX_PARTS) return null;
    if (atom !== undefined) parts.push({ kind: 'atom', characters: among(atom), quantifier, ...countsOf(quantifier) });
    else if (text[0] === '(') {
      open.push({ kind: 'opening', text: text === '(?:' ? text : '(', alternatives: 1, isOptional: false });
      parts.push(open[open.length - 1]);
    } else parts.push({ kind: 'other', text });
    if (text === '|') open[open.length - 1].alternatives++;
    if (text[0] !== ')') continue;
    const group = open.pop() as Opening;
    // JavaScript does not let an optional group match nothing.
    if (text === ')?' && firstAtomOf(parts.slice(parts.indexOf(group))) === null) return null;
    group.isOptional = text === ')?';
  }
  return parts;
}

function countsOf(quantifier: string): Pick<Atom, 'least' | 'most'> {
  const counts = { '': '1', '?': '0,1', '*': '0,', '+': '1,' }[quantifier[0] ?? ''] ?? quantifier.replace(/[{}?]/g, '');
  const [least, most = least] = counts.split(',');
  return { least: Number(least), most: most === '' ? Number.POSITIVE_INFINITY : Number(most) };
}

/** The atom that must match the next character, if there is one. */
function firstAtomOf(parts: readonly Part[]): Atom | null {
  const first = parts.find((part) => !isPassed(part));
  return first?.kind === 'atom' && first.least > 0 ? first : null;
}

function isPassed(part: Part): boolean {
  if (part.kind === 'opening') return part.alternatives === 1 && !part.isOptional;
  return part.kind === 'other' && part.text[0] === ')';
}

/** Whether what follows a run fails at once wherever the run could go on. */
function endsClearly({ characters }: Atom, rest: readonly Part[]): boolean {
  const first = rest.find((part) => !isPassed(part));
  if (first === undefined || (first.kind === 'other' && first.text === '$')) return true;
  const next = firstAtomOf(rest);
  return next !== null && ![...next.characters].some((character) => characters.includes(character));
}

function textOf(part: Part): string {
  if (part.kind !== 'atom') return part.text;
  const escaped = part.characters.replace(/[\\\]^-]/g, '\\$&');
  return `[${escaped}]${part.quantifier}`;
}
