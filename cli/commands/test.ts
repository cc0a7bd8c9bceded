import { readdirSync, statSync, unwatchFile, watchFile, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { junitOf } from '../../tools/rule-tests/junit.js';
import { counted } from '../../values/display.js';
import { defineCommand } from '../command.js';
import { attempt } from '../errors.js';
import { INPUT_OPTIONS } from '../input/options.js';
import { flag, text } from '../options.js';
import { PROGRAM_OPTIONS } from '../program.js';
import { print } from '../terminal.js';
import { TEST_EXTENSION, TestSession } from '../test-session.js';

const POLL_MS = 200;

export const command = defineCommand({
  operands: '[PATH...]',
  description: `Runs rule tests: the files named, and all *${TEST_EXTENSION} files in the folders named (default: this one).
No service is called. Exit status: 0 all passed; 1 some failed; 2 a mistake in a test file or in rules.`,
  options: {
    watch: flag('Run again whenever a test, or a file that it reads, changes'),
    junit: text('FILE', 'Also write the results as JUnit XML'),
    ...INPUT_OPTIONS,
    ...PROGRAM_OPTIONS,
  },
  async run(operands, values) {
    const paths = operands.length > 0 ? operands : ['.'];
    for (;;) {
      const files = paths.flatMap(testFilesIn);
      if (files.length === 0) throw new Error(`there is no *${TEST_EXTENSION} file in ${paths.join(', ')}`);
      const watched = new Set<string>();
      let onChange = (): void => {};
      const changed = new Promise<void>((resolve) => {
        onChange = resolve;
      });
      const session = new TestSession(values, (file) => {
        if (!values.watch || watched.has(file)) return;
        watched.add(file);
        watchFile(file, { interval: POLL_MS }, (now, before) => now.mtimeMs !== before.mtimeMs && onChange());
      });
      for (const file of files) await session.run(file);
      const { results } = session;
      const failed = results.filter(({ failure }) => failure.length > 0).length;
      print(`\n${counted(results.length, 'test')}: ${results.length - failed} passed, ${failed} failed`);
      const { junit } = values;
      if (junit !== undefined) attempt(`write ${junit}`, () => writeFileSync(junit, junitOf(results)));
      if (!values.watch) return session.status;
      print('Waiting for changes. Ctrl-C ends it.\n');
      await changed;
      for (const file of watched) unwatchFile(file);
    }
  },
});

function testFilesIn(path: string): string[] {
  if (!attempt(`read ${path}`, () => statSync(path)).isDirectory()) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) =>
      entry.isDirectory() ? !/^(\.|node_modules$)/.test(entry.name) : entry.name.endsWith(TEST_EXTENSION),
    )
    .flatMap(({ name }) => testFilesIn(join(path, name)))
    .sort();
}
