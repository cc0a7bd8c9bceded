// Lines of any shape, by the user's own expression. RE2 takes linear time, whatever the lines hold.
import { compileRegex, type Regex } from '../../values/regex.js';
import { rolesOf } from '../fields.js';
import { problemOf } from '../options.js';
import { Fault, InputError, type ReadOptions } from '../reader.js';
import type { LineSyntax } from './reader.js';

const NO_MATCH = new Fault('malformed', 'it does not match --line-pattern');

export function linePattern(options: ReadOptions): LineSyntax {
  const { file, linePattern: source, time } = options;
  if (source === undefined) throw new InputError('the format "lines" needs --line-pattern', file);
  const problem = problemOf('linePattern', source);
  if (problem !== null) throw new InputError(`--line-pattern: ${problem}`, file);
  const regex = compileRegex(source) as Regex;
  const groups = Object.entries<number>(regex.library.namedGroups()).sort((a, b) => a[1] - b[1]);
  const names = groups.map(([name]) => name);
  if (rolesOf(names, options).times.length === 0) {
    throw new InputError(`--line-pattern needs a group for the time, such as (?P<${time ?? 'time'}>\\S+)`, file);
  }
  return {
    parse(text) {
      const match = regex.find(text);
      return match ? { names, cells: groups.map(([, group]) => match[group]?.trim() ?? '') } : NO_MATCH;
    },
  };
}
