import { type Evidence, withEvidence } from '../compiler/analysis/evidence.js';
import { Needs } from '../compiler/analysis/needs.js';
import { CodeCache } from '../compiler/emit/code.js';
import type { ProgramPlan, RulePlan, Strategy } from '../compiler/plan.js';
import { autoChoices, type Choice } from '../compiler/strategies/choice.js';
import type { Diagnostic } from '../grammar/diagnostic.js';
import { createRunner } from '../runtime/detectors/runners.js';
import type { Blueprint } from '../runtime/dispatch/lineup.js';
import type { Detection } from '../runtime/rules/detection.js';
import type { HostFunction } from '../runtime/rules/options.js';
import type { Limits } from '../values/limits.js';
import { Engine } from './engine.js';
import { type DetectOptions, type DetectSource, detect } from './feeds/detect.js';
import type { StartOptions } from './options.js';

/** Which kinds of work rules share. Turning one off changes no result; it is there to measure the gain. */
export interface Sharing {
  /** The index over the rules' filters. */
  readonly filters: boolean;
  /** The tree's leaves and inner nodes. */
  readonly leaves: boolean;
  /** The panes of stepped aggregates. */
  readonly panes: boolean;
}

/** The options of `compile`, with their defaults filled in. */
export interface Settings extends Evidence {
  readonly strategy: Strategy;
  readonly limits: Limits;
  readonly functions: Readonly<Record<string, HostFunction>>;
  readonly sharing: Sharing;
  readonly pruning: boolean;
}

// No member is private, since a `TypedProgram` would then not pass for a `Program`.
/** Compiled rules. It has no state: each `start` gives an engine of its own. */
export class Program {
  readonly plan: ProgramPlan;
  /** What the rules read of their input. */
  readonly needs: Needs;
  /** @internal */
  readonly blueprint: Blueprint;
  /** @internal */
  readonly autoChoice: (rule: RulePlan) => Choice;
  /** @internal */
  readonly variants = new Map<string, Program>();
  /** @internal */
  readonly choices = new Map<RulePlan, Choice['strategy']>();

  /** @internal */
  constructor(
    readonly source: string,
    given: ProgramPlan,
    readonly warnings: readonly Diagnostic[],
    readonly settings: Settings,
    /** @internal */
    readonly rulesIn: Blueprint['rulesIn'],
  ) {
    const plan = withEvidence(given, settings);
    this.plan = plan;
    const { limits, functions, sharing } = settings;
    this.autoChoice = autoChoices(plan.rules);
    this.needs = new Needs(plan);
    this.blueprint = {
      source,
      plan,
      needs: this.needs,
      limits,
      functions,
      settings: JSON.stringify({ ...settings, functions: undefined }),
      rulesIn,
      evidence: settings,
      keeping: (evidence) => this.keeping(evidence).blueprint,
      sharedCode: new CodeCache(true),
      strategyOf: (rule) => this.strategyOf(rule),
      isIndexed: (rule) => sharing.filters && this.strategyOf(rule) !== 'reference',
      shares: (rule) => (rule.kind === 'aggregate' ? sharing.panes : sharing.leaves),
      runnerFor: (rule) => createRunner(rule, this.strategyOf(rule.plan), settings),
    };
  }

  strategyOf(rule: RulePlan): Choice['strategy'] {
    const { strategy } = this.settings;
    if (strategy !== 'auto') return strategy;
    const choice = this.choices.get(rule) ?? this.autoChoice(rule).strategy;
    this.choices.set(rule, choice);
    return choice;
  }

  start(options: StartOptions = {}): Engine {
    return new Engine(this.keeping({ withEvents: options.withEvents }).blueprint, options);
  }

  /** @internal The same rules, which keep this evidence beside what they keep already. */
  keeping(evidence: Partial<Evidence>): Program {
    const { source, plan, warnings, settings, variants } = this;
    const withEvents = settings.withEvents || Boolean(evidence.withEvents);
    const withLiterals = settings.withLiterals || Boolean(evidence.withLiterals);
    if (withEvents === settings.withEvents && withLiterals === settings.withLiterals) return this;
    const name = `${withEvents} ${withLiterals}`;
    const variant =
      variants.get(name) ??
      new Program(source, plan, warnings, { ...settings, withEvents, withLiterals }, this.rulesIn);
    variants.set(name, variant);
    return variant;
  }

  /** Runs an engine of its own over plain events or RDF/JS quads, as fast as its detections are taken. */
  detect(source: DetectSource, options: DetectOptions = {}): AsyncGenerator<Detection> {
    return detect(this, source, options);
  }
}
