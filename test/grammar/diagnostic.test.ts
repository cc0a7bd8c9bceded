import { expect, test } from 'vitest';
import { CompileError, locate, renderDiagnostic } from '../../grammar/diagnostic.js';
import { closest } from '../../grammar/suggest.js';

function problemAt(source: string, text: string, more = {}) {
  const start = source.indexOf(text);
  return { severity: 'error', code: 'bad', message: 'wrong', span: { start, end: start + text.length }, ...more };
}

const rendered = (source: string, text: string, more = {}, options = {}) =>
  renderDiagnostic(source, locate(source, [problemAt(source, text, more)])[0], options);

test('problems get lines and columns, in order, whatever ends the lines', () => {
  const source = '\uFEFFa\r\nb\rc d\ne';
  const diagnostics = locate(
    source,
    ['d\ne', 'a', 'b'].map((text) => problemAt(source, text)),
  );
  expect(diagnostics.map(({ line, column, endLine, endColumn }) => [line, column, endLine, endColumn])).toEqual([
    [1, 1, 1, 2],
    [2, 1, 2, 2],
    [3, 3, 4, 2],
  ]);
});

test('the underline lines up after tabs and wide characters', () => {
  expect(rendered('x\r\n\t日本 é 語b c\r\n', '語b', { hint: 'one\ntwo' }, { file: 'a.cepra' })).toBe(
    [
      'error[bad]: wrong',
      ' --> a.cepra:2:7',
      '2 |     日本 é 語b c',
      '  |            ^^^',
      '  hint: one',
      '        two',
    ].join('\n'),
  );
});

test('a long line is cut around the problem', () => {
  const [, , line, underline] = rendered(`${'a'.repeat(9000)}HERE${'b'.repeat(9000)}`, 'HERE').split('\n');
  expect(line.length).toBeLessThan(150);
  expect(underline.indexOf('^^^^')).toBe(line.indexOf('HERE'));
});

test('escape codes come only from the colour option', () => {
  expect(rendered('a \x1b[2J', 'a')).not.toContain('\x1b');
  expect(rendered('a', 'a', {}, { colour: true })).toContain('\x1b[1;31m');
});

test('a CompileError has its errors first, and shows them', () => {
  const source = 'one two';
  const problems = [problemAt(source, 'one', { severity: 'warning' }), problemAt(source, 'two')];
  const error = new CompileError(source, locate(source, problems));
  expect(error.diagnostics.map(({ severity }) => severity)).toEqual(['error', 'warning']);
  expect(error.message).toBe(rendered(source, 'two'));
});

test.each([
  ['speed', ['sped', 'Speed'], 'Speed'],
  ['cronicle', ['recent', 'chronicle'], 'chronicle'],
  ['AGV', ['SUM', 'AVG'], 'AVG'],
  ['newest', ['unrestricted', 'chronicle'], undefined],
])('the closest to %s', (word, candidates, expected) => {
  expect(closest(word, candidates)).toBe(expected);
});
