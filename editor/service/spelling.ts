import { isOneWord } from '../../grammar/lexer.js';
import { printName, printType } from '../../grammar/print.js';
import type { NameNode, PrefixNode } from '../../grammar/syntax.js';
import { localName } from '../../values/name.js';

/** The shortest way for a file with these prefixes to name a term of the input. */
export function spell(term: string, role: 'type' | 'property', prefixes: readonly PrefixNode[]): string {
  return (role === 'type' ? printType : printName)(nodeOf(term, prefixes));
}

function nodeOf(term: string, prefixes: readonly PrefixNode[]): NameNode {
  const span = { start: 0, end: 0 };
  if (!/^[a-z][a-z\d+.-]*:\S+$/i.test(term)) return { kind: 'bare', text: term, span };
  const namespace = prefixes.find(({ iri }) => term.startsWith(iri) && isOneWord(term.slice(iri.length)));
  if (namespace === undefined) {
    const isBareEnough = prefixes.every(({ prefix }) => prefix !== '') && localName(term) !== '';
    return isBareEnough ? { kind: 'bare', text: localName(term), span } : { kind: 'iri', iri: term, span };
  }
  const { prefix, iri } = namespace;
  const local = term.slice(iri.length);
  return prefix === '' ? { kind: 'bare', text: local, span } : { kind: 'prefixed', prefix, local, span };
}
