// Changes a running engine's rules. The outcome is that of a snapshot and a restore, but what has not changed stays.
import type { RulePlan } from '../compiler/plan.js';
import type { Dispatcher } from '../runtime/dispatch/dispatcher.js';
import type { Blueprint } from '../runtime/dispatch/lineup.js';
import type { RunningRule } from '../runtime/rules/rule.js';
import { PieceReader, piecesOf } from '../runtime/state/pieces.js';
import { TextPool } from '../runtime/state/text-pool.js';
import { MissingCells, runsAlike } from './lineup.js';
import { captureRule, decoderFor, headOf, itemsOfRule, modeOf, readRule } from './saved-rule.js';
import type { Sequencer } from './sequencer.js';
import { identityOf } from './snapshot.js';

/** If it throws, nothing has changed. */
export function replaceRules(
  dispatcher: Dispatcher,
  { waiting, holder, hasBegun, watermark }: Sequencer,
  blueprint: Blueprint,
  paused: ReadonlySet<string>,
): void {
  const running = new Map(dispatcher.rules.filter(({ failure }) => !failure).map((rule) => [rule.plan.name, rule]));
  const kept = new Map<RulePlan, RunningRule>();
  /** The same rules, whose strategy, limits, functions or lookups have changed. They get new code and the old state. */
  const rebuilt = new Map<RulePlan, RunningRule>();
  const fresh: RulePlan[] = [];
  for (const plan of blueprint.plan.rules.filter(({ name }) => !paused.has(name))) {
    const rule = running.get(plan.name);
    if (rule === undefined || !isSameRule(rule.plan, plan)) fresh.push(plan);
    else (runsAlike(plan, dispatcher.blueprint, blueprint) ? kept : rebuilt).set(plan, rule);
  }
  const missing = new MissingCells(fresh, blueprint, waiting, dispatcher.knowledge ?? undefined);
  const sinceOf = (plan: RulePlan): number => rebuilt.get(plan)?.since ?? dispatcher.seq;
  const texts = new TextPool();
  dispatcher.replace({ blueprint, paused, kept, sinceOf, delay: missing.delay }, (added) => {
    for (const rule of added) {
      const old = rebuilt.get(rule.plan);
      if (old !== undefined) {
        const reader = new PieceReader(piecesOf(itemsOfRule(captureRule(old, new Map()))));
        readRule(rule, reader, decoderFor(rule, headOf(old), texts), hasBegun);
      } else if (hasBegun) rule.runner.begin(watermark.stated);
    }
  });
  holder.forgetRules();
  missing.report(dispatcher.host);
}

function isSameRule(before: RulePlan, after: RulePlan): boolean {
  return before === after || (modeOf(before) === modeOf(after) && identityOf(before) === identityOf(after));
}
