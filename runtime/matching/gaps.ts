// What `NOT`s and collectors see between a match's slots.

import { SHORT_SCAN } from '../../compiler/analysis/block-filters.js';
import { type CommonKey, gapLinks } from '../../compiler/analysis/keys.js';
import { triggersOf } from '../../compiler/analysis/triggers.js';
import { isInLine, slotsOf } from '../../compiler/analysis/walk.js';
import type { Gap, Negation, PatternPlan } from '../../compiler/plan.js';
import type { Key } from '../../values/key.js';
import { unreachable } from '../../values/unreachable.js';
import type { Bound, Entry } from '../state/entry.js';
import type { RuleContext, Scope, Step } from '../state/runner.js';
import { EventBuffer, type IsExpired, isUnconsumed } from './buffer.js';
import type { Fit } from './fit.js';
import type { KeyBuffer, Range } from './key-buffer.js';
import { OrderedSearch } from './ordered-search.js';
import { CollectorTest } from './seeking/collector-test.js';
import type { Seeker, Seekers } from './seeking/seeker.js';

/** A match's ends, and the slot of the last. */
export interface Extent {
  readonly first: Entry;
  readonly last: Entry;
  readonly lastSlot: number;
}

/** Reads a key from a match, given any one of its bound slots. */
export type MatchKey = (scope: Scope, slot: number) => Key | null;

export function isInUse(gap: Gap, slots: Bound): boolean {
  return gap.scope === null || gap.scope.some((slot) => slots[slot] !== null);
}

interface WatchContext {
  readonly rule: RuleContext<PatternPlan>;
  readonly key: CommonKey;
  readonly fit: Fit;
  readonly seekers: Seekers;
}

/** The events of one of a gap's leaves. */
interface Source {
  readonly leaf: number;
  readonly buffer: EventBuffer;
  /** The key to look under. */
  readonly probe: MatchKey;
}

export class GapWatch {
  readonly gap: Gap;
  readonly sources: readonly Source[];
  /** Only a key's last event can matter: nothing narrows this `NOT`, and it ends at the trigger. */
  readonly keepsLastOnly: boolean;
  /** No check reads anything but its own slot, or the key that all slots share. */
  readonly isUnconditional: boolean;
  /** Each of its events that lies between the slots counts for it. */
  readonly countsAll: boolean;
  /** No slot's event can lie in it. */
  readonly isInLine: boolean;
  private readonly rule: RuleContext<PatternPlan>;
  private readonly fit: Fit;
  private readonly seeker: Seeker | null;
  private readonly collectorTest: CollectorTest | null;
  private readonly test: ((scope: Scope) => boolean) | null;
  private readonly matchSlots: readonly number[];
  private readonly inner: { readonly search: OrderedSearch; readonly scope: Scope } | null;
  private extent: Extent | null = null;

  constructor(
    { rule, key, fit, seekers }: WatchContext,
    readonly index: number,
    commonKeyOf: MatchKey,
  ) {
    this.rule = rule;
    this.fit = fit;
    const { plan, code } = rule;
    const gap = plan.gaps[index];
    this.gap = gap;
    this.matchSlots = slotsOf(plan.pattern);
    const hashed = new Set(key.implied);
    this.sources = [...new Set(gap.slots.map((slot) => plan.slots[slot].leaf))].map((leaf) => {
      const common = key.size > 0 ? key.byLeaf[leaf] : null;
      if (common) return { leaf, buffer: new EventBuffer(code.keyOf(common)), probe: commonKeyOf };
      const links = gapLinks(plan, gap, plan.leaves[leaf].slots[0]);
      for (const link of links) hashed.add(link.check);
      const buffer = new EventBuffer(code.keyOf(links.map((link) => link.own.expr)));
      return { leaf, buffer, probe: code.emitter.probeOf(links.map((link) => link.outer.expr)) };
    });
    const checks = gap.checks.filter((check) => !hashed.has(check));
    const isSingle = gap.slots.length === 1;
    this.test = isSingle && checks.length > 0 ? code.test(checks) : null;
    this.isUnconditional = isSingle && gap.checks.every((check) => key.implied.has(check));
    const { onArrival } = triggersOf(plan);
    const endsAtTrigger = gap.before.length === 0 || (gap.before.length === 1 && onArrival.includes(gap.before[0]));
    const isPlain = gap.kind === 'not' && isSingle && checks.length === 0;
    this.isInLine = isInLine(plan.pattern, index);
    this.countsAll = this.isInLine && checks.length === 0;
    this.keepsLastOnly = isPlain && endsAtTrigger && this.isInLine;
    this.seeker = isSingle ? seekers.forSlot(gap.slots[0], this.sources[0].buffer, checks) : null;
    this.collectorTest = gap.kind === 'collect' ? new CollectorTest(rule, seekers, this, null) : null;
    this.inner = gap.kind === 'not' && !isSingle ? this.innerSearch(gap, checks, seekers) : null;
  }

