// Loads built modules from their scripts and bytecode (see scripts/bytecode.js). Node 20 keeps no bytecode for modules,
// and parsing them would take a third of a short run.

// An `import` would also load all that these modules leave until it is asked for.
const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { fileURLToPath } = process.getBuiltinModule('node:url');
const { Script } = process.getBuiltinModule('node:vm');

const modules = new Map<string, Promise<unknown>>();

/** A relative name is that of a built module. All else is left to Node. */
export async function importScript(name: string): Promise<unknown> {
  const builtin = process.getBuiltinModule(name);
  if (builtin) return Object.create(builtin, { default: { value: builtin } });
  if (!name.startsWith('./')) return import(name);
  if (!modules.has(name)) modules.set(name, evaluate(new URL(name, import.meta.url)));
  return modules.get(name);
}

/** Bytecode is named for the Node that made it. V8 would take that of another patch release or processor, and may crash. */
function evaluate(url: URL): Promise<unknown> {
  const filename = `${fileURLToPath(url)}.script`;
  const bytecode = `${filename}.${process.version}-${process.platform}-${process.arch}`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  return script.runInThisContext()(importScript, { url: url.href });
}
