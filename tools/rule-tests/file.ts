// A test file: settings, then tests, each with its events and the detections that they must give.
import { MODES, type Mode } from '../../compiler/plan.js';
import type { Span } from '../../grammar/syntax.js';
import { END, type HistoryEvent, readEvent, readFields, readName, readTime } from './history.js';
import { Scanner } from './scanner.js';

/** What is left out need not agree. */
export interface Expectation {
  readonly text: string;
  readonly span: Span;
  readonly rule: string;
  readonly time?: number;
  readonly events?: readonly string[];
  readonly values: Readonly<Record<string, unknown>>;
}

export interface RuleTest {
  readonly name: string;
  readonly span: Span;
  readonly events: HistoryEvent[];
  readonly inputs: string[];
  readonly expected: Expectation[];
  expectsNothing: boolean;
  /** Where the clock goes after the last event, or how far on. */
  clock?: 'drain' | { readonly time: number; readonly isRelative: boolean };
}

/** One of the command's options, without its dashes. */
export interface TestOption {
  readonly name: string;
  readonly value: string;
  readonly span: Span;
}

export interface TestFile {
  rules?: string;
  mode?: Mode;
  readonly knowledge: string[];
  readonly plugin: string[];
  readonly options: TestOption[];
  readonly tests: RuleTest[];
}

const SETTING = /(?:RULES|KNOWLEDGE|PLUGIN|MODE|OPTION)(?!\S)/y;
const CLAUSE = /(?:GIVEN|INPUT|ADVANCE|DRAIN|EXPECT)(?!\S)/y;
const TEST = /TEST(?!\S)/y;

/** Throws a `CompileError` that points at the mistake. */
export function parseTestFile(source: string): TestFile {
  const scanner = new Scanner(source);
  const file: TestFile = { knowledge: [], plugin: [], options: [], tests: [] };
  for (let word = scanner.take(SETTING); word; word = scanner.take(SETTING)) {
    if (word === 'OPTION') file.options.push(readOption(scanner));
    else if (word === 'MODE') file.mode = readMode(scanner);
    else if (word === 'RULES') file.rules = scanner.restOfLine('a file');
    else file[word === 'PLUGIN' ? 'plugin' : 'knowledge'].push(scanner.restOfLine('a file'));
  }
  do {
    scanner.need(
      TEST,
      'TEST, or within a test GIVEN, INPUT, ADVANCE, DRAIN or EXPECT; settings stand before all tests',
    );
    file.tests.push(readTest(scanner, source));
  } while (!scanner.sees(END));
  return file;
}

function readMode(scanner: Scanner): Mode {
  const word = scanner.restOfLine('a mode').toLowerCase();
  return MODES.find((mode) => mode === word) ?? scanner.fail(`the modes are ${MODES.join(', ')}`);
}

function readOption(scanner: Scanner): TestOption {
  const line = scanner.restOfLine('an option');
  const [, name, , value] =
    /^--([\w-]+)[\s=]+(["']?)(.+)\2$/.exec(line) ??
    scanner.fail('expected an option and its value, such as --date-order dmy');
  return { name, value, span: scanner.span };
}

function readTest(scanner: Scanner, source: string): RuleTest {
  const name = scanner.restOfLine("the test's name");
  const test: RuleTest = { name, span: scanner.span, events: [], inputs: [], expected: [], expectsNothing: false };
  const hasMore = (): boolean => ![END, TEST, CLAUSE, SETTING].some((pattern) => scanner.sees(pattern));
  for (let word = scanner.take(CLAUSE); word; word = scanner.take(CLAUSE)) {
    if (word === 'INPUT') test.inputs.push(scanner.restOfLine('a file'));
    else if (word === 'DRAIN') test.clock = 'drain';
    else if (word === 'ADVANCE') test.clock = { isRelative: scanner.sees(/\+/y), time: readTime(scanner) };
    else if (word === 'GIVEN') while (hasMore()) test.events.push(readEvent(scanner, test.events));
    else if (scanner.take(/NOTHING(?!\S)/iy)) test.expectsNothing = true;
    else while (hasMore()) test.expected.push(readExpectation(scanner, source));
  }
  if (hasMore()) scanner.need(CLAUSE, 'GIVEN, INPUT, ADVANCE, DRAIN or EXPECT, in capitals');
  if (test.events.length > 0 === test.inputs.length > 0)
    scanner.fail('a test needs either GIVEN events or an INPUT', test.span);
  if (test.expectsNothing === test.expected.length > 0) {
    scanner.fail('a test needs either EXPECT with detections or EXPECT NOTHING', test.span);
  }
  return test;
}

function readExpectation(scanner: Scanner, source: string): Expectation {
  const rule = readName(scanner, 'a detection, such as RollingAway@5s(e1, e2){car: 7}');
  const { span } = scanner;
  const time = scanner.take(/@/y) ? readTime(scanner) : undefined;
  const events = scanner.take(/\([^()]*\)/y)?.match(/[^\s,()]+/g) ?? undefined;
  const values = scanner.take(/\{/y) ? readFields(scanner) : {};
  return { text: source.slice(span.start, scanner.span.end), span, rule, time, events, values };
}
