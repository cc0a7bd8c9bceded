import type { ProgramPlan } from '../../compiler/plan.js';
import type { Name, Step } from '../../values/name.js';

const PLAIN_IRI = /^(?:[a-z][a-z\d+.-]*:\/\/|urn:)/i;
const STEP = /(\^?)(?:<([^>]*)>|`([^`]*)`|([^./]+))/g;

/** Reads the `time` option: a path as a rule writes it, or an IRI without brackets. */
export function parseTimePath(text: string, prefixes: ProgramPlan['prefixes']): Step[] {
  if (PLAIN_IRI.test(text)) return [{ name: { text, iri: text, bare: null }, inverse: false }];
  return [...text.matchAll(STEP)].map(([, caret, iri, quoted, word]) => ({
    name: word === undefined ? { text, iri: iri ?? null, bare: quoted ?? null } : nameOfWord(word, prefixes),
    inverse: caret !== '',
  }));
}

/** A prefix that the rules do not declare is probably the input's own, so the local name decides. */
function nameOfWord(text: string, prefixes: ProgramPlan['prefixes']): Name {
  const colon = text.indexOf(':');
  const local = text.slice(colon + 1);
  const declared = colon < 0 ? undefined : prefixes.find(({ prefix }) => prefix === text.slice(0, colon));
  return declared === undefined ? { text, iri: null, bare: local } : { text, iri: declared.iri + local, bare: null };
}
