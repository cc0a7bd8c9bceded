// What a run has done so far and, for a rule that never fired, where it stopped.
import { orderedFilter } from '../../compiler/analysis/guards.js';
import { onEveryWay } from '../../compiler/analysis/run-steps.js';
import { typesText } from '../../compiler/export/wording.js';
import type { Check, PatternPlan, RulePlan, RunPlan } from '../../compiler/plan.js';
import type { Diagnostic } from '../../grammar/diagnostic.js';
import type { Span } from '../../grammar/syntax.js';
import type { LimitError } from '../state/errors.js';
import type { Held } from '../state/runner.js';
import type { RunningRule } from './rule.js';

export interface Obstacle {
  readonly cause: 'type' | 'partition' | 'condition' | 'group' | 'gap' | 'waiting' | 'pattern';
  readonly message: string;
  readonly span: Span;
}

export interface RuleReport {
  readonly name: string;
  /** The strategy that runs it; never `auto`. */
  readonly strategy: string;
  /** The events that dispatch brought to it. */
  readonly events: number;
  readonly detections: number;
  readonly droppedByOnce: number;
  /** Triggers with too many matches for `ONCE` to count as it dropped them. If any, `droppedByOnce` is a lower bound. */
  readonly uncountedByOnce: number;
  readonly withoutPartition: number;
  readonly withoutGroup: number;
  /** Deadlines, silences or groups in open windows that a later clock would still handle. */
  readonly waiting: number;
  readonly held: Held;
  readonly failure: LimitError | null;
  /** Null once it has fired. */
  readonly stoppedAt: Obstacle | null;
}

export interface Report {
  /** Input events taken, those that `maxDelay` still holds included. */
  readonly events: number;
  /** In rule order. */
  readonly rules: readonly RuleReport[];
  readonly warnings: readonly Diagnostic[];
}

export function reportOn(rule: RunningRule): RuleReport {
  const { detections, droppedByOnce, uncountedByOnce, withoutGroup } = rule.counts;
  const withoutPartition = rule.withoutPartition();
  const { events, partialMatches } = rule.runner.held();
  const facts = {
    name: rule.plan.name,
    strategy: rule.strategy,
    events: rule.events,
    detections,
    droppedByOnce,
    uncountedByOnce,
    withoutPartition,
    withoutGroup,
  };
  const waiting = rule.runner.waiting();
  const stoppedAt = detections > 0 || rule.failure ? null : obstacleOf(rule, withoutPartition, waiting);
  return {
    ...facts,
    waiting,
    held: { events, partialMatches: partialMatches + rule.keys() },
    failure: rule.failure,
    stoppedAt,
  };
}

function wasTried(rule: RunningRule, { part }: Check): boolean {
  return rule.code.emitter.environment.outcomes.get(2 * part) === 1;
}

function wasTrue(rule: RunningRule, { part }: Check): boolean {
  return rule.code.emitter.environment.outcomes.get(2 * part + 1) === 1;
}

function falsePart(plan: RulePlan, { part }: Check, forWhat: string): Obstacle {
  const { text, span } = plan.parts[part];
  return { cause: 'condition', message: `the condition ${text} was true for ${forWhat}`, span };
}

function leafObstacle(rule: RunningRule, index: number, withoutPartition: number): Obstacle | null {
  const { plan } = rule;
  const leaf = plan.leaves[index];
  if (!rule.hasSeen(index))
    return { cause: 'type', message: `no event had the type ${typesText(leaf.types)}`, span: leaf.span };
  const feeder = rule.feederOf(index);
  const { outcomes } = feeder.owner.code.emitter.environment;
  const isUndefined = leaf.types.defined && outcomes.get(2 * feeder.owner.plan.parts.length + feeder.leaf) === 0;
  const ran = orderedFilter(feeder.owner.plan.leaves[feeder.leaf]);
  const failed = ran.findIndex((check) => !wasTrue(feeder.owner, check));
  if (withoutPartition > 0 && withoutPartition >= rule.events) {
    const paths = plan.partition.map((path) => path.text).join(' and ');
    return { cause: 'partition', message: `no event had ${paths}, which PARTITION BY needs`, span: plan.span };
  }
  if (isUndefined) {
    // Dispatch may have tried the filter first.
    const also = ran.length > 0 ? ` and the condition ${plan.parts[orderedFilter(leaf)[0].part].text}` : '';
    return {
      cause: 'type',
      message: `no event met the definition of ${typesText(leaf.types)}${also}`,
      span: leaf.span,
    };
  }
  const forWhat = `no ${typesText(leaf.types)}${failed > 0 ? ' that met the others' : ''}`;
  return failed >= 0 ? falsePart(plan, orderedFilter(leaf)[failed], forWhat) : null;
}

