// Lines of any shape, by the user's own expression. RE2 takes linear time, whatever the lines hold.
import { load } from '../../values/deferred/re2js.js';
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
  const regex = load().RE2JS.compile(source);
  const groups = Object.entries<number>(regex.namedGroups()).sort((a, b) => a[1] - b[1]);
  const names = groups.map(([name]) => name);
  if (rolesOf(names, options).times.length === 0) {
    throw new InputError(`--line-pattern needs a group for the time, such as (?P<${time ?? 'time'}>\\S+)`, file);
  }
  return {
    parse(text) {
      const matcher = regex.matcher(text);
      return matcher.find()
        ? { names, cells: groups.map(([, group]) => matcher.group(group)?.trim() ?? '') }
        : NO_MATCH;
    },
  };
}
