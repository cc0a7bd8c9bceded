// What `--json` writes, and the judging of measurements: detection counts, ratios and targets.
import type { Figures, Ratio, Trial } from './experiment.js';
import { meets, TARGETS } from './targets.js';
import { expectedDetections } from './workloads/detections.js';

export type Outcome =
  | { readonly status: 'measured'; readonly figures: Figures }
  | { readonly status: 'skipped' | 'failed'; readonly reason: string };

export interface RatioResult extends Ratio {
  /** Left out unless all of its trials were measured. */
  readonly value?: number;
  readonly verdict?: 'pass' | 'miss';
}

export interface RowResult {
  readonly name: string;
  readonly outcomes: Readonly<Record<string, Outcome>>;
  readonly ratios: readonly RatioResult[];
}

export interface ExperimentResult {
  readonly name: string;
  readonly title: string;
  readonly rows: readonly RowResult[];
}

export interface Results {
  readonly machine: string;
  readonly scale: number;
  readonly experiments: readonly ExperimentResult[];
}

/** Fails a trial whose detections differ from the known number, or else from the first trial of the same work. */
export class CountChecker {
  private readonly firsts = new Map<string, { readonly detections: number; readonly source: string }>();

  check(label: string, { workload, tolerance = 0 }: Trial, outcome: Outcome): Outcome {
    if (outcome.status !== 'measured') return outcome;
    const { events, detections } = outcome.figures;
    if (detections === undefined) return outcome;
    const work = `${workload.name} ${events}`;
    const expected = expectedDetections(workload, events);
    const standard = expected === undefined ? this.firsts.get(work) : { detections: expected, source: 'expected' };
    if (!standard) {
      if (tolerance === 0) this.firsts.set(work, { detections, source: label });
      return outcome;
    }
    if (Math.abs(detections - standard.detections) <= tolerance * standard.detections) return outcome;
    return { status: 'failed', reason: `${detections} detections against ${standard.detections} (${standard.source})` };
  }
}

export function speedOf({ events, seconds }: Figures): number {
  return events / seconds;
}

function amountOf(outcome: Outcome, measure: Ratio['measure']): number {
  if (outcome.status !== 'measured') return Number.NaN;
  if (measure === 'speed') return speedOf(outcome.figures);
  if (measure === 'cost') return 1 / speedOf(outcome.figures);
  return outcome.figures[measure] ?? Number.NaN;
}

export function judge(ratio: Ratio, outcomes: RowResult['outcomes']): RatioResult {
  const amount = (column: string): number => amountOf(outcomes[column], ratio.measure);
  const value = amount(ratio.of) / (ratio.over.length === 0 ? 1 : Math.max(...ratio.over.map(amount)));
  if (Number.isNaN(value)) return ratio;
  if (!ratio.target) return { ...ratio, value };
  return { ...ratio, value, verdict: meets(TARGETS[ratio.target], value) ? 'pass' : 'miss' };
}
