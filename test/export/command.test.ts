import { expect, it } from 'vitest';
import { scratch } from '../cli/scratch.js';

const files = { 'r.cepra': 'RULE Open CONDITION A -> B ACTION\nRULE Pair CONDITION (A -> B)[WindowSize:1min] ACTION' };

it('writes the rules that it can, and refuses the others at their place', () => {
  const { status, stdout, stderr } = scratch(files).cepra('export r.cepra --to csparql --background urn:fleet');
  expect(status).toBe(1);
  expect(stdout).toMatch(/^REGISTER QUERY Pair AS\n.*\[RANGE 2m STEP 1m\]\nFROM <urn:fleet>\nWHERE/s);
  expect(stderr).toMatch(/Open cannot be written in C-SPARQL.*r\.cepra:1:1.*note on Pair: C-SPARQL repeats/s);
});

it.each([
  ['--to csparql --rule Pair', 0, /note on Pair/],
  ['--to csparql --rule Pai', 2, /Did you mean Pair/],
  ['--to csparql --stream-iri a>b', 2, /not an IRI/],
  ['', 2, /--to is missing/],
])('export %s', (options, status, message) => {
  const run = scratch(files).cepra(`export r.cepra ${options}`);
  expect(run.status).toBe(status);
  expect(run.stderr).toMatch(message);
});
