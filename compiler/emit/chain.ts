// A search whose slots have one order, as nested loops over the tree's stores.

import { SHORT_SCAN } from '../analysis/block-filters.js';
import type { SelectionPolicy } from '../analysis/triggers.js';
import { consumes } from '../analysis/triggers.js';
import { contains } from '../analysis/walk.js';
import { countsEvents, type PatternPlan } from '../plan.js';
import type { Chain, ChainStep, NegationBound } from '../strategies/tree/model.js';
import { type Code, js, listed, NOTHING, type Unit } from './code.js';
import type { ExpressionEmitter } from './expression.js';
import type { RuleEmitter } from './rule-emitter.js';

/** The runtime objects that the loops call. */
export interface ChainTarget {
  /** By store, an `EventBuffer`. */
  readonly buffers: readonly object[];
  readonly scope: { readonly slots: object };
  /** Has `earliest(position)`. */
  readonly fit: object;
  /** Has `spend(candidates)`. */
  readonly budget: object;
  /** By gap, its `firstHit(scope, slot, seq)` and `lastHit(scope, slot, seq)`. */
  readonly gaps: readonly (object | null)[];
  /** By step, its `Seeker`, or null. */
  readonly seekers: readonly ({ readonly judgesGaps: boolean } | null)[];
  /** Has `offer(scope)`. Null for a semi-join filter, which only asks whether there is a match. */
  readonly selection: object | null;
  /** Whether an event that comes before all of the previous slot's is of no use to any later search. */
  readonly trims: boolean;
}

class ChainEmitter {
  private readonly unit: Unit;
  private readonly emitter: ExpressionEmitter;
  private readonly position: Code;
  private readonly hasWindowEdge: boolean;
  private readonly hasTimeEdge: boolean;

  constructor(
    private readonly rule: RuleEmitter,
    private readonly plan: PatternPlan,
    private readonly chain: Chain,
    private readonly policy: SelectionPolicy,
    private readonly target: ChainTarget,
  ) {
    this.unit = rule.newUnit();
    this.emitter = rule.overEntries(this.unit, 'arrival', (ref) => js`e${ref.of === 'slot' ? ref.slot : chain.anchor}`);
    this.position = countsEvents(plan.window) ? js`ordinal` : js`time`;
    // What follows a first event fits with it for as long as its deadline has not passed.
    this.hasWindowEdge = plan.window !== null && chain.edge === 'last';
    this.hasTimeEdge = this.hasWindowEdge && plan.window?.unit === 'time';
  }

  emit<Fn>(): Fn {
    const { unit, chain, target } = this;
    const anchor = js`e${chain.anchor}`;
    const earliest = js`const earliest = ${unit.constant(target.fit)}.earliest(${anchor}.${this.position});`;
    const body = js`
      ${chain.steps.slice(0, 1).map((step) => this.fetch(step, js`return false;`))}
      const scope = ${unit.constant(target.scope)}, slots = ${unit.constant(target.scope.slots)};
      ${this.hasWindowEdge ? earliest : NOTHING}
      ${this.hasTimeEdge && chain.steps.length > 0 ? js`if (keyBuffer${chain.steps[0].slot}.lastTime < earliest) return false;` : NOTHING}
      ${this.shortCut()}
      slots[${chain.anchor}] = ${anchor};
      let offers = 0, taken = 0;
      ${this.loop(0)}
      return taken > 0;`;
    return unit.build(js`${anchor}, pin`, body);
  }

  /** Where a semi-join filter takes any one event in the window, a key buffer's last will do, and none need be read. */
  private shortCut(): Code {
    const { chain, target, plan } = this;
    const [step] = chain.steps;
    if (target.selection || chain.steps.length !== 1 || !this.hasTimeEdge) return NOTHING;
    // Otherwise the last may have been dropped before its time.
    if (consumes(plan) || plan.gaps.length > 0) return NOTHING;
    if (step.checks.length > 0) return NOTHING;
    return js`if (keyBuffer${step.slot}.lastSeq < e${chain.anchor}.seq)
      return ${this.unit.constant(target.budget)}.spend(1), true;`;
  }

  private isFoundFromAnchor(step: ChainStep): boolean {
    return step.probe.every((term) => term.slot === this.chain.anchor);
  }

  private fetch(step: ChainStep, otherwise: Code): Code {
    const terms = step.probe.map((term) => term.expr);
    const key = this.rule.key(this.emitter, js`e${this.chain.anchor}`, terms);
    return js`const keyBuffer${step.slot} = ${this.unit.constant(this.target.buffers[step.store])}.get(${key});
      if (keyBuffer${step.slot} === undefined) ${otherwise}`;
  }

  /** The other key buffers are looked up only once the first has something to offer. */
  private fetchLater(first: number): Code {
    const later = this.chain.steps.slice(1).filter((step) => this.isFoundFromAnchor(step));
    return js`if (start${first} >= end${first}) return false;
      ${later.map((step) => this.fetch(step, js`return false;`))}`;
  }

  private offer(): Code {
    const { selection } = this.target;
    if (!selection) return js`return true;`;
    return js`offers++;
      if (${this.unit.constant(selection)}.offer(scope)) { taken++; ${this.afterCandidate()} }`;
  }

  /** Leaves the loops that can find nothing that the policy prefers to this candidate. */
  private afterCandidate(): Code {
    const { policy } = this;
    const { order, edge, steps } = this.chain;
    if (policy === 'all' || steps.length === 0) return NOTHING;
    const isPerFirst = policy === 'oldestPerFirst' && edge === 'last';
    if (order === 'time') return isPerFirst ? js`continue loop${steps[0].slot};` : js`return true;`;
    const mayBeFirst = steps[steps.length - 1].after.length === 0;
    return policy === 'onePerEvent' || (isPerFirst && mayBeFirst) ? NOTHING : js`break;`;
  }