  /** What takes an event of this leaf: nothing, unless the leaf is the gap's. */
  stepsFor(leaf: number): Step[] {
    return this.sources
      .filter((source) => source.leaf === leaf)
      .map(({ buffer }) => (this.keepsLastOnly ? (entry) => buffer.replace(entry) : (entry) => buffer.add(entry)));
  }

  /** Whether the match passes. A collector leaves its events in the scope. */
  holds(scope: Scope, extent: Extent): boolean {
    return this.keepsLastOnly ? !this.isLastWithin(scope, extent) : this.holdsOverRange(scope, extent);
  }

  private holdsOverRange(scope: Scope, extent: Extent): boolean {
    const { gap } = this;
    if (this.inner) return !this.hasInnerMatch(scope, extent);
    const range = this.rangeOf(this.sources[0], scope, extent);
    if (gap.kind === 'not') return !range || !this.hasHits(1, range, scope, extent);
    if (gap.kind !== 'collect') unreachable(gap);
    const members: Entry[] = [];
    if (range) {
      const { keyBuffer, start, end } = range;
      if (end - start > SHORT_SCAN && !this.collectorTest?.mayHold(scope, range, range)) return false;
      for (
        let i = this.find(scope, keyBuffer, start, end, extent);
        i < end;
        i = this.find(scope, keyBuffer, i + 1, end, extent)
      ) {
        this.rule.spend(1);
        if (!keyBuffer.skips(keyBuffer.items[i])) members.push(keyBuffer.items[i]);
      }
    }
    scope.collected[this.index] = members;
    return members.length >= gap.atLeast;
  }

  /** For a one-slot `NOT`: whether at least so many events in the range forbid the match. */
  hasHits(least: number, { keyBuffer, start, end }: Range, scope: Scope, extent: Extent | null): boolean {
    let hit = end;
    for (let left = least; left > 0 && hit >= start; left--)
      hit = this.find(scope, keyBuffer, hit - 1, start - 1, extent);
    return hit >= start;
  }

  /** For a one-slot `NOT` between neighbours: where the first forbidding event after `seq` is, or infinity. */
  firstHit(scope: Scope, boundSlot: number, seq: number): number {
    const keyBuffer = this.keyBufferOf(this.sources[0], scope, boundSlot);
    const hit = keyBuffer?.items[this.find(scope, keyBuffer, keyBuffer.after(seq), keyBuffer.items.length, null)];
    return hit ? hit.seq : Number.POSITIVE_INFINITY;
  }

  /** Likewise the last one before `seq`, or -1. */
  lastHit(scope: Scope, boundSlot: number, seq: number): number {
    const keyBuffer = this.keyBufferOf(this.sources[0], scope, boundSlot);
    const hit = keyBuffer ? this.find(scope, keyBuffer, keyBuffer.before(seq) - 1, keyBuffer.head - 1, null) : -1;
    if (!keyBuffer || hit < keyBuffer.head) return -1;
    this.rule.counts.vetoes[this.index]++;
    return keyBuffer.items[hit].seq;
  }

  /** Whether it holds an event that is later than this slot's. */
  hasEventAfter(scope: Scope, slot: number): boolean {
    const keyBuffer = this.keyBufferOf(this.sources[0], scope, slot);
    return keyBuffer !== undefined && keyBuffer.lastSeq > (scope.slots[slot] as Entry).seq && keyBuffer.size > 0;
  }

  sweep(isExpired: IsExpired): void {
    for (const { buffer } of this.sources) buffer.sweep(isExpired, this.gap.kind === 'collect' ? isUnconsumed : null);
  }

  private sourceOf(slot: number): Source {
    return this.sources.find(({ leaf }) => leaf === this.rule.plan.slots[slot].leaf) as Source;
  }

  private keyBufferOf(source: Source, scope: Scope, boundSlot: number): KeyBuffer | undefined {
    return source.buffer.get(source.probe(scope, boundSlot));
  }

