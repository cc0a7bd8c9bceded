import { parseArgs } from 'node:util';
import { EXIT, UsageError } from './errors.js';
import { didYouMean, type Options, type OptionValues } from './options.js';
import { print, table } from './terminal.js';

export interface CommandSpec<O extends Options> {
  /** The operands, as the help shows them: `RULES [INPUT...]`. Those without brackets are required. */
  readonly operands: string;
  readonly description: string;
  readonly options: O;
  /** Gives the exit status. */
  run(operands: readonly string[], options: OptionValues<O>): number | Promise<number>;
}

/** Takes its own name and the arguments after it, and gives the exit status. */
export type Command = (name: string, args: readonly string[]) => Promise<number>;

export function defineCommand<O extends Options>(spec: CommandSpec<O>): Command {
  return async (name, args) => {
    if (args.includes('--help') || args.includes('-h')) {
      print(helpOf(name, spec));
      return EXIT.done;
    }
    const { operands, given } = split(args, spec.options);
    checkOperands(operands, spec.operands);
    const values = Object.entries(spec.options).map(([key, option]) => [key, option.read(given.get(key) ?? [], key)]);
    return spec.run(operands, Object.fromEntries(values));
  };
}

function split(args: readonly string[], options: Options): { operands: string[]; given: Map<string, string[]> } {
  const names = Object.keys(options);
  const types = names.map((name) => [name, { type: options[name].placeholder ? 'string' : 'boolean' }]);
  // Not strict, so that the messages are ours.
  const { tokens, positionals } = parseArgs({
    args: [...args],
    options: Object.fromEntries(types),
    strict: false,
    tokens: true,
  });
  const given = new Map(names.map((name) => [name, [] as string[]]));
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const texts = given.get(token.name);
    if (texts === undefined) {
      const written = args[token.index].split('=')[0];
      throw new UsageError(`there is no option ${written}.${didYouMean(written.replace(/^-+/, ''), names, '--')}`);
    }
    const { placeholder } = options[token.name];
    if (!placeholder && token.value !== undefined) throw new UsageError(`${token.rawName} takes no value`);
    if (placeholder && (token.value === undefined || (!token.inlineValue && token.value.startsWith('--')))) {
      throw new UsageError(`${token.rawName} needs a value: ${token.rawName} ${placeholder}`);
    }
    texts.push(token.value ?? '');
  }
  return { operands: positionals, given };
}

function checkOperands(operands: readonly string[], usage: string): void {
  const expected = usage.split(' ').filter(Boolean);
  const missing = expected[operands.length];
  if (missing !== undefined && !missing.startsWith('[')) {
    throw new UsageError(`${missing.replace('...', '')} is missing`);
  }
  if (operands.length > expected.length && !usage.includes('...')) {
    throw new UsageError(`"${operands[expected.length]}" is one argument too many`);
  }
}

function helpOf(name: string, { operands, description, options }: Omit<CommandSpec<Options>, 'run'>): string {
  const rows = Object.entries(options).map(([key, { placeholder = '', help }]) => [`--${key} ${placeholder}`, help]);
  const usage = ['Usage: cepra', name, operands, '[OPTION...]'].filter(Boolean).join(' ');
  return `${usage}\n\n${description}\n\nOptions:\n${table([...rows, ['-h, --help', 'Show this help']])}`;
}
