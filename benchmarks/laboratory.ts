// Measures one trial at a time, each in a new process.
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { type Figures, RUNS, type Trial, type Workload } from './experiment.js';
import { countAlerts, type InputFormat, writeInput } from './files.js';
import { runJavaPeer } from './peers/java.js';
import { type Finished, reportedFigures, runProcess } from './process.js';
import type { Outcome } from './results.js';
import { BLOCK } from './workloads/streams.js';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const probe = (name: string): string => here(`dist/${name}.js`);

/** The environment variable that says where a peer is. */
const PEER_VARIABLES: Partial<Record<Trial['kind'], string>> = {
  esper: 'ESPER_CLASSPATH',
  flink: 'FLINK_HOME',
  'rsp-js': 'RSP_JS_HOME',
};

export class Laboratory {
  private readonly folder = mkdtempSync(join(tmpdir(), 'cepra-bench-'));
  private readonly javaFigures = new Map<string, Figures>();

  /** `scale` is the share of each workload's events to run. Below 1, slow trials are skipped. */
  constructor(private readonly scale: number) {
    // Probes run as plain JavaScript and import the built package, so that no loader stands between.
    buildSync({
      entryPoints: ['trial', 'parser', 'peak-memory'].map((name) => here(`probes/${name}.ts`)),
      outdir: here('dist'),
      bundle: true,
      packages: 'external',
      external: ['cepra'],
      format: 'esm',
      platform: 'node',
    });
  }

  async measure(row: string, column: string, trial: Trial): Promise<Outcome> {
    const variable = PEER_VARIABLES[trial.kind];
    const peer = (variable && process.env[variable]) ?? '';
    if (variable && !peer) return { status: 'skipped', reason: `${variable} is not set` };
    if (trial.slow && this.scale < 1) return { status: 'skipped', reason: 'only in the full suite' };
    try {
      return { status: 'measured', figures: await this.figuresOf(trial, [row, column], peer) };
    } catch (error) {
      return { status: 'failed', reason: (error as Error).message };
    }
  }

  close(): void {
    rmSync(this.folder, { recursive: true });
  }

  private async figuresOf(trial: Trial, address: readonly string[], peer: string): Promise<Figures> {
    const { workload } = trial;
    const events = workload.fixedSize ? workload.events : Math.ceil((workload.events * this.scale) / BLOCK) * BLOCK;
    switch (trial.kind) {
      case 'esper':
        return this.java('EsperPeer', peer, [workload.name, events, RUNS]);
      case 'flink':
        return this.java('FlinkPeer', join(peer, 'lib', '*'), [workload.name, events, 1]);
      case 'empty-node':
        return this.wholeProcess(['-e', '0'], events);
      case 'parser':
        return this.wholeProcess([probe('parser'), await this.inputFile(workload, trial.input, events)], events);
      case 'command': {
        const rules = this.written('rules.cepra', workload.rules);
        const input = await this.inputFile(workload, trial.input, events);
        const options = ['--drain', '--output', trial.output ?? 'jsonl', ...(trial.stream ? ['--stream'] : [])];
        const { knowledge, knowledgeExtension = 'ttl' } = workload;
        if (knowledge) options.push('--knowledge', this.written(`knowledge.${knowledgeExtension}`, knowledge));
        const figures = this.wholeProcess([here('../dist/cli.js'), 'run', rules, input, ...options], events);
        const output = readFileSync(join(this.folder, 'output'), 'utf8');
        return { ...figures, detections: trial.output ? countAlerts(output) : output.split('\n').length - 1 };
      }
      default:
        return reportedFigures(runProcess(process.execPath, ['--expose-gc', probe('trial'), ...address, `${events}`]));
    }
  }

  private java(driver: 'EsperPeer' | 'FlinkPeer', libraries: string, args: readonly (string | number)[]): Figures {
    const key = [driver, ...args].join();
    const figures = this.javaFigures.get(key) ?? runJavaPeer(driver, libraries, this.folder, args);
    this.javaFigures.set(key, figures);
    return figures;
  }

  private written(name: string, text: string): string {
    const file = join(this.folder, name);
    writeFileSync(file, text);
    return file;
  }

  private async inputFile(workload: Workload, format: InputFormat, events: number): Promise<string> {
    const file = join(this.folder, `${workload.name}-${events}.${format}`);
    if (!existsSync(file)) await writeInput(file, format, workload.stream(events), events);
    return file;
  }

  /** The run that warms the file cache also gives the memory, so that the timed ones carry no probe. */
  private wholeProcess(args: readonly string[], events: number): Figures {
    const { output } = this.nodeWritingToFile(['--import', pathToFileURL(probe('peak-memory')).href, ...args]);
    const seconds = Math.min(...Array.from({ length: RUNS }, () => this.nodeWritingToFile(args).seconds));
    return { events, seconds, memoryBytes: Number(output[3]) };
  }

  private nodeWritingToFile(args: readonly string[]): Finished {
    const output = openSync(join(this.folder, 'output'), 'w');
    try {
      return runProcess(process.execPath, args, { stdio: ['ignore', output, 'pipe', 'pipe'] });
    } finally {
      closeSync(output);
    }
  }
}
