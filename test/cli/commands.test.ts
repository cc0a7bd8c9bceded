import { describe, expect, test } from 'vitest';
import manifest from '../../package.json';
import { scratch } from './scratch.js';

const GOOD = 'RULE R\nCONDITION A AS a\nACTION new B(x = a.x)\n';
const BAD = 'RULE R\nCONDITION A AS first\nACTION new B(x = frist.x)\n';

test('help lists the commands and their options', () => {
  const { cepra } = scratch();
  expect(cepra('--help')).toMatchObject({ status: 0, stdout: expect.stringMatching(/run .*\n.*check/s) });
  expect(cepra('run --help').stdout).toContain('--max-delay DURATION');
  expect(cepra('--version').stdout).toBe(`${manifest.version}\n`);
  expect(cepra('').status).toBe(2);
});

test.each([
  ['rnu', 'Did you mean run?'],
  ['constructor', 'there is no command'],
  ['r.cepra', 'Did you mean cepra run r.cepra?'],
  ['run', 'RULES is missing'],
  ['run r.cepra --stratgy tree', 'Did you mean --strategy?'],
  ['run r.cepra -drain', 'Did you mean --drain?'],
  ['run r.cepra --strategy tre', 'Did you mean tree?'],
  ['run r.cepra --time --drain', '--time needs a value'],
  ['run r.cepra --drain=no', '--drain takes no value'],
  ['run r.cepra --max-delay 5', 'a duration such as'],
  ['run r.cepra --max-candidates 0', 'a whole number'],
  ['run in.csv r.cepra', 'the rule file comes first'],
  ['run r.cepra notes.txt', 'Give --format'],
  ['run r.cepra in.csv --rejects ./in.csv', 'would overwrite'],
])('"cepra %s" is wrong usage', (args, hint) => {
  const { cepra, read } = scratch({ 'r.cepra': GOOD, 'notes.txt': '', 'in.csv': 'time\n' });
  expect(cepra(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(hint) });
  expect(read('in.csv')).toBe('time\n');
});

describe('check', () => {
  test('goes through all files, and points at errors', () => {
    const { status, stdout, stderr } = scratch({ good: GOOD, bad: BAD }).cepra('check bad good');
    expect([status, stdout]).toEqual([2, 'good: 1 rule, no problems\n']);
    expect(stderr).toMatch(/bad:3:18\n.*frist.*\n.*\^{5}/);
  });

  test('fails on a warning only if strict', () => {
    const { cepra } = scratch({ r: 'CONDITION A -> B ACTION' });
    expect(cepra('check r')).toMatchObject({ status: 0, stderr: expect.stringContaining('warning[') });
    expect(cepra('check r --strict').status).toBe(1);
  });
});

describe('format', () => {
  const MESSY = 'rule R condition A as a action new B(x=a.x)';

  test('prints, checks and rewrites', () => {
    const { cepra, read } = scratch({ r: MESSY });
    expect(cepra('format', MESSY).stdout).toBe(GOOD);
    expect(cepra('format r --check').status).toBe(1);
    expect(read('r')).toBe(MESSY);
    expect(cepra('format r --write').status).toBe(0);
    expect(read('r')).toBe(GOOD);
    expect(cepra('format r --check').status).toBe(0);
  });

  test('leaves a file with a syntax error alone', () => {
    const { cepra, read } = scratch({ r: 'CONDITION A -> ACTION' });
    expect(cepra('format r --write').status).toBe(2);
    expect(read('r')).toBe('CONDITION A -> ACTION');
  });
});
