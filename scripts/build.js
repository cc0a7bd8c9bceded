// Bundles the package into dist/. Development dependencies (chevrotain) are inlined, which cuts start-up time tenfold.
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'rolldown';
import { buildPlayground } from './build-playground.js';
import { writeScripts } from './bytecode.js';
import { DEFERRED, deferredModule } from './defer-libraries.js';
import { trimLibraries } from './trim-libraries.js';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const entryPoints = {
  index: 'index.ts',
  dispatch: 'cli/dispatch.ts',
  io: 'hosts/files/read.ts',
  why: 'tools/why/index.ts',
  testing: 'tools/testing/index.ts',
  'flink-worker': 'hosts/flink/worker/main.ts',
  trial: 'cli/compare/trial.ts',
};

// From its ES modules only the parser is inlined. The whole package takes four times as long to load, on each thread.
const alias = { n3: resolve('node_modules/n3/src/index.js') };

const isExternal = (id) => !(id in alias) && Object.keys(dependencies).some((name) => `${id}/`.startsWith(`${name}/`));

/** Each file costs half a millisecond to load, so each group's modules become one, with all that they import. */
function bundle(input, modulesByGroup, options = {}) {
  const groups = Object.entries(modulesByGroup).map(([name, modules]) => ({
    name,
    test: (id) => modules.some((module) => id === resolve(module)),
  }));
  return build({
    input,
    platform: 'node',
    transform: { target: 'node20' },
    external: isExternal,
    resolve: { alias },
    preserveEntrySignatures: 'allow-extension',
    plugins: [{ name: 'defer-libraries', load: { filter: { id: DEFERRED }, handler: deferredModule } }, trimLibraries],
    output: {
      dir: 'dist',
      polyfillRequire: false,
      // Other text is decoded to two bytes a character, which takes longer to load.
      charset: 'ascii',
      comments: { legal: true, annotation: false, jsdoc: false },
      codeSplitting: { groups },
    },
    ...options,
  });
}

for (const name of existsSync('dist') ? readdirSync('dist') : []) {
  if (name !== 'types') rmSync(`dist/${name}`, { recursive: true });
}
const RECORDS = ['formats/csv/reader.ts', 'formats/json/readers.ts'];
const thread = (name) => `hosts/files/threads/${name}.ts`;
const main = await bundle(entryPoints, {
  engine: ['index.ts'],
  run: ['cli/commands/run.ts', thread('records'), ...RECORDS],
});
writeScripts(main.output, 'dispatch.js', 'dist');
// A thread shares no objects with the command, and in a bundle of its own it loads no compiler.
const worker = await bundle(
  { worker: thread('worker') },
  {
    'thread-records': [...['record-blocks', 'plain-rules', 'messages'].map(thread), 'hosts/files/split.ts', ...RECORDS],
    'thread-graphs': [thread('graph-blocks')],
  },
  { write: false },
);
writeScripts(worker.output, 'worker.js', 'dist');
await build({
  input: 'cli/main.ts',
  platform: 'node',
  external: './dispatch.js',
  output: { file: 'dist/cli.js' },
  makeAbsoluteExternalsRelative: false,
});
await build({ input: thread('main'), platform: 'node', output: { file: 'dist/block-worker.cjs', format: 'cjs' } });
cpSync('hosts/serve/public', 'dist/public', { recursive: true });
await build({
  input: 'hosts/serve/dashboard/main.tsx',
  tsconfig: 'hosts/serve/dashboard/tsconfig.json',
  output: { file: 'dist/public/dashboard.js', minify: true },
});
cpSync('editor/vscode', 'dist/vscode', { recursive: true });
chmodSync('dist/cli.js', 0o755);
cpSync('hosts/flink/java', 'dist/flink-adapter', { recursive: true });
await buildPlayground('dist/playground', alias);
