import { expect, test } from 'vitest';
import { scratch } from '../cli/scratch.js';

const RULES = 'RULE Late CONDITION Sent AS s -> NOT Done FOR 5s ACTION call Chase(k = s.k)';
const folder = (tests: string) => scratch({ 'a.cepra': RULES, 'a.cepratest': tests });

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
])('%j exits with %i', (tests, status, text) => {
  const run = folder(tests).cepra('test');
  expect(run.stdout + run.stderr).toContain(text);
  expect(run.status).toBe(status);
});
