// `cepra serve` on loopback, with every batch flushed to disk: npm run bench:serve [-- --events N]
import { appendFileSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { COMMAND, Server } from '../../test/server/harness.js';
import { runProcess } from '../process.js';
import { meets, type Target } from '../targets.js';
import { sequenceRule } from '../workloads/rules.js';
import { BATCH, Batches, Sender } from './load.js';

const WANTED_RATE = 100_000;
const BATCHES_FOR_RUN = 1000;
const BATCHES_FOR_LATENCY = 300;
const SAMPLES = 100;
/** Few detections are kept, so that they reach their limit early in the run. */
const OPTIONS = ['--clock', 'events', '--max-delay', '0', '--keep-detections', '10000'];

interface Sample {
  readonly memory: number;
  readonly disk: number;
}

function sizeOf(folder: string): number {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return files.reduce((sum, file) => sum + (statSync(join(folder, file), { throwIfNoEntry: false })?.size ?? 0), 0);
}

function show(text: string, value: number, target?: Omit<Target, 'text'>): void {
  const figure = value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 2 : 0 });
  const verdict = target && `${meets({ text, ...target }, value) ? 'pass' : 'MISS'}: ${target.must} ${target.bound}`;
  console.log(`${text.padEnd(56)}${figure.padStart(12)}  ${verdict ?? ''}`.trimEnd());
}

/** Events per second, and the number of detections. */
function timeRun(cwd: string, batches: Batches, count: number): [number, number] {
  for (let number = 0; number < count; number++) appendFileSync(join(cwd, 'events.jsonl'), batches.at(number));
  const args = [COMMAND, 'run', 'rules.cepra', 'events.jsonl', '--stream', '--max-delay', '0', '--quiet'];
  const { seconds, output } = runProcess(process.execPath, args, { cwd, maxBuffer: 2 ** 30 });
  return [(count * BATCH) / seconds, (output[1] ?? '').split('\n').length - 1];
}

/** Both rise and fall with each snapshot, so means are compared. */
function showGrowth(samples: readonly Sample[]): void {
  const quarter = SAMPLES / 4;
  for (const measure of ['memory', 'disk'] as const) {
    const values = samples.map((sample) => sample[measure]);
    const sumFrom = (start: number): number => values.slice(start, start + quarter).reduce((a, b) => a + b);
    show(`${measure}: peak, MB`, Math.max(...values) / 1e6);
    const growth = sumFrom(3 * quarter) / sumFrom(quarter);
    show(`${measure}: the last quarter against the second`, growth, { must: 'at most', bound: 1.2 });
  }
}

async function measure(cwd: string, server: Server, total: number): Promise<void> {
  const batches = new Batches();
  const perSample = Math.ceil(total / BATCH / SAMPLES);
  const shared = perSample * Math.min(SAMPLES, Math.ceil(BATCHES_FOR_RUN / perSample));
  const [runRate, expected] = timeRun(cwd, batches, shared);
  const sender = new Sender(server.url, batches);
  const samples: Sample[] = [];
  const began = performance.now();
  while (samples.length < SAMPLES) {
    await sender.send(perSample);
    samples.push({ memory: await server.metric('process_resident_memory_bytes'), disk: sizeOf(join(cwd, 'data')) });
    const found =
      sender.sent === shared ? await server.metric('cepra_rule_detections_total{rule="sequence"}') : expected;
    if (found !== expected) throw new Error(`the server found ${found} detections, and cepra run ${expected}`);
  }
  const rate = (sender.sent * BATCH * 1000) / (performance.now() - began);
  const wanted = Math.round(Math.min(WANTED_RATE, runRate / 2));
  show('cepra run --stream, events/s', runRate);
  show(`cepra serve over ${(sender.sent * BATCH).toLocaleString('en')} events, events/s`, rate, {
    must: 'at least',
    bound: wanted,
  });
  show('serve against run', rate / runRate);
  showGrowth(samples);
  const latencies = (await sender.latencies(BATCHES_FOR_LATENCY, wanted / 10)).sort((a, b) => a - b);
  const percentile = (share: number): number => latencies[Math.ceil(share * latencies.length) - 1];
  show('POST to detection at a tenth of the target: median, ms', percentile(0.5));
  show('p99, ms', percentile(0.99), { must: 'under', bound: 20 });
}

const { values } = parseArgs({ options: { events: { type: 'string', default: '20000000' } } });
const cwd = mkdtempSync(join(tmpdir(), 'cepra-bench-'));
const action = 'new Alert(key = a.key, rise = c.value - a.value)';
writeFileSync(join(cwd, 'rules.cepra'), sequenceRule('5s', 'PARTITION BY key', action));
const server = new Server(cwd, ['rules.cepra', '--data', 'data', ...OPTIONS], { stdout: 'ignore' });
try {
  await measure(cwd, await server.ready, Number(values.events));
} finally {
  await server.stop();
  rmSync(cwd, { recursive: true });
}
