import { getSystemErrorMap, inspect } from 'node:util';
import { harmless, painter, STDERR, tell } from './terminal.js';

export const EXIT = { done: 0, failed: 1, usage: 2, rejected: 3, interrupted: 130 } as const;

/** A wrong command line. */
export class UsageError extends Error {}

/** Ends the command with text that is ready for the terminal, such as rendered diagnostics. */
export class ReportedError extends Error {
  constructor(
    report: string,
    readonly status: number,
  ) {
    super(report);
  }
}

/** What went wrong, in plain words: a system error loses its code and the name of the call. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno, syscall } = error as NodeJS.ErrnoException;
  return (syscall && errno && getSystemErrorMap().get(errno)?.[1]) || error.message;
}

/** Runs a file operation, and says what it was if it fails: `attempt('read rules.cepra', …)`. */
export function attempt<T>(action: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw new Error(`cannot ${action}: ${reasonOf(error)}`);
  }
}

/** Goes on past files with errors, so that one run reports them all. Gives the worst exit status. */
export async function forEachFile(
  files: readonly string[],
  handle: (file: string) => number | Promise<number>,
): Promise<number> {
  let worst: number = EXIT.done;
  for (const file of files) {
    try {
      worst = Math.max(worst, await handle(file));
    } catch (error) {
      worst = Math.max(worst, reportError(error));
    }
  }
  return worst;
}

/** Shows an error, and gives the exit status for it. The stack is shown only if `CEPRA_DEBUG` is set. */
export function reportError(error: unknown): number {
  if (error instanceof ReportedError) {
    tell(error.message);
    return error.status;
  }
  tell(`${painter(STDERR)('red', 'error')}: ${reasonOf(error).split('\n').map(harmless).join('\n')}`);
  if (process.env.CEPRA_DEBUG) tell(inspect(error));
  return error instanceof UsageError ? EXIT.usage : EXIT.failed;
}
