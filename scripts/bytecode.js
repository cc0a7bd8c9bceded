// V8 can store a script's bytecode, but Node 20 not a module's. So each bundled module is also written as a script, for
// hosts/scripts.ts: an async function that awaits its imports and returns its exports.
import { writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { init, parse } from 'es-module-lexer';

const [STATIC, META] = [-1, -2];
await init;

/** Writes the scripts for an entry of a bundle's output, and for all that it can import. */
export function writeScripts(output, entry, folder) {
  const chunks = new Map(output.map((chunk) => [chunk.fileName, chunk]));
  const importsOf = (name) => chunks.get(name)?.imports ?? [];
  for (const name of reached([entry], (other) => [...importsOf(other), ...(chunks.get(other)?.dynamicImports ?? [])])) {
    if (!chunks.has(name)) continue;
    if (reached(importsOf(name), importsOf).has(name)) throw new Error(`${name} would wait for itself to load`);
    const source = asScript(chunks.get(name).code);
    const file = `${folder}/${name}.script`;
    writeFileSync(file, source);
    writeFileSync(
      `${file}.${process.version}-${process.platform}-${process.arch}`,
      bytecodeOf(source, `${name}.script`),
    );
  }
}

function reached(starts, next) {
  const names = new Set(starts);
  for (const name of names) for (const other of next(name)) names.add(other);
  return names;
}

/** The bundler writes few forms of import and export, and any other is a syntax error in the result. */
function asScript(code) {
  const [imports, exports] = parse(code);
  let body = code;
  for (const { d: kind, ss: from, se: to } of imports.toReversed()) {
    const [end, text] =
      kind === STATIC
        ? [to, awaited(code.slice(from, to))]
        : kind === META
          ? [to, '$meta']
          : [from + 'import'.length, '$import'];
    body = body.slice(0, from) + text + body.slice(end);
  }
  const members = exports.map(({ n: name, ln: local = name }) => `${name}: ${local}`);
  return `(async ($import, $meta) => { 'use strict'; ${body.replace(/^export \{.*\};$/m, '')}\nreturn { ${members} }; })`;
}

function awaited(statement) {
  return statement
    .replace(/^import (".*")$/, 'await $import($1)')
    .replace(/^import ([\w$]+)(?:, \{(.*)\})? from/, 'import { default as $1,$2} from')
    .replace(
      /^(?:im|ex)port (?:\* as )?(.*) from (".*")$/,
      (_, names, name) => `const ${names.replaceAll(' as ', ': ')} = await $import(${name})`,
    );
}

function bytecodeOf(source, filename) {
  // V8 would compile only the functions that have been called. The bytecode notes the flags under which it is saved.
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  setFlagsFromString('--lazy');
  return script.createCachedData();
}