  private loop(level: number): Code {
    const { chain, unit, emitter } = this;
    const step = chain.steps[level];
    if (!step) return this.offer();
    const n = step.slot;
    const bind = js`slots[${n}] = e${n};`;
    const readsScope = step.checks.some(({ expr }) => contains(expr, (node) => node.op === 'aggregate'));
    const header = chain.backwards
      ? js`let i${n} = end${n} - 1; i${n} >= start${n}; i${n}--`
      : js`let i${n} = start${n}; i${n} < end${n}; i${n}++`;
    const stopsEarly = step.isFree && (step.isUnseen || level < chain.steps.length - 1);
    const progress = step.isUnseen ? js`taken` : js`offers`;
    return js`step${n}: {
      ${this.isFoundFromAnchor(step) ? NOTHING : this.fetch(step, js`break step${n};`)}
      ${this.range(step, level)}
      ${level === 0 ? this.fetchLater(n) : NOTHING}
      loop${n}: for (${header}) {
        ${this.seek(step, level)}
        const e${n} = keyBuffer${n}.items[i${n}];
        ${chain.backwards && this.hasWindowEdge ? js`if (e${n}.${this.position} < earliest) break;` : NOTHING}
        ${unit.constant(this.target.budget)}.spend(1);
        ${consumes(this.plan) ? js`if (keyBuffer${n}.skips(e${n})) continue;` : NOTHING}
        ${step.beside.map((other) => js`if (e${n}.seq === e${other}.seq) continue;`)}
        ${readsScope ? bind : NOTHING}
        if (!${emitter.passes(step.checks)}) continue;
        ${readsScope ? NOTHING : bind}
        const before${n} = ${progress};
        ${this.loop(level + 1)}
        ${stopsEarly ? js`if (${progress} === before${n}) break;` : NOTHING}
      }
    }`;
  }

  /** A match that a gap would have refused counts as an offer, since that gap may read the outer loops' events. */
  private seek({ slot: n }: ChainStep, level: number): Code {
    const seeker = this.target.seekers[level];
    if (!seeker) return NOTHING;
    const [left, limit] = this.chain.backwards
      ? [js`i${n} - start${n}`, js`start${n} - 1`]
      : [js`end${n} - i${n}`, js`end${n}`];
    return js`if (${left} > ${SHORT_SCAN}) {
      const next = ${this.unit.constant(seeker)}.next(keyBuffer${n}, i${n}, ${limit}, scope);
      ${seeker.judgesGaps ? js`if (next !== i${n}) offers++;` : NOTHING}
      if ((i${n} = next) === ${limit}) break;
    }`;
  }

  private isCounted(): Code {
    return countsEvents(this.plan.window) ? js`true` : js`false`;
  }

  /** Declares `start` and `end`: the key buffer's events between the neighbours that are bound already. */
  private range(step: ChainStep, level: number): Code {
    const { chain, unit, target } = this;
    const n = step.slot;
    const keyBuffer = js`keyBuffer${n}`;
    const previous = level > 0 ? chain.steps[level - 1].slot : null;
    const { after, before } = step;
    const seqs = (slots: readonly number[], outermost: Code): Code =>
      slots.length === 1
        ? js`e${slots[0]}.seq`
        : js`Math.${outermost}(${listed(slots.map((slot) => js`e${slot}.seq`))})`;
    const hit = (method: Code, { gap, neighbour }: NegationBound): Code =>
      js`${unit.constant(target.gaps[gap])}.${method}(scope, ${chain.anchor}, e${neighbour}.seq)`;
    return js`
      ${!chain.backwards && this.hasWindowEdge && after.length === 0 ? js`${keyBuffer}.dropBefore(earliest, ${this.isCounted()});` : NOTHING}
      ${target.trims && previous !== null ? js`${keyBuffer}.dropThrough(keyBuffer${previous}.items[keyBuffer${previous}.head].seq);` : NOTHING}
      ${consumes(this.plan) ? js`${keyBuffer}.dropLeadingConsumed();` : NOTHING}
      let start${n} = ${after.length === 0 ? js`${keyBuffer}.head` : js`${keyBuffer}.after(${seqs(after, js`max`)})`};
      let end${n} = ${before.length === 0 ? js`${keyBuffer}.items.length` : js`${keyBuffer}.before(${seqs(before, js`min`)})`};
      ${step.boundsAfter.map((negationBound) => js`start${n} = Math.max(start${n}, ${keyBuffer}.before(${hit(js`lastHit`, negationBound)}));`)}
      ${step.boundsBefore.map((negationBound) => js`end${n} = Math.min(end${n}, ${keyBuffer}.after(${hit(js`firstHit`, negationBound)}));`)}
      ${
        this.policy === 'onePerEvent'
          ? js`if (pin !== undefined && pin.slot === ${n}) {
              start${n} = Math.max(start${n}, ${keyBuffer}.before(pin.seq));
              end${n} = Math.min(end${n}, ${keyBuffer}.after(pin.seq));
            }`
          : NOTHING
      }`;
  }
}

/** `(anchor, pin) => boolean`: offers the anchor's candidates, and tells whether one was taken. */
export function emitChain<Fn>(
  rule: RuleEmitter,
  plan: PatternPlan,
  chain: Chain,
  policy: SelectionPolicy,
  target: ChainTarget,
): Fn {
  return new ChainEmitter(rule, plan, chain, policy, target).emit();
}
