import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const CONSUMER = `
  import { compile } from './types/index.js';
  import './types/tools/testing/index.js';
  import './types/tools/why/index.js';

  const program = compile('', { strategy: 'auto', mode: 'unrestricted' });
  const engine = program.start({
    onDetection(detection) {},
    services: { Push({ msg }) {} },
    lookups: { limit: (model) => 4300 },
    onReject(rejection) {},
  });
  interface Reading { time: number; car: number }
  declare const reading: Reading;
  engine.push({ id: 'e1', type: 'A', time: 0, car: 7 });
  engine.push(reading);
  engine.push(new (class { time = new Date(); })());
  program.detect([reading]);
  // @ts-expect-error: an event needs a time
  engine.push({ type: 'A' });`;

const compilerOptions = { strict: true, exactOptionalPropertyTypes: true, module: 'nodenext', noEmit: true, types: [] };

function tsc(...args) {
  const { status, stdout } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', ...args]);
  return [status, String(stdout)];
}

test('the published types compile in a strict project, and take its own types of event', { timeout: 120_000 }, () => {
  const folder = mkdtempSync(join(tmpdir(), 'cepra-types-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'), 'junction');
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['main.ts'] }));
  writeFileSync(join(folder, 'main.ts'), CONSUMER);
  expect(tsc('-p', 'tsconfig.types.json', '--outDir', join(folder, 'types'))).toEqual([0, '']);
  expect(tsc('-p', folder)).toEqual([0, '']);
});
