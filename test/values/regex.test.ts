import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, test } from 'vitest';
import { compileRegex, Regex } from '../../values/regex.js';

const translated = (source: string) => new Regex(RE2JS.compile(source), 0);

const ATOMS = String.raw`a b k é ſ 😀 - ] } . \. \- \\ \d \D \s \S \w \W \n \x41 \pL \P{Lu} [ab] [^a] [^\s=] []a] [a-] [[:upper:]1] [[]`;
const ODD = String.raw`^ $ \b \B \A \z \Q.\E { {,2} (?i) (?s) (?m) (?U) \_ \1`;
const atom = fc.constantFrom(' ', 'a', 'a', 'b', '.', ...ATOMS.split(' '));
const quantifier = fc.constantFrom('', '', '', '', '*', '+', '?', '*?', '+?', '??', '{2}', '{1,}', '{0,2}?', '{01}');
const joined = (...pieces) => fc.tuple(...pieces).map((texts) => texts.join(''));
const { choice } = fc.letrec((tie) => {
  const opening = fc.constantFrom('(', '(', '(?:', '(?P<n>');
  const part = fc.oneof(
    { maxDepth: 2 },
    { weight: 12, arbitrary: joined(atom, quantifier) },
    { weight: 4, arbitrary: joined(opening, tie('choice'), fc.constantFrom(')', ')', ')', ')?', ')?', ')*', ')??')) },
    { weight: 1, arbitrary: fc.constantFrom('^', '$', '\\b') },
    { weight: 1, arbitrary: fc.constantFrom(...ODD.split(' ')) },
  );
  const sequence = fc.array(part, { maxLength: 3 }).map((parts) => parts.join(''));
  return { choice: fc.oneof(sequence, sequence, joined(sequence, fc.constant('|'), sequence)) };
});
const pattern = joined(fc.constantFrom('', '', '^', '(?i)'), choice, fc.constantFrom('', '', '$'));
const text = fc.string({ unit: fc.constantFrom(...'aaabbAKsS1 _=.-]\\\n\r\v\xa0éÉµ\u212a😀'), maxLength: 6 });

test('a translated expression finds what the library does', () => {
  let matches = 0;
  const property = fc.property(pattern, fc.array(text, { minLength: 8 }), (source, texts) => {
    const plain = compileRegex(source);
    if (typeof plain === 'string') return;
    const fast = translated(source);
    for (const subject of texts.filter((each) => fast.nativeFor(each))) {
      const found = fast.find(subject);
      if (found) matches++;
      expect([found && [...found], fast.test(subject)]).toEqual([plain.find(subject), plain.test(subject)]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
  expect(matches).toBeGreaterThan(1500);
});

test.each([
  [String.raw`^(?P<time>\S+) \[(\w+)\] (.*)$`, 2 ** 16],
  ['error|warning', 2 ** 16],
  [String.raw` from (\S+) port \d+ ssh2$`, 1024],
  [String.raw`^(\S+) (.*) user=(\S+)$`, 1024],
  ['^a*a*b', 1024],
  ['^a*(b|a)a*c', 512],
  ['^a*(?:b)?a*c', 512],
  ['^a|a+b', 512],
  ['.*.*=', 32],
  ['(a+)+b', -1],
  [`${'a?'.repeat(30)}${'a'.repeat(30)}`, -1],
])('%s is left to the library for texts longer than %i', (source, length) => {
  const regex = translated(source);
  expect(regex.nativeFor('a'.repeat(length + 1))).toBeNull();
  if (length >= 0) expect(regex.nativeFor('a'.repeat(length))).not.toBeNull();
});
