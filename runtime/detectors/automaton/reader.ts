// Reads runs off the graph in time order, so that the first one found is the oldest or, backwards, the newest.
import type { PatternPlan } from '../../../compiler/plan.js';
import type { Entry } from '../../engine/entry.js';
import type { RuleContext, Scope } from '../../engine/runner.js';
import type { RunGraph, RunNode } from './graph.js';
import type { Route, Step, Stop } from './route.js';

/** How many of the runs that `accepts` takes are wanted. */
export type Appetite = 'all' | 'any' | 'best' | 'bestPerFirst';

/** What a reading looks at. */
export interface Reach {
  readonly graph: RunGraph;
  readonly anchor: Entry;
  /** The first position in the window at which a run may begin. Forwards, the graph must hold none from before. */
  readonly earliest: number;
  /** The last place in the stream that a run may take an event from. */
  readonly until: number;
}

export class Reader {
  /** Consumed events stepped over; the owner resets it. */
  skipped = 0;
  private readonly scope: Scope;
  private graph: RunGraph = [];
  /** The places in the stream, both included, where the run's events lie. */
  private from = 0;
  private to = 0;
  private anchorSeq = 0;
  private earliest = 0;
  private pinnedSlot = -1;
  private pinnedSeq = 0;
  /** Counts the outcomes that hung on the very events bound so far. Where there is none, others would fail alike. */
  private verdicts = 0;

  constructor(
    private readonly rule: RuleContext<PatternPlan>,
    readonly route: Route,
    private readonly appetite: Appetite,
    private readonly accepts: (scope: Scope) => boolean,
  ) {
    this.scope = rule.code.newScope();
  }

  /** Like `read`, for the runs that have this event in this slot. */
  readThrough(reach: Reach, slot: number, seq: number): boolean {
    this.pinnedSlot = slot;
    this.pinnedSeq = seq;
    const found = this.read(reach);
    this.pinnedSlot = -1;
    return found;
  }

  /** Tells whether a run was accepted. */
  read({ graph, anchor, earliest, until }: Reach): boolean {
    const { route } = this;
    const { slots } = this.scope;
    this.graph = graph;
    this.earliest = earliest;
    this.anchorSeq = anchor.seq;
    this.from = route.edge === 'first' ? anchor.seq : 0;
    this.to = until;
    slots[route.anchor] = anchor;
    let stop = route.start();
    this.open(stop, this.from, this.to);
    // A loop, since a run may be longer than the call stack is deep.
    for (;;) {
      const step = this.nearest(stop);
      if (step === null) {
        const { via, foundWith, verdicts } = stop;
        if (via === null) return foundWith >= 0;
        stop = via.stop;
        this.leave(via, foundWith >= 0, verdicts);
        continue;
      }
      const node = step.list.nodes[route.backwards ? --step.high : step.low++];
      if (!this.continues(step, node) || !this.binds(step, node.entry)) continue;
      stop.seq = node.seq;
      if (step.isLast) this.finish(step);
      else stop = this.enter(step, node);
    }
  }

  private enter(step: Step, node: RunNode): Stop {
    const stop = step.next ?? this.route.after(step);
    stop.via = step;
    stop.verdicts = this.verdicts;
    if (!this.route.backwards) this.open(stop, node.seq + 1, this.to);
    else {
      if (node.oldest >= 0) this.verdicts++;
      this.open(stop, Math.max(node.oldest, this.from), node.newest);
    }
    return stop;
  }

  /** Sets the stop's cursors to the nodes between these places in the stream. */
  private open(stop: Stop, from: number, to: number): void {
    const { steps } = stop;
    const { anchorSeq, pinnedSlot, pinnedSeq } = this;
    stop.foundWith = -1;
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      const list = step.track.arrival ?? this.graph[step.track.index];
      step.low = step.high = 0;
      if (list !== null) {
        step.list = list;
        step.low = list.from(from);
        step.high = list.from(to + 1);
      }
      if (step.high - step.low < step.needs) {
        close(stop);
        return;
      }
      if (step.isAnchor) narrow(step, anchorSeq, anchorSeq);
      else if (step.slot === pinnedSlot) narrow(step, pinnedSeq, pinnedSeq);
      else if (pinnedSlot >= 0 && this.scope.slots[pinnedSlot] === null) {
        if (this.route.backwards) narrow(step, pinnedSeq + 1, to);
        else narrow(step, 0, pinnedSeq - 1);
      }
    }
  }

  /** The step with the next event to try, or null if the stop is done with. */
  private nearest(stop: Stop): Step | null {
    const { steps, foundWith } = stop;
    const { backwards } = this.route;
    let nearest: Step | null = null;
    let seq = 0;
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      if (step.low >= step.high) continue;
      const own = step.list.nodes[backwards ? step.high - 1 : step.low].seq;
      if (nearest !== null && (backwards ? own <= seq : own >= seq)) continue;
      nearest = step;
      seq = own;
    }
    const { appetite } = this;
    if (foundWith < 0 || appetite === 'all' || (appetite === 'bestPerFirst' && stop.via === null)) return nearest;
    // The same event may make a better run in another slot.
    return appetite !== 'any' && seq === foundWith ? nearest : null;
  }

  /** Whether the run so far can go on with this node. */
  private continues(step: Step, node: RunNode): boolean {
    this.rule.spend(1);
    const { via } = step.stop;
    if (this.route.backwards) {
      if (node.start >= this.earliest) return true;
    } else if (via === null || via.stop.seq >= node.oldest) return via === null || via.stop.seq <= node.newest;
    else this.verdicts++;
    step.low = step.high;
    return false;
  }

  private binds(step: Step, entry: Entry): boolean {
    if (step.isAnchor) return true;
    if (entry.consumed) {
      this.skipped++;
      return false;
    }
    const { leaf, test } = step.facts;
    // An event from a snapshot may have kept only some of its roles.
    if (entry.seq === this.anchorSeq || (step.track.leaves.length > 1 && !entry.roles.leaves.includes(leaf))) {
      return false;
    }
    const { scope } = this;
    scope.slots[step.slot] = entry;
    if (test === null || test(scope)) return true;
    scope.slots[step.slot] = null;
    return false;
  }

  private finish(step: Step): void {
    const { verdicts, scope, pinnedSlot } = this;
    if (pinnedSlot >= 0 && scope.slots[pinnedSlot] === null) {
      this.leave(step, false, verdicts);
      return;
    }
    this.verdicts++;
    this.leave(step, this.accepts(scope), verdicts);
  }

  private leave(step: Step, found: boolean, verdictsBefore: number): void {
    const { stop } = step;
    const { slots } = this.scope;
    const entry = slots[step.slot] as Entry;
    if (!step.isAnchor) slots[step.slot] = null;
    if (found) stop.foundWith = stop.seq;
    if (!step.isFree || this.verdicts !== verdictsBefore) return;
    // An event further on would only leave less room for the rest.
    step.low = step.high;
    // And if this one is good for nothing else, any run from here could as well go on with it.
    if (step.way.isCertain && entry.roles.leaves.length === 1) close(stop);
  }
}

function narrow(step: Step, from: number, to: number): void {
  if (step.low >= step.high) return;
  step.low = Math.max(step.low, step.list.from(from));
  step.high = Math.min(step.high, step.list.from(to + 1));
}

function close({ steps }: Stop): void {
  for (const step of steps) step.low = step.high;
}
