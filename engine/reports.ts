import type { Dispatcher } from '../runtime/dispatch/dispatcher.js';
import { type Report, type RuleReport, reportOn } from '../runtime/rules/report.js';
import type { Sequencer } from './sequencer.js';

export type Counted = Pick<RuleReport, 'events' | 'withoutPartition' | 'withoutGroup' | 'droppedByOnce'>;

export interface RuleLoad {
  readonly held: number;
  readonly waiting: number;
}

export function reportOf(dispatcher: Dispatcher, sequencer: Sequencer): Report {
  if (!sequencer.isBusy && dispatcher.failure === null) dispatcher.collect();
  const rules = dispatcher.rules.map((rule) => {
    const report = reportOn(rule);
    const { name, stoppedAt } = report;
    return { ...report, stoppedAt: stoppedAt && { ...stoppedAt, span: dispatcher.spanNow(name, stoppedAt.span) } };
  });
  return { events: sequencer.arrivals, rules, warnings: dispatcher.host.warnings };
}

export function countsOf(dispatcher: Dispatcher): Map<string, Counted> {
  return new Map(
    dispatcher.rules.map((rule) => {
      const { withoutGroup, droppedByOnce } = rule.counts;
      return [
        rule.plan.name,
        { events: rule.events, withoutPartition: rule.withoutPartition(), withoutGroup, droppedByOnce },
      ];
    }),
  );
}

export function holdingsOf(dispatcher: Dispatcher, mostSwept: number): Map<string, RuleLoad> {
  const { rules } = dispatcher;
  let sizes = rules.map((rule) => rule.size() + rule.keys());
  if (sizes.reduce((sum, size) => sum + size, 0) <= mostSwept) {
    dispatcher.collect();
    sizes = rules.map((rule) => rule.size() + rule.keys());
  }
  return new Map(rules.map(({ plan, runner }, at) => [plan.name, { held: sizes[at], waiting: runner.waiting() }]));
}