  private startOf({ slots }: Scope): number {
    const { after } = this.gap;
    let seq = -1;
    for (let i = 0; i < after.length; i++) seq = Math.max(seq, slots[after[i]]?.seq ?? -1);
    return seq;
  }

  private isLastWithin(scope: Scope, { last, lastSlot }: Extent): boolean {
    const keyBuffer = this.keyBufferOf(this.sources[0], scope, lastSlot);
    if (keyBuffer === undefined || keyBuffer.size === 0) return false;
    if (this.gap.after.length > 0) return keyBuffer.lastSeq > this.startOf(scope);
    return this.fit.fits(keyBuffer.items[keyBuffer.items.length - 1], last);
  }

  /** What arrived after the match's last slot fits with it, or its deadline would have passed. */
  rangeOf(source: Source, scope: Scope, { last, lastSlot }: Extent): Range | null {
    const keyBuffer = this.keyBufferOf(source, scope, lastSlot);
    if (!keyBuffer) return null;
    const { gap, fit } = this;
    const after = this.startOf(scope);
    let end = keyBuffer.items.length;
    for (const slot of gap.before) {
      const entry = scope.slots[slot];
      if (entry) end = Math.min(end, keyBuffer.before(entry.seq));
    }
    const start =
      after >= 0 ? keyBuffer.after(after) : keyBuffer.from(fit.earliest(fit.positionOf(last)), fit.isCounted);
    return start < end ? { keyBuffer, start, end } : null;
  }

  /** The position of the first event that counts, going from one towards another, which is left out; else that one. */
  private find(scope: Scope, keyBuffer: KeyBuffer, from: number, to: number, extent: Extent | null): number {
    const { seeker } = this;
    for (let i = from; i !== to; i += from < to ? 1 : -1) {
      if (seeker !== null && Math.abs(to - i) > SHORT_SCAN) i = seeker.next(keyBuffer, i, to, scope);
      if (i === to || this.counts(scope, keyBuffer.items[i], extent)) return i;
      this.rule.spend(1);
    }
    return to;
  }

  private counts(scope: Scope, entry: Entry, extent: Extent | null): boolean {
    if (extent && this.isInSlot(entry, scope.slots, extent)) return false;
    if (!this.test) return true;
    const [slot] = this.gap.slots;
    scope.slots[slot] = entry;
    const passes = this.test(scope);
    scope.slots[slot] = null;
    return passes;
  }

  private isInSlot({ seq }: Entry, slots: Bound, { first, last }: Extent): boolean {
    return seq >= first.seq && seq <= last.seq && this.matchSlots.some((slot) => slots[slot]?.seq === seq);
  }

  private innerSearch(gap: Negation, checks: Gap['checks'], seekers: Seekers): { search: OrderedSearch; scope: Scope } {
    const scope = this.rule.code.newScope();
    const fitsAsAWhole = (): boolean => {
      let { first, last } = this.extent as Extent;
      for (const slot of gap.slots) {
        const entry = scope.slots[slot];
        if (entry && entry.seq < first.seq) first = entry;
        if (entry && entry.seq > last.seq) last = entry;
      }
      return this.fit.fits(first, last);
    };
    const search = new OrderedSearch(this.rule, scope, {
      pattern: gap.pattern,
      checks,
      symmetric: [],
      seekerFor: (slot, own) => seekers.forSlot(slot, this.sourceOf(slot).buffer, own),
      backwards: false,
      policy: 'onePerEvent',
      isTaken: (entry) => this.isInSlot(entry, scope.slots, this.extent as Extent),
      accepts: () => gap.wait !== null || fitsAsAWhole(),
    });
    return { search, scope };
  }

  private hasInnerMatch(outer: Scope, extent: Extent): boolean {
    const { search, scope } = this.inner as NonNullable<GapWatch['inner']>;
    for (const slot of this.matchSlots) scope.slots[slot] = outer.slots[slot];
    // A search that was abandoned has left its events behind.
    for (const slot of this.gap.slots) scope.slots[slot] = null;
    this.extent = extent;
    const ranges: (Range | null)[] = [];
    for (const source of this.sources) {
      const range = this.rangeOf(source, scope, extent);
      for (const slot of this.rule.plan.leaves[source.leaf].slots) ranges[slot] = range;
    }
    return search.run(ranges);
  }
}
