import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CompileError } from '../../grammar/diagnostic.js';
import { format } from '../../grammar/format.js';
import { printRule } from '../../grammar/print.js';
import { tokenize } from '../../grammar/tokenize.js';
import { rule } from './arbitraries.js';
import { acceptedRules, meaningOf } from './support.js';

const tokensOf = (source: string) => tokenize(source).map(({ text }) => text.toLowerCase());

function expectFaithful(source: string) {
  const formatted = format(source);
  expect(meaningOf(formatted)).toEqual(meaningOf(source));
  expect(tokensOf(formatted)).toEqual(tokensOf(source));
  expect(format(formatted)).toBe(formatted);
}

test('lays out a file, keeping comments, units and signs', () => {
  const source = `

# Cars


prefix car :<http://example.org/car#>
PREFIX:<urn:x>
lookup w( ?c ){ SELECT ?w { ?c :w ?w } }
// the main rule
rule RollingAway # stopped
condition(Stopped as s->not On{ 2, }→B +)[ windowsize : 15 minutes ,stepsize:5s]∧lookup( w,s . mode )>-1000 and
  # why
  s.x-1 in(1,2) partition by car,mode action new Hazard(car=s.car);callPush(msg='a'+s.^p)
condition A action
# end`;
  expect(format(source)).toBe(`# Cars

PREFIX car: <http://example.org/car#>
PREFIX : <urn:x>

LOOKUP w(?c) { SELECT ?w { ?c :w ?w } }

// the main rule
RULE RollingAway  # stopped
CONDITION (Stopped AS s -> NOT On{2,} → B+)[WindowSize:15 minutes, StepSize:5s]
        ∧ lookup(w, s.mode) > -1000
      AND
          # why
          s.x - 1 IN (1, 2)
PARTITION BY car, mode
ACTION new Hazard(car = s.car);
       callPush(msg = 'a' + s.^p)

CONDITION A
ACTION
# end
`);
});

test('wraps long lines under their bracket', () => {
  const steps = ['First', 'Second', 'Third', 'Fourth'].map((name) => `${name}ThingHappened AS ${name.toLowerCase()}`);
  const args = ['first', 'second', 'third', 'fourth'].map((name) => `${name}Value = ${name}.value`);
  expect(format(`CONDITION (${steps.join('->')})[WindowSize:1h] ACTION new Done(${args})`)).toBe(
    `CONDITION (FirstThingHappened AS first -> SecondThingHappened AS second
           -> ThirdThingHappened AS third -> FourthThingHappened AS fourth)[WindowSize:1h]
ACTION new Done(firstValue = first.value, secondValue = second.value, thirdValue = third.value,
                fourthValue = fourth.value)
`,
  );
});

test('keeps CRLF, and leaves an empty file empty', () => {
  expect(format('CONDITION A # a\r\nACTION')).toBe('CONDITION A  # a\r\nACTION\r\n');
  expect(format(' \n')).toBe('');
  expect(format('# only\n\n\n# comments')).toBe('# only\n\n# comments\n');
});

test('refuses rules with a syntax error', () => {
  expect(() => format('CONDITION A -> ACTION')).toThrow(CompileError);
});

test('keeps the meaning of the conformance cases', () => {
  for (const source of acceptedRules.filter((_, index) => index % 4 === 0)) expectFaithful(source);
});

test('keeps meaning and comments wherever they stand, and is idempotent', () => {
  const gaps = fc.array(fc.constantFrom(' ', ' ', ' ', '\n', '\n\n\t', ' # a\n', '\n// b\n\n'), { minLength: 1 });
  const scattered = fc.property(rule, gaps, (tree, between) => {
    const tokens = tokenize(`${printRule(tree)}\n${printRule(tree)}`);
    expectFaithful(tokens.map(({ text }, index) => text + between[index % between.length]).join(''));
  });
  fc.assert(scattered, { seed: 1, numRuns: 150 });
});
