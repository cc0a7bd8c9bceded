import { isatty } from 'node:tty';
import { InputError, type InputRejection } from '../../formats/reader.js';
import type { Inputs } from '../../hosts/files/inputs.js';
import { Pusher } from '../../hosts/files/push.js';
import type { Engine } from '../../index.js';
import { EXIT, reasonOf } from '../errors.js';
import { OutputBuffer } from '../output/buffer.js';
import type { Render } from '../output/formats.js';
import { type LoadedProgram, rendered } from '../program.js';
import { harmless, tell } from '../terminal.js';
import { describeProgress, ProgressLine } from './progress.js';
import { RejectionTally, type RejectsFile } from './rejections.js';
import { type Outcome, summaryOf } from './summary.js';

export interface RunOptions {
  readonly render: Render;
  readonly rejects: RejectsFile | undefined;
  readonly drain: boolean;
  readonly quiet: boolean;
  /** What a plugin's code has done cannot be withdrawn. */
  readonly hasPlugins: boolean;
}

const FAILED_CALLS_SHOWN = 5;
/** Past so many times the size of the input, it is better to sort that than to hold back the output. */
const MAX_HELD_RATIO = 8;

/** One `cepra run`: feeds the engine, writes what it finds, and sums up. */
export class Run {
  private engine: Engine;
  private pusher: Pusher;
  /** The warnings of an optimistic run, while there is one. */
  private held: string[] | undefined;
  private readonly output: OutputBuffer;
  private readonly progress: ProgressLine;
  private readonly rejections = new RejectionTally();
  private readonly startedAt = process.uptime();
  private detections = 0;
  private failedCalls = 0;
  private isInterrupted = false;

  constructor(
    private readonly loaded: LoadedProgram,
    private readonly inputs: Inputs,
    private readonly options: RunOptions,
  ) {
    this.output = new OutputBuffer(options.render, () => this.progress.clear());
    [this.engine, this.pusher] = this.start();
    const isTyped = inputs.files.some(({ path }) => path === null) && isatty(0);
    if (isTyped) tell('Reading events from the keyboard. Ctrl-D ends the input.');
    const describe = (): string =>
      describeProgress(inputs.progress, this.pusher.count, this.detections, this.seconds());
    this.progress = new ProgressLine(options.quiet || isTyped ? undefined : describe);
  }

  /** Gives the exit status. What was found before a failure is still written and summed up. */
  async complete(): Promise<number> {
    let ending: Outcome['ending'] = 'failed';
    try {
      ending = await Promise.race([this.feed(), this.interruption()]);
      if (ending === 'interrupted') await this.cutShort();
      if (ending === 'done' && this.options.drain) this.engine.drain();
      else if (ending !== 'closed') this.engine.end();
    } catch (error) {
      ending = 'failed';
      if (error instanceof InputError) this.engine.end();
      throw error;
    } finally {
      await this.finish(ending);
    }
    if (this.output.failure) throw this.output.failure;
    if (ending === 'interrupted') return EXIT.interrupted;
    if (this.failedCalls > 0) return EXIT.failed;
    return this.rejections.total > 0 ? EXIT.rejected : EXIT.done;
  }

  private start(): [Engine, Pusher] {
    const { loaded, output } = this;
    const engine = loaded.program.start({
      ...loaded.startOptions,
      onDetection: (detection) => {
        this.detections++;
        output.add(detection);
      },
      onWarning: (warning) => {
        const text = `${rendered(loaded, [warning])}\n`;
        if (this.held) this.held.push(text);
        else this.say(text);
      },
      onError: (error) => {
        if (++this.failedCalls <= FAILED_CALLS_SHOWN) this.say(`error: ${harmless(reasonOf(error))}`);
      },
    });
    const goesOn = (): boolean => {
      output.flush();
      return !output.isClosed;
    };
    const hasServices = Object.keys(loaded.startOptions.services ?? {}).length > 0;
    return [engine, new Pusher(engine, { hasServices, goesOn })];
  }

  private async feed(): Promise<'done' | 'closed'> {
    const { inputs, options, output } = this;
    const reject = (rejection: InputRejection): void => this.reject(rejection);
    if (inputs.allowsOptimism && !options.hasPlugins && (await this.feedOptimistically(reject))) {
      return output.isClosed ? 'closed' : 'done';
    }
    return !this.isInterrupted && (await this.pusher.pushAll(inputs.sorted(reject))) ? 'done' : 'closed';
  }

  /** Runs the rules while the documents are read, and holds back what they find. False if that had to be withdrawn. */
  private async feedOptimistically(reject: (rejection: InputRejection) => void): Promise<boolean> {
    const { inputs, output } = this;
    const warnings: string[] = [];
    this.held = warnings;
    output.hold(MAX_HELD_RATIO * (inputs.progress.totalBytes as number));
    try {
      if (!(await this.pusher.pushAll(inputs.optimistic(reject))) || this.isInterrupted) return false;
      this.held = undefined;
    } catch (error) {
      // Even a limit that a rule has passed may not be passed in the right order. If it is, the error comes again.
      if (error instanceof InputError) throw error;
      return false;
    } finally {
      this.withdraw();
    }
    for (const warning of warnings) this.say(warning);
    output.release();
    return true;
  }

  private withdraw(): void {
    if (this.held === undefined) return;
    this.held = undefined;
    this.output.discard();
    this.detections = 0;
    [this.engine, this.pusher] = this.start();
  }

  private async cutShort(): Promise<void> {
    const stopped = this.pusher.cutShort(this.inputs.hasStreams);
    this.withdraw();
    await stopped;
  }

  /** A second Ctrl-C ends the process at once. */
  private interruption(): Promise<'interrupted'> {
    return new Promise((resolve) => {
      const interrupt = (): void => {
        this.isInterrupted = true;
        resolve('interrupted');
      };
      process.once('SIGINT', interrupt);
      // Following never ends by itself, and what is held must not be lost when a supervisor stops it.
      if (this.inputs.files.some(({ isFollowed }) => isFollowed)) process.once('SIGTERM', interrupt);
    });
  }

  private async finish(ending: Outcome['ending']): Promise<void> {
    this.output.flush();
    await this.engine.settled();
    this.progress.stop();
    const { loaded, inputs, engine, rejections, detections, failedCalls } = this;
    const outcome = { ending, report: engine.report(), rejections, detections, failedCalls, seconds: this.seconds() };
    const lines = summaryOf(loaded, inputs, outcome, this.options.quiet);
    if (lines.length > 0) tell(lines.join('\n'));
  }

  private reject(rejection: InputRejection): void {
    this.options.rejects?.add(rejection, this.inputs.preambleOf(rejection.file));
    const example = this.rejections.add(rejection);
    if (example !== undefined) this.say(example);
  }

  private say(line: string): void {
    this.output.flush();
    this.progress.clear();
    tell(line);
  }

  private seconds(): number {
    return process.uptime() - this.startedAt;
  }
}
