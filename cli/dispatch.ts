import { readFileSync } from 'node:fs';
import { COMMANDS } from './commands.js';
import { EXIT, ReportedError, reportError, UsageError } from './errors.js';
import { didYouMean } from './options.js';
import { print, table, tell } from './terminal.js';

function help(): string {
  return `Cepra finds patterns in streams of RDF, JSON and CSV events.

Usage: cepra COMMAND [ARGUMENT...]

Commands:
${table(Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary]))}

"cepra COMMAND --help" lists a command's options, and "cepra --version" gives the version.`;
}

function version(): string {
  return JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8')).version;
}

async function dispatch([name, ...args]: readonly string[]): Promise<number> {
  if (name === undefined) throw new ReportedError(help(), EXIT.usage);
  if (Object.hasOwn(COMMANDS, name)) return (await COMMANDS[name].load()).command(name, args);
  if (name === 'help' && args.length > 0) return dispatch([args[0], '--help']);
  if (['help', '--help', '-h'].includes(name)) print(help());
  else if (['--version', '-v', '-V'].includes(name)) print(version());
  else {
    const near = didYouMean(name, [...Object.keys(COMMANDS), '--help', '--version']);
    throw new UsageError(
      `there is no command "${name}".${name.includes('.') ? ` Did you mean cepra run ${name}?` : near}`,
    );
  }
  return EXIT.done;
}

function report(error: unknown): number {
  const status = reportError(error);
  const name = process.argv[2];
  if (error instanceof UsageError) tell(`See "cepra ${Object.hasOwn(COMMANDS, name) ? `${name} ` : ''}--help".`);
  return status;
}

process.on('uncaughtException', (error) => process.exit(report(error)));
// Node would end without a word once all that is left is a promise that nothing can settle.
const reportStall = (): never =>
  process.exit(report(new Error("a promise never settled; see that each of the plugins' services and close() ends")));
process.once('beforeExit', reportStall);
const status = await dispatch(process.argv.slice(2)).catch(report);
process.off('beforeExit', reportStall);
// After a failure, an open input or a plugin's socket must not keep the process alive.
if (status === EXIT.done || status === EXIT.rejected) process.exitCode = status;
else process.exit(status);
