// Rules that feed each other stay together, since a made event never leaves the shard on which it was made.
import { matchesTerm, type Step, termOf } from '../../values/name.js';
import type { Action, ProgramPlan, RulePlan } from '../plan.js';
import { hasType, Needs } from './needs.js';
import type { ClassesOf } from './order.js';
import { isAlwaysBound, readsKey, type SplitKey } from './sharding-keys.js';
import { eventRefsOf, typeSetsOf } from './walk.js';

/** What sharding asks of the knowledge. */
export interface Reasoning {
  classesOf(types: readonly string[], properties: readonly string[]): readonly string[];
  /** `keysFor` gives the other properties that a step reads, such as its subproperties. */
  readonly schema: { keysFor(step: Step): readonly string[] };
}

/** The events of one `new`, on their way to one listener of another rule. */
export interface Feed {
  readonly feeder: RulePlan;
  readonly action: Action;
  readonly reader: RulePlan;
  readonly listener: number;
}

/** One key for each rule of a chain, such that all are the same value. */
export type ChainKey = ReadonlyMap<RulePlan, SplitKey>;

/** A made event without one of these properties reads its own instead. */
const DESCRIBING = ['id', 'type', 'time'];

export class Chains {
  private readonly feeds: ReadonlyMap<RulePlan, Feed[]>;

  constructor(
    plan: ProgramPlan,
    private readonly knowledge: Reasoning | undefined,
  ) {
    const classesOf: ClassesOf = (term, properties) => [term, ...(knowledge?.classesOf([term], properties) ?? [])];
    const needs = new Needs(plan);
    this.feeds = new Map(plan.rules.map((rule) => [rule, []]));
    for (const feed of plan.rules.flatMap((rule) => feedsFrom(rule, needs, classesOf))) {
      for (const rule of [feed.feeder, feed.reader]) this.feeds.get(rule)?.push(feed);
    }
  }

  /** The rule, and all that feed it or are fed by it, however indirectly. Each has a neighbour before it. */
  around(rule: RulePlan): RulePlan[] {
    const chain = new Set([rule]);
    for (const member of chain) for (const { feeder, reader } of this.feedsOf(member)) chain.add(feeder).add(reader);
    return [...chain];
  }

  /** Follows a key of the chain's first rule through the others. Gives the feed that loses it, if one does. */
  follow(chain: readonly RulePlan[], seed: SplitKey, keysOf: (rule: RulePlan) => readonly SplitKey[]): ChainKey | Feed {
    const chosen = new Map([[chain[0], seed]]);
    for (const rule of chain.slice(1)) {
      const losses = keysOf(rule).map((key) => {
        const keyOf = (other: RulePlan): SplitKey | undefined => (other === rule ? key : chosen.get(other));
        return this.feedsOf(rule).find((feed) => !this.carries(feed, keyOf(feed.feeder), keyOf(feed.reader)));
      });
      // A key that made events can pass on serves later rules better than the id, which comes last.
      const fitting = keysOf(rule)[losses.indexOf(undefined)];
      if (!fitting) return losses[0] as Feed;
      chosen.set(rule, fitting);
    }
    return chosen;
  }

  private feedsOf(rule: RulePlan): readonly Feed[] {
    return this.feeds.get(rule) ?? [];
  }

  /** A rule that has no key yet cannot object. */
  private carries({ feeder, action, reader, listener }: Feed, from?: SplitKey, to?: SplitKey): boolean {
    if (!from || !to || to.origin === 'id') return true;
    const term = to.terms[listener];
    if (from.origin === 'id' || term.op !== 'read' || term.path.steps.length > 1) return false;
    const [step] = term.path.steps;
    const implied = this.knowledge?.schema.keysFor(step) ?? [];
    const isRead = (property: string): boolean => matchesTerm(step.name, property) || implied.includes(property);
    const values = action.values.filter(({ property }) => isRead(termOf(property)));
    if (step.inverse || values.length !== 1 || !readsKey(feeder, from, values[0].expr)) return false;
    // Without its key, an event of `UNTIL` re-arms the keys of every shard.
    const isUntil = listener === reader.leaves.length + reader.latest.length;
    const mayBeNull =
      from.origin === 'event' || !eventRefsOf(values[0].expr).every((ref) => isAlwaysBound(feeder, ref));
    return !(mayBeNull && (isUntil || DESCRIBING.includes(step.name.text)));
  }
}

function feedsFrom(feeder: RulePlan, needs: Needs, classesOf: ClassesOf): Feed[] {
  return feeder.actions.flatMap((action) => {
    if (action.kind !== 'new') return [];
    const properties = action.values.map(({ property }) => termOf(property));
    const classes = classesOf(termOf(action.target), properties);
    return needs
      .rulesFor(classes, true)
      .flatMap((reader) =>
        typeSetsOf(reader).flatMap((types, listener) =>
          hasType(types, classes, true) ? [{ feeder, action, reader, listener }] : [],
        ),
      );
  });
}
