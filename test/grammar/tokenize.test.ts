import { expect, test } from 'vitest';
import { tokenize } from '../../grammar/tokenize.js';

const classes = (source: string) =>
  tokenize(source)
    .map(({ kind, text }) => `${kind}:${text}`)
    .join(' ');

test('tokens are classed by the part they play', () => {
  expect(classes('CONDITION ex:A AS mode # c\n∧ ABS(mode.action) > 5s AND true MODE recent ACTION')).toBe(
    'keyword:CONDITION iri:ex:A keyword:AS name:mode comment:# c operator:∧ function:ABS punctuation:( name:mode ' +
      'punctuation:. property:action punctuation:) operator:> number:5 unit:s keyword:AND constant:true ' +
      'keyword:MODE name:recent keyword:ACTION',
  );
});

test('unfinished text is classed too', () => {
  expect(classes('CONDITI @ a.mode "open')).toBe(
    'name:CONDITI invalid:@ name:a punctuation:. property:mode string:"open',
  );
});
