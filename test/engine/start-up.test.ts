import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { scratch } from '../cli/scratch.js';

const MARKS = { re2js: 'error parsing regexp: $', 'ipaddr.js': 'ipaddr: ipv4 octet count' };

/** The libraries whose text the built package compiles for a rule. */
function compiledFor(condition: string): string[] {
  const program = `
    globalThis.Function = new Proxy(Function, {
      construct(target, args) {
        for (const [name, mark] of Object.entries(${JSON.stringify(MARKS)})) if (args.at(-1).includes(mark)) console.log(name);
        return new target(...args);
      },
    });
    const { compile } = await import('./dist/index.js');
    compile(${JSON.stringify(`CONDITION A AS a AND ${condition} ACTION`)}).start({}).push({ type: 'A', time: 0, s: '::1' });`;
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', program], { encoding: 'utf8' });
  expect(stderr).toBe('');
  return stdout.split('\n').filter(Boolean);
}

test.each([
  ['SIZE(SPLIT(a.s, ":")) > 1', []],
  ['EXTRACT(a.s, "1") = 1 AND MATCHES(a.s, "1")', ['re2js']],
  ['IN_CIDR(a.s, "::/0")', ['ipaddr.js']],
])('%s compiles %j', (condition, libraries) => expect(compiledFor(condition)).toEqual(libraries));

test('the package has each of them only as that text', () => {
  const files = readdirSync('dist').filter((name) => name.endsWith('.js'));
  const lines = files.flatMap((name) => readFileSync(`dist/${name}`, 'utf8').split('\n'));
  for (const mark of Object.values(MARKS)) {
    const areText = lines.filter((line) => line.includes(mark)).map((line) => line.includes('new Function('));
    expect(new Set(areText)).toEqual(new Set([true]));
  }
});

/** The text of a built file, and of all that it imports at once. */
function loadedWith(name: string): string {
  const text = readFileSync(`dist/${name}`, 'utf8');
  const suffix = name.endsWith('.script') ? '.script' : '';
  const files = text.matchAll(/^(?:import|export|\(async|const) .*"\.\/(.*)"\)?;$/gm);
  return text + Array.from(files, ([, file]) => loadedWith(file + suffix)).join('');
}

test('the library loads nothing of Node, and a reading thread no parser of rules', () => {
  const [library, thread] = ['index.js', 'worker.js.script'].map(loadedWith);
  expect([library, thread].map((text) => text.includes('performSelfAnalysis'))).toEqual([true, false]);
  expect([library, thread].map((text) => /^(?:import|const) .*"node:/m.test(text))).toEqual([false, true]);
});

test.each([
  ['this Node', 'taken', {}],
  ['another release', 'none', { version: 'v20.99.0' }],
  ['another system', 'none', { platform: 'aix' }],
  ['another processor', 'none', { arch: 'ppc64' }],
])('the stored bytecode of all that a run loads, on %s: %s', (_, verdict, host) => {
  const spy = `
    for (const [key, value] of Object.entries(${JSON.stringify(host)})) Object.defineProperty(process, key, { value });
    const vm = require('node:vm');
    vm.Script = class extends vm.Script {
      constructor(...args) {
        super(...args);
        require('node:fs').writeSync(1, { true: 'rejected', false: 'taken', undefined: 'none' }[this.cachedDataRejected] + '\\n');
      }
    };`;
  const { cwd } = scratch({ 'spy.cjs': spy, 'r.cepra': 'CONDITION A ACTION', 'e.ttl': '' });
  const args = ['-r', './spy.cjs', resolve('dist/cli.js'), 'run', 'r.cepra', 'e.ttl'];
  const { stdout } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  expect(new Set(stdout.trim().split('\n'))).toEqual(new Set([verdict]));
});

test('a plugin shares the classes of the library', () => {
  const { cwd } = scratch({
    'p.mjs': `import { quadsOf } from '${pathToFileURL(resolve('dist/index.js'))}';
      export const services = { show: (_, detection) => console.error(quadsOf(detection).at(-1).object.termType) };`,
    'r.cepra': 'CONDITION A AS a ACTION new B(to = <http://example.org/x>), call show(n = 1)',
    'A.csv': 'time\n2027-01-01T00:00:00Z\n',
  });
  const args = [resolve('dist/cli.js'), 'run', 'r.cepra', 'A.csv', '--plugin', 'p.mjs', '--quiet'];
  expect(spawnSync(process.execPath, args, { cwd, encoding: 'utf8' }).stderr).toBe('NamedNode\n');
});

test("reading threads start under the host program's flags", () => {
  const { cwd } = scratch({ 'A.csv': `time,note\n${`2027-01-01T00:00:00Z,${'x'.repeat(200)}\n`.repeat(70_000)}` });
  const program = `
    import { compile } from './dist/index.js';
    import { read } from './dist/io.js';
    let count = 0;
    for await (const _ of compile('CONDITION A ACTION').detect(read(process.argv[1]))) count++;
    console.log(count);`;
  const args = ['--input-type=module', '-e', program, `${cwd}/A.csv`];
  expect(spawnSync(process.execPath, args, { encoding: 'utf8' })).toMatchObject({ stdout: '70000\n', stderr: '' });
});
