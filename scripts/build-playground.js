// Builds the playground as a static site, with all that it needs inlined or beside it.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const SOURCE = 'editor/playground';

/** The page opens with the first. */
const EXAMPLES = [
  { title: 'A first rule', folder: `${SOURCE}/examples`, rules: 'rolling-away.cepra', events: ['cars.csv'] },
  {
    title: 'The five modes',
    folder: `${SOURCE}/examples`,
    rules: 'pairs.cepra',
    events: ['pairs.jsonl'],
    tab: 'modes',
  },
];

export async function buildPlayground(outdir, alias) {
  await build({
    entryPoints: {
      page: `${SOURCE}/page/main.tsx`,
      style: `${SOURCE}/page/styles/style.css`,
      worker: `${SOURCE}/worker/main.ts`,
    },
    outdir,
    alias,
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
    logLevel: 'warning',
  });
  for (const name of ['index.html', 'icon.svg']) cpSync(`${SOURCE}/${name}`, `${outdir}/${name}`);
  cpSync('node_modules/oxigraph/web_bg.wasm', `${outdir}/web_bg.wasm`);
  writeFileSync(`${outdir}/examples.json`, JSON.stringify(EXAMPLES.map(readExample)));
}

function readExample({ title, tab, folder, rules = 'rules.cepra', events, knowledge }) {
  const read = (name) => ({ name, text: readFileSync(`${folder}/${name}`, 'utf8') });
  const project = { rules: read(rules).text, events: events.map(read), knowledge: knowledge && read(knowledge) };
  return { title, tab, project };
}
