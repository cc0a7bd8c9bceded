import type { CodeCache } from '../../compiler/emit/code.js';
import { Counters } from '../../compiler/emit/counters.js';
import { Layout } from '../../compiler/emit/layout.js';
import { RuleEmitter } from '../../compiler/emit/rule-emitter.js';
import type { RulePlan } from '../../compiler/plan.js';
import type { Key } from '../../values/key.js';
import { finisherFor } from '../access/access.js';
import { followerFor } from '../access/follow.js';
import { aggregateOver } from '../aggregates/fold.js';
import type { KnowledgeSource } from '../knowledge/source.js';
import type { Entry } from '../state/entry.js';
import type { RuleCode, Scope } from '../state/runner.js';
import { eventsOfLeaves, newScope } from '../state/scope.js';
import type { Host } from './host.js';

/** The usual key. Being one function for all rules, it is inlined where keys are read. */
function partitionOf(entry: Entry): Key {
  return entry.partition;
}

/** Ties the code generator to the engine that will run its code. */
export function ruleCodeFor(plan: RulePlan, host: Host, knowledge: KnowledgeSource | null, cache: CodeCache): RuleCode {
  const emitter = new RuleEmitter(plan, new Layout(plan, knowledge !== null), {
    cache,
    outcomes: new Counters(2 * plan.parts.length + plan.leaves.length),
    report: (span) => host.reportFor(plan.name, span),
    lookup: (key, span) => host.lookupFor(plan.name, key, span),
    table: (column, span) => host.tableFor(plan.name, column, span),
    hostFunction: (name) => host.functionFor(plan.name, name),
    follower: (steps, takesAll) => followerFor(steps, takesAll, knowledge),
    finisher: (path) => finisherFor(path, knowledge),
    lastOf: (leaves) => (scope: Scope) => eventsOfLeaves(plan, scope, leaves).at(-1) ?? null,
    eventsOf: (leaves) => (scope: Scope) => eventsOfLeaves(plan, scope, leaves),
    fold: (aggregate) => aggregateOver(plan.aggregates[aggregate], code),
  });
  const code: RuleCode = {
    emitter,
    newScope: () => newScope(plan),
    test: (checks) => emitter.test(checks),
    valueOf: (expr) => emitter.valueOf(expr),
    keyOf: (terms) => (terms.length === 0 ? partitionOf : emitter.keyOf(terms)),
    mismatch: ({ span }) => host.reportFor(plan.name, span),
  };
  return code;
}
