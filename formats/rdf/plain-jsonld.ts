// Expands the JSON-LD that most writers make: nodes, values and graphs under one context. The library, which awaits
// each value, processes that context and expands all else. test/rdf/plain-jsonld.test.ts holds the two together.
import jsonld from 'jsonld';
// @ts-expect-error It has no types.
import contexts from 'jsonld/lib/context.js';
import { memoize } from '../../values/memo.js';
import type { Expanded } from './expanded.js';

type Json = Readonly<Record<string, unknown>>;
type ActiveContext = { readonly previousContext?: unknown };

const { processContext, url } = jsonld as unknown as {
  processContext(active: ActiveContext | null, local: unknown, options: object): Promise<ActiveContext>;
  url: { isAbsolute(iri: unknown): boolean };
};
const { expandIri, getContextValue } = contexts as {
  expandIri(active: ActiveContext, value: string, relativeTo: object, options: object): string | null;
  getContextValue(active: ActiveContext, key: string, field: string): unknown;
};

/** What the context says of a key. */
interface Term {
  /** Null for a key that is dropped. */
  readonly iri: string | null;
  readonly type: string | null;
  readonly language: string | null;
}

const MAX_TERMS = 1000;
const MAX_DEPTH = 64;
const OPTIONS = { base: '' };
const [TO_BASE, TO_VOCABULARY, TO_EITHER] = [{ base: true }, { vocab: true }, { base: true, vocab: true }];
const LEFT_TO_LIBRARY = Symbol('no plain JSON-LD');

function leave(): never {
  throw LEFT_TO_LIBRARY;
}

function isObject(json: unknown): json is Json {
  return typeof json === 'object' && json !== null && !Array.isArray(json);
}

export class PlainExpander {
  private readonly termOf = memoize(MAX_TERMS, (key: string) => this.newTerm(key));
  private readonly typeOf = memoize(MAX_TERMS, (name: string) => this.newType(name));

  private constructor(private readonly active: ActiveContext) {}

  /** For the documents that have this `@context`, or with undefined none. Null if none of them is plain. */
  static async under(context: unknown, options: object): Promise<PlainExpander | null> {
    const initial = await processContext(null, null, options);
    if (context === undefined) return new PlainExpander(initial);
    if (!context || (isObject(context) && '@context' in context)) return null;
    const active = await processContext(initial, context, options).catch(() => null);
    return active && !active.previousContext ? new PlainExpander(active) : null;
  }

  /** Null for a document that is not plain. */
  expand(document: object): readonly Expanded[] | null {
    try {
      const nodes = this.graphOf([document], 0);
      const isWrapper = nodes.length === 1 && Object.keys(nodes[0]).join() === '@graph';
      return isWrapper ? (nodes[0]['@graph'] as Expanded[]) : nodes;
    } catch (error) {
      if (error === LEFT_TO_LIBRARY) return null;
      throw error;
    }
  }

  /** A graph has only the nodes of which something is said. */
  private graphOf(members: unknown, depth: number): Expanded[] {
    return (Array.isArray(members) ? members : leave())
      .map((member) => this.objectOf(member, depth))
      .filter((node) => !('@value' in node) && Object.keys(node).length > ('@id' in node ? 1 : 0));
  }

  private objectOf(json: unknown, depth: number): Expanded {
    if (!isObject(json) || depth > MAX_DEPTH) leave();
    const object: Record<string, unknown> = {};
    for (const key of sortedKeysOf(json)) {
      if (depth === 0 && key === '@context') continue;
      const term = this.termOf(key);
      const { iri } = term;
      if (iri === null) continue;
      const value = json[key];
      if (iri[0] === '@') object[iri] = iri in object ? leave() : this.keywordValue(iri, value, depth);
      else if (value !== null) {
        object[iri] ??= [];
        const values = object[iri] as Expanded[];
        if (!Array.isArray(value)) values.push(this.valueOf(term, value, depth));
        else for (const item of value) if (item !== null) values.push(this.valueOf(term, item, depth));
      }
    }
    if ('@value' in object) return isLiteral(object) ? object : leave();
    if (typeof object['@type'] === 'string') object['@type'] = [object['@type']];
    return '@language' in object ? leave() : object;
  }

  private keywordValue(keyword: string, value: unknown, depth: number): unknown {
    if (keyword === '@graph') return this.graphOf(value, depth + 1);
    if (keyword === '@value') return typeof value === 'object' ? leave() : value;
    if (keyword === '@type' && Array.isArray(value) && value.length > 0)
      return value.map((name) => (typeof name === 'string' ? this.typeOf(name) : leave()));
    if (typeof value !== 'string') leave();
    if (keyword === '@id') return this.iriOf(value, TO_BASE);
    if (keyword === '@type') return this.typeOf(value);
    return keyword === '@language' ? value.toLowerCase() : leave();
  }

  private valueOf({ type, language }: Term, value: unknown, depth: number): Expanded {
    if (typeof value === 'object') return this.objectOf(value, depth + 1);
    if (type !== null && type[0] !== '@') return { '@type': type, '@value': value };
    if (typeof value !== 'string') return { '@value': value };
    if (type === '@id' || type === '@vocab') return { '@id': this.iriOf(value, type === '@id' ? TO_BASE : TO_EITHER) };
    return language === null ? { '@value': value } : { '@language': language, '@value': value };
  }

  private iriOf(name: string, relativeTo: object): string {
    return expandIri(this.active, name, relativeTo, OPTIONS) ?? leave();
  }

  private newType(name: string): string {
    const iri = this.iriOf(name, TO_EITHER);
    return iri[0] === '@' || getContextValue(this.active, name, '@context') !== undefined ? leave() : iri;
  }

  private newTerm(key: string): Term {
    const said = (field: string): string | null => getContextValue(this.active, key, field) as string | null;
    const iri = expandIri(this.active, key, TO_VOCABULARY, OPTIONS);
    const type = said('@type');
    const isSpecial = said('@context') !== undefined || said('reverse') || said('@direction') || type === '@json';
    if (isSpecial || String(said('@container') ?? '@set') !== '@set' || key === '__proto__') leave();
    return { iri: iri?.[0] === '@' || url.isAbsolute(iri) ? iri : null, type, language: said('@language') };
  }
}

/** An insertion sort, as `sort` takes longer to start than this does for a few keys. */
function sortedKeysOf(json: Json): string[] {
  const keys = Object.keys(json);
  if (keys.length > 16) return keys.sort();
  for (let i = 1; i < keys.length; i++) {
    const key = keys[i];
    let at = i;
    for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
    keys[at] = key;
  }
  return keys;
}

/** Whether it has no more than a valid datatype, or a language for its text. */
function isLiteral(object: Expanded): boolean {
  const { length } = Object.keys(object);
  if (length !== 2) return length === 1;
  const type = object['@type'];
  if (typeof type === 'string') return url.isAbsolute(type) && !type.startsWith('_:');
  return '@language' in object && typeof object['@value'] === 'string';
}
