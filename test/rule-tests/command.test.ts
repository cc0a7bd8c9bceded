import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../cli/scratch.js';

const RULES = 'RULE Late CONDITION Sent AS s -> NOT Done FOR 5s ACTION call Chase(k = s.k)';
const folder = (tests: string) =>
  scratch({
    'a.cepra': RULES,
    'a.cepratest': tests,
    'iso.csv': 'time,type\n2027-04-03 08:00,Sent',
    'local.csv': 'Sent on,k\n3/4/2027 08:00,1',
  });

test('a failure has a diff and the why-not, also as JUnit', () => {
  const { cepra, read } = folder('TEST <one>\nGIVEN Sent Done Sent{k: 2}\nDRAIN\nEXPECT Late(e1)');
  const { status, stdout } = cepra('test --junit out.xml');
  expect(status).toBe(1);
  expect(stdout).toMatch(/- Late\(e1\)\n\s+\+ Late@1970-01-01T00:00:07.000Z\(e3\)\{k: 2\}[\s\S]*saw e2/);
  expect(read('out.xml')).toMatch(/tests="1" failures="1"[\s\S]*name="&#60;one&#62;"><failure/);
});

test.each([
  ['TEST t\nGIVEN Sent@5x\nEXPECT Late', 2, 'a.cepratest:2:12'],
  ['TEST t\nGIVEN Sent\nEXPECT Lat', 2, 'Did you mean Late?'],
  ['TEST t\nGIVEN Sent', 2, 'EXPECT NOTHING'],
  ['TEST t\nGIVEN Sent\nEXPECT NOTHING', 1, 'still waiting'],
  ['TEST t\nGIVEN Other\nEXPECT NOTHING', 1, 'no event has a type'],
  ['TEST t\nGIVEN Sent\nADVANCE +4s\nEXPECT NOTHING', 0, '1 passed'],
  ['TEST t\nGIVEN Sent@1min\nADVANCE 10s\nEXPECT NOTHING', 1, 'ADVANCE goes back'],
  ['TEST t\nINPUT iso.csv\nADVANCE +5s\nEXPECT Late@2027-04-03T08:00:05Z', 0, '1 passed'],
  ['TEST t\nGIVEN Sent{"k": 1e-7}\nDRAIN\nEXPECT Late{k: 0.0000001}', 0, '1 passed'],
  [
    'OPTION --time "Sent on"\nOPTION --date-order dmy\nOPTION --type Sent\nTEST t\nINPUT local.csv\nDRAIN\nEXPECT Late@2027-04-03T08:00:05Z',
    0,
    '1 passed',
  ],
  ['OPTION --date-order ymd\nTEST t\nGIVEN Sent\nEXPECT Late', 2, 'a.cepratest:1:8'],
  ['OPTION --junit x\nTEST t\nGIVEN Sent\nEXPECT Late', 2, 'can set only'],
])('%j exits with %i', (tests, status, text) => {
  const run = folder(tests).cepra('test');
  expect(run.stdout + run.stderr).toContain(text);
  expect(run.status).toBe(status);
});

test('an unexpected detection is written so that it can be expected', () => {
  const run = (expected: string) =>
    scratch({
      'a.cepra': 'RULE Warm CONDITION A ACTION call Warn(`Fridge ID` = "F 1")',
      'a.cepratest': `TEST t\nGIVEN A\nEXPECT ${expected}`,
    }).cepra('test');
  const [, found] = /\+ (.*)/.exec(run('NOTHING').stdout);
  expect(run(found).stdout).toContain('1 passed');
});

test('watching notices new and removed tests, and a changed plugin', async () => {
  const plugin = (limit: number) => `export const functions = { limit: () => ${limit} };`;
  const cwd = mkdtempSync(join(tmpdir(), 'cepra-watch-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'a.cepra'), 'RULE R CONDITION A AS a AND a.v > limit() ACTION');
  writeFileSync(join(cwd, 'p.mjs'), plugin(1));
  let output = '';
  const { child } = scratch().start(`test --watch ${cwd}`);
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => {
      output += chunk;
    });
  const passEndsWith = async (text: string) => {
    await expect.poll(() => output, { timeout: 20_000 }).toMatch(new RegExp(`${text}[^]*Waiting`));
    output = '';
  };
  await passEndsWith('there is no');
  mkdirSync(join(cwd, 'new'));
  writeFileSync(join(cwd, 'new/a.cepratest'), 'RULES ../a.cepra\nPLUGIN ../p.mjs\nTEST t\nGIVEN A{v: 2}\nEXPECT R');
  await passEndsWith('1 passed');
  writeFileSync(join(cwd, 'p.mjs'), plugin(5));
  await passEndsWith('1 failed');
  rmSync(join(cwd, 'new/a.cepratest'));
  await passEndsWith('there is no');
});
