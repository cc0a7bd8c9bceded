/** The part of the `oxigraph` module that lookups use. */
export interface Oxigraph {
  readonly Store: new () => object;
  namedNode(iri: string): object;
}

export interface SparqlStore {
  add(quad: object): void;
  delete(quad: object): void;
  load(text: string, options: { format: string; lenient: boolean; no_transaction: boolean }): void;
  query(query: string, options: { results_format: string }): string;
  /** Returns its WebAssembly memory now rather than at some later garbage collection. */
  free(): void;
}

/** A term in the SPARQL results format. */
export interface ResultTerm {
  readonly type: 'uri' | 'bnode' | 'literal' | 'triple';
  readonly value: string;
  readonly datatype?: string;
}

export interface Results {
  readonly head: { readonly vars: readonly string[] };
  readonly results: { readonly bindings: readonly Readonly<Record<string, ResultTerm>>[] };
}

const PLAINLY_VALID = /^https?:\/\/[\w.-]+\/[\w./-]*(?:#[\w./-]*)?$/;

/** Loads it synchronously, with no import that a browser would stumble over. Null outside Node. */
export function requireOxigraph(): Oxigraph | null {
  return globalThis.process?.getBuiltinModule?.('node:module')?.createRequire(import.meta.url)('oxigraph') ?? null;
}

export function newStore(oxigraph: Oxigraph): SparqlStore {
  return new oxigraph.Store() as SparqlStore;
}

export function isValidIri(iri: string, oxigraph: Oxigraph): boolean {
  if (PLAINLY_VALID.test(iri)) return true;
  try {
    (oxigraph.namedNode(iri) as { free(): void }).free();
    return true;
  } catch {
    return false;
  }
}

export function select(store: SparqlStore, query: string): Results {
  return JSON.parse(store.query(query, { results_format: 'json' }));
}
