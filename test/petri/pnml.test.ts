import { expect, it } from 'vitest';
import { scratch } from '../cli/scratch.js';

const AVERAGE = 'RULE Average CONDITION (A AS a)[WindowSize:5s] AND AVG(a.v) > 1 ACTION';

function exported(rules: string) {
  return scratch({ 'r.cepra': rules }).cepra('export r.cepra --to pnml');
}

function captured(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), ([, value]) => value);
}

it('writes a net for each pattern, with ids that are unique and arcs that lead somewhere', () => {
  const { status, stdout, stderr } = exported(
    `CONDITION A -> NOT X -> B MODE chronicle ACTION\n${AVERAGE}\nCONDITION A AND B ACTION`,
  );
  const ids = captured(stdout, / id="(.*?)"/g);
  expect(status).toBe(0);
  expect(stderr).toMatch(/note on Average: it is left out/);
  expect(stdout.match(/<net .*highlevelnet">/g)).toHaveLength(2);
  expect(new Set(ids).size).toBe(ids.length);
  expect(ids).toEqual(expect.arrayContaining(captured(stdout, / (?:source|target|declaration)="(.*?)"/g)));
  expect(new Set(captured(stdout, /<arc .*\n.*\n *<kind>(.*?)</g))).toEqual(
    new Set(['put', 'take', 'read', 'inhibitor', 'reset']),
  );
});

it('keeps a rule’s text as text', () => {
  const { stdout } = exported('CONDITION `<b>&` AS a AND a.note = "]]></guard>\u0001\uFFFF😀" ACTION');
  expect(stdout).toContain('<text>&lt;b&gt;&amp; AS a</text>');
  expect(stdout).toContain('<guard>a.note = &quot;]]&gt;&lt;/guard&gt;\uFFFD\uFFFD😀&quot;</guard>');
});

it('fails if no rule has a net', () => {
  expect(exported(AVERAGE)).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(/no net to write/) });
});
