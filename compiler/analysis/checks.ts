// Puts each part of the condition where it applies, written out for the slots that it reads.
import type { Span } from '../../grammar/syntax.js';
import type { Aggregate, Check, Expr } from '../plan.js';
import type { Budget, RuleContext } from './context.js';
import { allMentions, asksAtTrigger, type Mentions, mentionsOf } from './mentions.js';
import { areExclusive, type Binding, type Shape } from './pattern.js';
import { type Help, quoteAll } from './report.js';
import { mapEvents } from './rewrite.js';
import { measure } from './scope.js';

/** A part that must be true. Its expression reads events by alias. */
export interface Condition {
  readonly part: number;
  readonly expr: Expr;
  readonly span: Span;
}

/** An alias of a part, bound to one of its leaves. */
interface Use extends Binding {
  readonly alias: string;
  readonly direct: boolean;
  readonly aggregated: boolean;
}

const REMEDY =
  'this part is repeated for each choice of events that it can read, so use smaller counts or fewer aliases';

/** For a rule of one slot: the parts that `filters` picks go to its leaf, and the rest are returned. */
export function placeOnOneSlot(
  conditions: readonly Condition[],
  { leaves: [leaf] }: Shape,
  aggregates: readonly Aggregate[],
  filters: (mentions: Mentions) => boolean,
): Check[] {
  const checks: Check[] = [];
  for (const { part, expr } of conditions) {
    const mentions = mentionsOf(expr, aggregates);
    const onSlot = mapEvents(expr, ({ latest }) => ({ of: 'slot', slot: 0, latest }));
    const isFilter = filters(mentions);
    const slots = isFilter || allMentions(mentions).size > 0 ? [0] : [];
    const late = !isFilter && asksAtTrigger(expr, aggregates);
    (isFilter ? leaf.filter : checks).push({ part, expr: onSlot, slots, collectors: [], late });
  }
  return checks;
}

/** Fills the filters of the shape's leaves and the checks of its gaps, and returns the checks of the match. */
export function placeInPattern(
  conditions: readonly Condition[],
  shape: Shape,
  aggregates: readonly Aggregate[],
  context: RuleContext,
): Check[] {
  const checks: Check[] = [];
  for (const condition of conditions) {
    const asksLate = asksAtTrigger(condition.expr, aggregates);
    for (const uses of choicesFor(condition, mentionsOf(condition.expr, aggregates), shape, context)) {
      const late = asksLate || uses.some(sumsUpCollector);
      const [only] = uses;
      const isFilter = uses.length === 1 && !late && !(only.aggregated && only.leaf.slots.length > 1);
      const target = isFilter ? only.leaf.filter : (uses.find(narrows)?.gap?.checks ?? checks);
      for (const check of writeOut(condition, uses, { isFilter, late }, context.budget)) target.push(check);
    }
  }
  return checks;
}

/** One check for each choice among the slots of counted aliases. A filter is written for the first slot alone. */
function writeOut(
  { part, expr, span }: Condition,
  uses: readonly Use[],
  { isFilter, late }: { isFilter: boolean; late: boolean },
  budget: Budget,
): Check[] {
  const collectors = uses
    .filter(sumsUpCollector)
    .map(({ leaf }) => leaf.gap as number)
    .sort(ascending);
  const ranged = uses.flatMap((use) => (use.aggregated && !collects(use) ? use.leaf.slots : []));
  const direct = uses.filter((use) => use.direct);
  const options = direct.map(({ leaf }) => (isFilter ? leaf.slots.slice(0, 1) : leaf.slots));
  const copies = options.reduce((count, slots) => count * slots.length, 1);
  budget.spend(copies * (1 + ranged.length) + (copies - 1) * measure(expr).size, span, REMEDY);
  return product(options).map((chosen) => {
    const slots = [...new Set([...chosen, ...ranged])].sort(ascending);
    return { part, expr: onSlots(expr, direct, chosen), slots, collectors, late };
  });
}

function onSlots(expr: Expr, uses: readonly Use[], slots: readonly number[]): Expr {
  const slotOf = new Map(uses.map(({ alias }, i) => [alias, slots[i]]));
  return mapEvents(expr, (event) =>
    event.of === 'alias' ? { of: 'slot', slot: slotOf.get(event.alias) as number, latest: event.latest } : event,
  );
}

/** The ways to bind the part's aliases in one match. None after an error. */
function choicesFor({ expr, span }: Condition, mentions: Mentions, shape: Shape, context: RuleContext): Use[][] {
  const { report, budget } = context;
  const aliases = [...allMentions(mentions).keys()];
  let choices: Use[][] = [[]];
  for (const alias of aliases) {
    const bindings = shape.aliases.get(alias) ?? [];
    if (bindings.length === 0) return [];
    const direct = mentions.direct.has(alias);
    const aggregated = mentions.aggregated.has(alias);
    const options = bindings.map(({ leaf, gap, route }): Use => ({ leaf, gap, route, alias, direct, aggregated }));
    const extended: Use[][] = [];
    for (const uses of choices) {
      for (const option of options)
        if (!uses.some((use) => areExclusive(use, option))) extended.push([...uses, option]);
      budget.require(extended.length, span, REMEDY);
    }
    choices = extended;
  }
  if (choices.length === 0) {
    report.error('exclusive-aliases', span, `no match binds ${quoteAll(aliases)} together, as an \`OR\` parts them`, {
      hint: 'write a part for each branch, or give the branches one alias',
    });
    return [];
  }
  if (choices.length > 1) budget.spend((choices.length - 1) * measure(expr).size, span, REMEDY);
  for (const uses of choices) {
    const conflict = conflictIn(uses);
    if (!conflict) continue;
    report.error('mixed-gaps', span, conflict.message, { hint: conflict.hint });
    return [];
  }
  return choices;
}

/** A part narrows at most one gap, and cannot depend on what any collector ends up with while it does. */
function conflictIn(uses: readonly Use[]): (Help & { message: string }) | null {
  const negated = uses.find(forbids);
  const narrowing = negated ?? uses.find(narrows);
  if (!narrowing) return null;
  const other = uses.find((use) => use.gap !== null && (use.gap !== narrowing.gap || sumsUpCollector(use)));
  if (!other) return null;
  const [first, second] = [narrowing.alias, other.alias].map((alias) => `\`${alias}\``);
  if (negated || !other.aggregated) {
    return {
      message: `${first} and ${second} belong to different \`NOT\`s or collectors, and one part cannot narrow both`,
      hint: 'write a part for each, comparing it with an event that the match binds',
    };
  }
  return {
    message: `this part chooses what ${first} collects, so it cannot also use an aggregate over ${second}`,
    hint: `put ${first} inside an aggregate too, as in \`MAX(${narrowing.alias}.v)\` or \`LAST(${narrowing.alias}.v)\``,
  };
}

function forbids({ gap }: Binding): boolean {
  return gap?.kind === 'not';
}

function collects({ gap }: Binding): boolean {
  return gap?.kind === 'collect';
}

function narrows(use: Use): boolean {
  return forbids(use) || (use.direct && collects(use));
}

function sumsUpCollector(use: Use): boolean {
  return use.aggregated && collects(use);
}

function product(options: readonly (readonly number[])[]): number[][] {
  return options.reduce<number[][]>(
    (rows, values) => rows.flatMap((row) => values.map((value) => [...row, value])),
    [[]],
  );
}

function ascending(first: number, second: number): number {
  return first - second;
}
