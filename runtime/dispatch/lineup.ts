// What a dispatcher is given to run: a compiled program, and how each of its rules begins.
import type { Evidence } from '../../compiler/analysis/evidence.js';
import type { Needs } from '../../compiler/analysis/needs.js';
import { orderRules } from '../../compiler/analysis/order.js';
import type { EventAccess } from '../../compiler/emit/arrival.js';
import type { CodeCache } from '../../compiler/emit/code.js';
import { pathName } from '../../compiler/emit/layout.js';
import type { ProgramPlan, RulePlan } from '../../compiler/plan.js';
import { CompileError, locate } from '../../grammar/diagnostic.js';
import type { Span } from '../../grammar/syntax.js';
import type { Limits } from '../../values/limits.js';
import type { KnowledgeSource } from '../knowledge/source.js';
import type { HostFunction } from '../rules/options.js';
import type { RunningRule } from '../rules/rule.js';
import type { RuleContext, Runner } from '../state/runner.js';

/** A compiled program, as an engine needs it. */
export interface Blueprint {
  readonly source: string;
  readonly plan: ProgramPlan;
  readonly needs: Needs;
  readonly limits: Limits;
  readonly functions: Readonly<Record<string, HostFunction>>;
  /** Equal for programs with the same strategy, limits and other settings. */
  readonly settings: string;
  /** The rules of another source, compiled with the same options but for the parameters. */
  rulesIn(source: string, params: ProgramPlan['params']): readonly RulePlan[];
  /** What its rules keep beyond what they read, and the same rules keeping this too. */
  readonly evidence: Evidence;
  keeping(evidence: Partial<Evidence>): Blueprint;
  /** For all its engines, so that a later one finds the code optimised. */
  readonly sharedCode: CodeCache;
  strategyOf(rule: RulePlan): string;
  isIndexed(rule: RulePlan): boolean;
  shares(rule: RulePlan): boolean;
  runnerFor(rule: RuleContext): Runner;
}

export interface Lineup {
  readonly blueprint: Blueprint;
  readonly paused: ReadonlySet<string>;
  /** Running rules that go on as they are, by their plans in this program. Their own plans may be an earlier one's. */
  readonly kept: ReadonlyMap<RulePlan, RunningRule>;
  /** Where in the stream a rule that is made now has begun. */
  sinceOf(plan: RulePlan): number;
  /** Rules that begin only at this time. */
  readonly delay: { readonly rules: ReadonlySet<RulePlan>; readonly until: number } | null;
}

export function inRuleOrder({ source, plan }: Blueprint, knowledge: KnowledgeSource | null): readonly RulePlan[] {
  if (!knowledge) return plan.rules;
  const { order, circle } = orderRules(plan.rules, (term, properties) => knowledge.classesOf([term], properties));
  if (!circle) return order;
  const names = [...circle, circle[0]].map((rule) => rule.name).join(' -> ');
  const message = `With the classes in the knowledge, these rules could feed each other in a circle: ${names}`;
  const hint =
    "A made event also belongs to its type's superclasses, and to the rdfs:domain of each of its properties.";
  throw new CompileError(
    source,
    locate(source, [{ severity: 'error', code: 'rule-circle', message, hint, span: circle[0].span }]),
  );
}

/** Events are read by the path ids of the present program. This lets rules from an earlier one ask by their own. */
export function renumbering({ paths }: ProgramPlan): (access: EventAccess) => EventAccess {
  const ids = new Map(paths.map((path) => [pathName(path), path.id]));
  return (access) => ({
    isRow: access.isRow,
    isFixed: access.isFixed,
    is: (types) => access.is(types),
    reader: (path, timing) => access.reader({ ...path, id: ids.get(pathName(path)) ?? path.id }, timing),
  });
}

/** Where a part of a rule stands in a later text of the same rule. */
export function movedSpan(span: Span, from: RulePlan, to: RulePlan): Span {
  if (from === to) return span;
  return spansOf(to)[spansOf(from).findIndex(({ start, end }) => start === span.start && end === span.end)] ?? to.span;
}

function spansOf(plan: RulePlan): Span[] {
  const spans: Span[] = [];
  JSON.stringify(plan, (field, value) => (field === 'span' ? void spans.push(value) : value));
  return spans;
}
