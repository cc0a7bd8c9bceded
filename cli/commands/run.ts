import { formatOfFile } from '../../formats/table.js';
import { startThreads } from '../../hosts/files/inputs.js';
import { delayOptimiser } from '../../hosts/files/threads/optimiser.js';
import { ReaderPool } from '../../hosts/files/threads/pool.js';
import { defineCommand } from '../command.js';
import { UsageError } from '../errors.js';
import { FLINK_OPTIONS, refuseFlinkOptions } from '../flink/options.js';
import { filesOf, inputsOf } from '../input/inputs.js';
import { INPUT_OPTIONS, type InputValues } from '../input/options.js';
import { flag } from '../options.js';
import { outputFile } from '../output/files.js';
import { evidenceOf, OUTPUT_OPTIONS, openOutput, pickedRules } from '../output/options.js';
import { filesOfProgram, loadProgram, PROGRAM_OPTIONS } from '../program.js';
import { CLOCK_OPTIONS, clockSettingsOf, refuseLocalOptions } from '../run/clock.js';
import { REJECTED_INPUT, RejectsFile } from '../run/rejections.js';
import { Run } from '../run/run.js';
import { harmless, tell } from '../terminal.js';

/** With more, the rules take longer than the reading, and a core is free to optimise them. */
const FEW_RULES = 4;

export const command = defineCommand({
  operands: 'RULES [INPUT...]',
  description: `Runs the rules on the inputs' events, in time order. No input, or -, is standard input.
Detections go to standard output; warnings and the summary go to standard error.

Exit status: 0 done; 1 failed; 2 wrong usage or rules that do not compile; 3 some input was rejected.`,
  options: {
    ...OUTPUT_OPTIONS,
    drain: flag('After the last event, run the clock on until nothing is waiting'),
    rejects: outputFile('Write rejected input to this file', REJECTED_INPUT),
    quiet: flag('Show no progress, and of the summary only what went wrong'),
    follow: flag('Go on reading the files as they grow, through rotation and truncation'),
    ...CLOCK_OPTIONS,
    ...INPUT_OPTIONS,
    ...PROGRAM_OPTIONS,
    ...FLINK_OPTIONS,
  },
  async run([rules, ...operands], options) {
    if (rules === '-' && (operands.length === 0 || operands.includes('-'))) {
      throw new UsageError('standard input cannot hold both the rules and the events');
    }
    if (formatOfFile(rules)) throw new UsageError(`${rules} is an input by its extension; the rule file comes first`);
    if (options.engine !== 'flink') refuseFlinkOptions(options);
    else refuseLocalOptions(options);
    const evidence = evidenceOf(options);
    const pool = new ReaderPool();
    if (options.engine !== 'flink') startEarly(pool, operands, options);
    const loaded = await loadProgram(rules, { ...options, evidence });
    try {
      const picked = pickedRules(loaded.program, options);
      if (options.engine === 'flink') {
        const { runOnFlink } = await import('../flink/run.js');
        return await runOnFlink(loaded, operands, options);
      }
      const inputs = inputsOf(operands, options, loaded.rules, {
        ...clockSettingsOf(options),
        warn: (message) => tell(`warning: ${harmless(message)}`),
        pool,
        keepsRejections: options.rejects !== undefined,
      });
      const inUse = [rules, ...filesOfProgram(options), ...inputs.files.map(({ path }) => path ?? 0)];
      const rejects = options.rejects === undefined ? undefined : new RejectsFile(options.rejects, inUse);
      const render = await openOutput(picked, options);
      const { drain, quiet, plugin } = options;
      if (loaded.program.plan.rules.length <= FEW_RULES) void delayOptimiser(pool, inputs.hasStreams);
      return await new Run(loaded, inputs, { render, rejects, drain, quiet, hasPlugins: plugin.length > 0 }).complete();
    } finally {
      pool.close();
      await loaded.close();
    }
  },
});

/** Threads start while the rules compile. */
function startEarly(pool: ReaderPool, operands: readonly string[], values: InputValues): void {
  try {
    startThreads(pool, filesOf(operands, values), values.stream);
  } catch {
    // A fault in the inputs is reported after those in the rules.
  }
}
