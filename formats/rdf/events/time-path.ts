import type { ProgramPlan } from '../../../compiler/plan.js';
import { stepsIn } from '../../../grammar/parser/leaves.js';
import type { NameNode } from '../../../grammar/syntax.js';
import type { Name, Step } from '../../../values/name.js';

const PLAIN_IRI = /^(?:[a-z][a-z\d+.-]*:\/\/|urn:)/i;

/** Reads the `time` option: a path as a rule writes it, or an IRI without brackets. */
export function parseTimePath(text = '', prefixes: ProgramPlan['prefixes'] = []): Step[] {
  if (text === '') return [];
  if (PLAIN_IRI.test(text)) return [{ name: { text, iri: text, bare: null }, inverse: false }];
  const steps = stepsIn(text);
  if (steps !== null) return steps.map(({ name, inverse }) => ({ name: nameOf(name, prefixes), inverse }));
  // A shell makes backticks awkward, so names such as `created-at` need none here.
  return text.split('.').map((word) => {
    const colon = word.indexOf(':');
    const local = word.slice(colon + 1);
    const name =
      colon < 0 ? { text: word, iri: null, bare: word } : prefixedName(word.slice(0, colon), local, prefixes);
    return { name, inverse: false };
  });
}

function nameOf(node: NameNode, prefixes: ProgramPlan['prefixes']): Name {
  switch (node.kind) {
    case 'iri':
      return { text: `<${node.iri}>`, iri: node.iri, bare: null };
    case 'prefixed':
      return prefixedName(node.prefix, node.local, prefixes);
    case 'bare':
      return { text: node.text, iri: null, bare: node.text };
  }
}

/** A prefix that the rules do not declare is probably the input's own, so the local name decides. */
function prefixedName(prefix: string, local: string, prefixes: ProgramPlan['prefixes']): Name {
  const text = `${prefix}:${local}`;
  const declared = prefixes.find((candidate) => candidate.prefix === prefix);
  return declared === undefined ? { text, iri: null, bare: local } : { text, iri: declared.iri + local, bare: null };
}
