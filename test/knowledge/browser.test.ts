import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import * as oxigraph from 'oxigraph/web.js';
import { expect, it, onTestFinished, vi } from 'vitest';
import { compile, Knowledge } from '../../index.js';
import { EX, turtle } from './helpers.js';

it("runs lookups on oxigraph's web build where Node cannot load it", () => {
  oxigraph.initSync({ module: readFileSync(createRequire(import.meta.url).resolve('oxigraph/web_bg.wasm')) });
  const loader = vi.spyOn(process, 'getBuiltinModule').mockReturnValue(undefined);
  onTestFinished(() => loader.mockRestore());
  const quads = turtle(':a :p 7 .');
  const program = compile(
    'LOOKUP q(?x) { SELECT ?v { ?x ?p ?v } } CONDITION A AS a ACTION call Out(v = lookup(q, a.x))',
  );
  expect(() => program.start({ knowledge: new Knowledge(quads) })).toThrow(/new Knowledge\(quads, \{ oxigraph \}\)/);
  expect(() => compile('LOOKUP q() { SELECT ?v { ?v } }', { oxigraph })).toThrow(/not valid SPARQL/);

  const Out = vi.fn();
  program
    .start({ knowledge: new Knowledge(quads, { oxigraph }), services: { Out } })
    .push({ type: 'A', time: 0, x: `${EX}a` });
  expect(Out.mock.calls[0][0]).toEqual({ v: 7 });
});
