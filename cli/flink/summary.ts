// What `cepra run --engine flink` says at its end, from what the job has committed.
import { join } from 'node:path';
import type { Diagnostic } from '../../index.js';
import { EXIT } from '../errors.js';
import { type LoadedProgram, rendered } from '../program.js';
import { RejectionTally, type RejectsFile } from '../run/rejections.js';
import { counted, harmless, tell } from '../terminal.js';
import type { Note, RuleCounts } from './job.js';
import { type OutFolder, REJECTED } from './out.js';

export interface SummaryOptions {
  readonly rejects: RejectsFile | undefined;
  readonly quiet: boolean;
}

/** Gives the exit status. */
export async function sumUp(loaded: LoadedProgram, out: OutFolder, options: SummaryOptions): Promise<number> {
  const warnings = new Map<string, Diagnostic>();
  const errors = new Set<string>();
  const totals: NonNullable<Note['totals']>[] = [];
  for await (const note of out.notes()) {
    if (note.warning) warnings.set(`${note.warning.line}:${note.warning.column}`, note.warning);
    if (note.error) errors.add(note.error);
    if (note.totals) totals.push(note.totals);
  }
  if (warnings.size > 0) tell(`${rendered(loaded, [...warnings.values()])}\n`);
  for (const error of errors) tell(`error: ${harmless(error)}`);
  const rejections = new RejectionTally();
  for await (const rejection of out.rejections()) {
    options.rejects?.add(rejection, rejection.preamble);
    const example = rejections.add(rejection);
    if (example !== undefined) tell(example);
  }
  if (!options.quiet && totals.length > 0) {
    const rules = totals.flatMap((shard) => shard.rules);
    tell(countLines(totals[0].events, rules, out).join('\n'));
  }
  if (rejections.total > 0) tell(`Rejected: ${rejections}; kept in ${join(out.name, REJECTED)}`);
  if (errors.size > 0) return EXIT.failed;
  return rejections.total > 0 ? EXIT.rejected : EXIT.done;
}

function countLines(events: number, rules: readonly RuleCounts[], out: OutFolder): string[] {
  const sum = (count: Exclude<keyof RuleCounts, 'name'>): number => rules.reduce((all, rule) => all + rule[count], 0);
  const sideCounts = [
    [sum('withoutPartition'), 'without a partition key'],
    [sum('withoutGroup'), 'without a group value'],
    [sum('droppedByOnce'), 'dropped by ONCE'],
    [sum('waiting'), 'still waiting; --drain runs the clock on until nothing is'],
  ] as const;
  const seconds = process.uptime().toFixed(2);
  return [
    `${counted(events, 'event')}, ${counted(sum('detections'), 'detection')} in ${seconds} s; see ${out.name}`,
    ...sideCounts.filter(([count]) => count > 0).map(([count, what]) => `  ${counted(count, what, what)}`),
  ];
}
