// The folder that Flink ships to its task managers: with it, they need nothing but Node.
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import type { Program } from '../../../index.js';
import { JOB_FILE, type Job, RULES_FILE } from '../job.js';

/** `dist` is the folder of the built package. */
export function writeBundle(bundle: string, dist: string, program: Program, job: Job): void {
  const engine = join(bundle, 'engine');
  mkdirSync(engine, { recursive: true });
  for (const name of readdirSync(dist)) if (name.endsWith('.js')) copyFileSync(join(dist, name), join(engine, name));
  writeFileSync(join(engine, 'package.json'), '{"type":"module"}');
  for (const name of packagesFor(program, job)) copyPackage(name, dist, engine);
  writeFileSync(join(bundle, RULES_FILE), program.source);
  const shipOne = (kind: string, file: string, place: number): string => {
    const shipped = `${kind}-${place}-${basename(file)}`;
    copyFileSync(file, join(bundle, shipped));
    return shipped;
  };
  const ship = (kind: 'knowledge' | 'plugins'): string[] =>
    [...new Set(job[kind])].map((file, place) => shipOne(kind, file, place));
  const tables = Object.entries(job.tables ?? {}).map(([name, file], place) => [name, shipOne('tables', file, place)]);
  writeFileSync(
    join(bundle, JOB_FILE),
    JSON.stringify({
      ...job,
      knowledge: ship('knowledge'),
      plugins: ship('plugins'),
      tables: Object.fromEntries(tables),
    }),
  );
}

/** Those that are not inlined. They are large, and few jobs need them. */
function packagesFor({ plan }: Program, { input }: Job): string[] {
  const formats = input.kind === 'documents' ? input.splits.map(({ format }) => format) : [input.format ?? 'parquet'];
  return [
    ...(plan.lookups.length > 0 ? ['oxigraph'] : []),
    ...(formats.includes('parquet') ? ['hyparquet', 'hyparquet-compressors'] : []),
  ];
}

/** Copies the package as `user` finds it, and its own dependencies, unless one of the packages above has done so. */
function copyPackage(name: string, user: string, target: string, above: readonly string[] = []): void {
  const places = createRequire(join(user, 'package.json')).resolve.paths(`${name}/package.json`) ?? [];
  const source = places.map((place) => join(place, name)).find((folder) => existsSync(join(folder, 'package.json')));
  if (source === undefined || above.includes(source) || name.startsWith('@types/')) return;
  const copy = join(target, 'node_modules', name);
  const filter = (file: string): boolean => !/[/\\]node_modules$|\.(?:map|md|ts)$/.test(file) || file === source;
  cpSync(source, copy, { recursive: true, dereference: true, filter });
  const { dependencies = {} } = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
  for (const dependency of Object.keys(dependencies)) {
    copyPackage(dependency, realpathSync(source), copy, [...above, source]);
  }
}
