// Which rules can be spread over shards, and by what key. It spreads a rule only where no input can tell the difference.
import type { Expr, ProgramPlan, RulePlan } from '../plan.js';
import { type ChainKey, Chains, type Feed, type Reasoning } from './sharding-chains.js';
import { type SplitKey, splitKeysOf, termText } from './sharding-keys.js';
import { signatureOf } from './walk.js';

export interface RuleSharding {
  readonly rule: RulePlan;
  /** The parts of the key, as text. Empty if the rule runs whole on one shard. */
  readonly key: readonly string[];
  /** Which of the two applies and why, such as `spread by car: PARTITION BY keeps those apart`. */
  readonly reason: string;
  /** For each listener, in the order of `typeSetsOf`: the key's parts, read from its event. Empty if it runs whole. */
  readonly terms: readonly (readonly Expr[])[];
}

export interface Sharding {
  /** In rule order. */
  readonly rules: readonly RuleSharding[];
  /** Rules that can share their shards: a chain, all with one same key, or all that run whole. Each is in rule order. */
  readonly groups: readonly (readonly RuleSharding[])[];
}

const GROUNDS: Record<SplitKey['origin'], string> = {
  partition: 'PARTITION BY keeps those apart',
  equality: 'its equalities give all events of a match that key',
  group: 'each group is evaluated by itself',
  event: 'all that it keeps, waits for or makes goes by that key',
  id: 'it keeps nothing between events',
};

/** With knowledge, made events reach the rules that name their superclasses too. */
export function shardingOf(plan: ProgramPlan, knowledge?: Reasoning): Sharding {
  const chains = new Chains(plan, knowledge);
  const placed = new Map<RulePlan, { sharding: RuleSharding; group: string }>();
  for (const rule of plan.rules) {
    if (placed.has(rule)) continue;
    const chain = chainSharding(chains.around(rule), chains);
    const keys = new Set(chain.flatMap(({ terms }) => terms.map(keySignature)));
    const group = keys.size > 1 ? `chain ${rule.name}` : [...keys].join();
    for (const sharding of chain) placed.set(sharding.rule, { sharding, group });
  }
  const rules = plan.rules.flatMap((rule) => placed.get(rule) ?? []);
  const groups = new Map<string, RuleSharding[]>();
  for (const { sharding, group } of rules) if (!groups.get(group)?.push(sharding)) groups.set(group, [sharding]);
  return { rules: rules.map(({ sharding }) => sharding), groups: [...groups.values()] };
}

/** Equal for keys that are read alike. */
export function keySignature(parts: readonly Expr[]): string {
  return parts.map(signatureOf).join();
}

function chainSharding(chain: readonly RulePlan[], chains: Chains): RuleSharding[] {
  const splits = new Map(chain.map((rule) => [rule, splitKeysOf(rule)]));
  const keysOf = (rule: RulePlan): SplitKey[] => splits.get(rule)?.keys ?? [];
  const unsplit = chain.find((rule) => keysOf(rule).length === 0);
  if (unsplit) {
    const chained = `made events tie it to ${unsplit.name}, which cannot be spread`;
    return chain.map((rule) => whole(rule, keysOf(rule).length > 0 ? chained : `${splits.get(rule)?.obstacle}`));
  }
  const outcomes = keysOf(chain[0]).map((seed) => chains.follow(chain, seed, keysOf));
  const keys = outcomes.filter((outcome): outcome is ChainKey => outcome instanceof Map);
  if (keys.length === 0) return chain.map((rule) => whole(rule, lossOf(outcomes[0] as Feed)));
  // Ids spread most evenly, and every other part of a key spreads it further.
  const byId = keys.find((key) => key.get(chain[0])?.origin === 'id');
  return chain.map((rule) =>
    spread(
      rule,
      (byId ? [byId] : keys).map((key) => key.get(rule) as SplitKey),
    ),
  );
}

function lossOf({ feeder, action, reader }: Feed): string {
  return `the ${action.target.text} that ${feeder.name} makes is not sure to pass its key on as the key of ${reader.name}`;
}

function whole(rule: RulePlan, why: string): RuleSharding {
  return { rule, key: [], reason: `runs whole on one shard: ${why}`, terms: [] };
}

function spread(rule: RulePlan, parts: readonly SplitKey[]): RuleSharding {
  const key = [...new Set(parts.map(({ terms }) => [...new Set(terms.map(termText))].join(' = ')))];
  const grounds = [...new Set(parts.map(({ origin }) => GROUNDS[origin]))].join(', and ');
  const terms = parts[0].terms.map((_, listener) => parts.map((part) => part.terms[listener]));
  return { rule, key, reason: `spread by ${key.join(', ')}: ${grounds}`, terms };
}
