import type { Oxigraph } from '../../../runtime/knowledge/sparql/oxigraph.js';

/** The SPARQL store is large, so only rules that may have a `LOOKUP` load it. */
export async function oxigraphFor(rules: string): Promise<Oxigraph | undefined> {
  if (!/\bLOOKUP\s+[^\s(]/i.test(rules)) return undefined;
  const oxigraph = await import('oxigraph/web.js');
  // The package does not say that this file is a module, so TypeScript takes it for CommonJS.
  await (oxigraph.default as unknown as () => Promise<unknown>)();
  return oxigraph;
}