/** The first reason why no match of the pattern could have its events. */
function missingEvents(rule: RunningRule, plan: PatternPlan, withoutPartition: number): Obstacle | null {
  const obstacleIn = (pattern: PatternPlan['pattern']): Obstacle | null => {
    if (pattern.kind === 'slot') return leafObstacle(rule, plan.slots[pattern.slot].leaf, withoutPartition);
    if (pattern.kind === 'gap') {
      const gap = plan.gaps[pattern.gap];
      return gap.kind === 'collect' && gap.atLeast > 0 ? obstacleIn({ kind: 'slot', slot: gap.slots[0] }) : null;
    }
    const obstacles = pattern.operands.map(obstacleIn);
    const first = obstacles.find((found) => found) ?? null;
    switch (pattern.kind) {
      case 'sequence':
      case 'and':
        return first;
      case 'or':
        return obstacles.includes(null) ? null : first;
    }
  };
  return obstacleIn(plan.pattern);
}

/** Why a step of a run never took an event, if it did not. */
function refusedStep(rule: RunningRule, plan: RunPlan, leaf: number, withoutPartition: number): Obstacle | null {
  const failed = plan.steering[leaf].find((check) => wasTried(rule, check) && !wasTrue(rule, check));
  const forWhat = `no ${typesText(plan.leaves[leaf].types)} that the run reached`;
  return leafObstacle(rule, leaf, withoutPartition) ?? (failed ? falsePart(plan, failed, forWhat) : null);
}

function gapObstacle(rule: RunningRule, plan: PatternPlan): Obstacle | null {
  const { vetoes } = rule.counts;
  const gap = plan.gaps[vetoes.indexOf(Math.max(1, ...vetoes))];
  if (!gap) return null;
  const types = typesText(plan.leaves[plan.slots[gap.slots[0]].leaf].types);
  const message =
    gap.kind === 'not' ? `NOT ${types} ruled the matches out` : `no match had ${gap.atLeast} or more ${types}`;
  return { cause: 'gap', message, span: gap.span };
}

function obstacleOf(rule: RunningRule, withoutPartition: number, waiting: number): Obstacle {
  const { plan, counts } = rule;
  const { span } = plan;
  const join = plan.checks.find((check) => wasTried(rule, check) && !wasTrue(rule, check));
  const failedJoin =
    join &&
    falsePart(
      plan,
      join,
      { pattern: 'no match', run: 'no match', aggregate: 'no window', silence: 'no window' }[plan.kind],
    );
  const stillWaiting: Obstacle | null =
    waiting > 0 ? { cause: 'waiting', message: 'its window or deadline had not ended when the input did', span } : null;
  if (plan.kind === 'silence') {
    return failedJoin ?? { cause: 'gap', message: `no window ended without ${typesText(plan.leaves[0].types)}`, span };
  }
  if (plan.kind === 'aggregate') {
    const ungrouped: Obstacle | null =
      counts.withoutGroup > 0 && waiting === 0
        ? { cause: 'group', message: 'events had no value to group by', span }
        : null;
    const unmet: Obstacle = { cause: 'condition', message: 'no window met all conditions at once', span };
    return leafObstacle(rule, 0, withoutPartition) ?? failedJoin ?? stillWaiting ?? ungrouped ?? unmet;
  }
  if (plan.kind === 'run') {
    const unbroken = 'its events never came in an unbroken stretch of that shape, in time and with all conditions true';
    return (
      onEveryWay(plan.steps, (leaf) => refusedStep(rule, plan, leaf, withoutPartition)) ??
      failedJoin ??
      stillWaiting ?? { cause: 'pattern', message: unbroken, span }
    );
  }
  const message = 'its events never came in that order, within the window, with equal keys and all conditions true';
  return (
    missingEvents(rule, plan, withoutPartition) ??
    failedJoin ??
    gapObstacle(rule, plan) ??
    stillWaiting ?? { cause: 'pattern', message, span }
  );
}
