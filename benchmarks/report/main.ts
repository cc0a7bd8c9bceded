// Puts the results of `npm run bench -- --json FILE` into a Markdown page, with plots in a folder named after it.
// The page marks each place with `<!-- bench NAME -->` and `<!-- /bench -->`; a new page gets all of them.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import type { Results } from '../results.js';
import { plot } from './plot.js';
import { conditions, experimentTables, targetTable } from './tables.js';

const MARKED = /<!-- bench (\S+) -->.*?<!-- \/bench -->/gs;

function marked(name: string, content: string): string {
  return `<!-- bench ${name} -->\n\n${content}\n\n<!-- /bench -->`;
}

function outline({ experiments }: Results): string {
  const sections = [{ name: 'targets', title: 'Targets' }, ...experiments];
  return `# Performance\n${sections.map(({ name, title }) => `\n## ${title}\n\n${marked(name, '')}\n`).join('')}`;
}

function fill(page: string, results: Results): void {
  const { dir, name: plots } = parse(page);
  mkdirSync(join(dir, plots), { recursive: true });
  const before = existsSync(page) ? readFileSync(page, 'utf8') : outline(results);
  const after = before.replace(MARKED, (unchanged, name: string) => {
    if (name === 'targets') return marked(name, `${conditions(results)}\n\n${targetTable(results)}`);
    const experiment = results.experiments.find((candidate) => candidate.name === name);
    if (!experiment) return unchanged;
    writeFileSync(join(dir, plots, `${name}.svg`), plot(experiment));
    return marked(name, `![${experiment.title}](${plots}/${name}.svg)\n\n${experimentTables(experiment)}`);
  });
  writeFileSync(page, after);
}

const [resultsFile, page = 'docs/performance.md'] = process.argv.slice(2);
if (resultsFile) fill(page, JSON.parse(readFileSync(resultsFile, 'utf8')));
else {
  console.error('usage: npm run bench:report -- RESULTS.json [PAGE.md]');
  process.exitCode = 2;
}
