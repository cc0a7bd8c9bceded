// Plays the token game on a net. It knows places, arcs and guards, and nothing of the operators that they stand for.
import {
  type Arc,
  type HashKey,
  type Net,
  type Place,
  placesOfJoins,
  type Transition,
} from '../../../compiler/strategies/net.js';
import type { Key } from '../../../values/key.js';
import type { Entry } from '../../engine/entry.js';
import type { Scope } from '../../engine/runner.js';
import type { DetectorContext } from '../../matching/detector.js';
import { Inhibitor } from './inhibitor.js';
import { KeyReader } from './keys.js';
import { Marking } from './marking.js';
import { Agenda, type Listener, RunningPlace, type Storage } from './places.js';
import { Token } from './token.js';
import { type Lookup, type Output, RunningTransition } from './transition.js';
import { WaitingRoom } from './waiting.js';

interface Source extends Listener {
  readonly slot: number;
  readonly keyOf: ((entry: Entry) => Key | null) | null;
}

export class Executor {
  /** The places that keep tokens. */
  readonly markings = new Map<string, Marking>();
  /** The places whose tokens may bind several events. */
  readonly joined: ReadonlySet<string>;
  private readonly places = new Map<string, RunningPlace>();
  private readonly sourcesByLeaf: Source[][];
  private readonly deadlines: { readonly room: WaitingRoom; readonly transition: RunningTransition }[] = [];
  private readonly scope: Scope;
  private readonly keyScope: Scope;
  private readonly now = new Agenda();
  /** Firings that make candidates wait until the selection listens, which it does not while saved events are replayed. */
  private readonly atTrigger = new Agenda();

  constructor(
    net: Net,
    private readonly context: DetectorContext,
  ) {
    const { plan, code } = context.rule;
    this.joined = placesOfJoins(net);
    this.scope = code.newScope();
    this.keyScope = code.newScope();
    this.sourcesByLeaf = plan.leaves.map(() => []);
    const resets = net.transitions.flatMap(({ arcs }) => arcs.filter(({ kind }) => kind === 'reset'));
    const reset = new Set(resets.map(({ place }) => place));
    for (const place of net.places) {
      if (place.kind === 'candidates') continue;
      const storage = this.storageFor(place, reset.has(place.id));
      if (storage) this.markings.set(place.id, storage.marking);
      this.places.set(place.id, new RunningPlace(storage, context.grow));
    }
    for (const transition of net.transitions) if (transition.kind !== 'selection') this.wire(transition);
  }

  /** Makes the event's tokens, and fires all that follows short of a candidate. */
  arrive(entry: Entry): void {
    this.atTrigger.clear();
    const { leaves } = entry.roles;
    for (let i = 0; i < leaves.length; i++) {
      const sources = this.sourcesByLeaf[leaves[i]];
      for (let j = 0; j < sources.length; j++) {
        const { keyOf, slot, transition, agenda } = sources[j];
        const key = keyOf === null ? entry.partition : keyOf(entry);
        if (key === null) continue;
        if (agenda === this.now) transition.fire(Token.of(key, entry, slot));
        else agenda.add(transition, Token.of(key, entry, slot));
      }
    }
    this.now.run();
  }

  /** Makes the candidates that the last event completes. */
  trigger(): void {
    this.atTrigger.run();
  }

  /** Makes the candidates that have waited for this event's deadline. */
  expire(anchor: Entry): void {
    for (const { room, transition } of this.deadlines) room.release(anchor, transition);
  }

  private storageFor(place: Place, isReset: boolean): Storage | null {
    if (place.kind === 'waiting') {
      const isQueue = place.edge === 'last' || !this.joined.has(place.id);
      return new WaitingRoom(new Marking(false, isReset), place.edge, isQueue);
    }
    if (place.kind !== 'store') return null;
    const key = this.readerOf(place.key);
    return { marking: new Marking(place.keepsNewestOnly, isReset), keyOf: (token) => key.of(token) };
  }

  private readerOf(key: HashKey): KeyReader {
    return new KeyReader(key, this.context.rule.code, this.keyScope);
  }

  private wire(node: Transition): void {
    const { rule, fit, selection } = this.context;
    const { scope } = this;
    const markingAt = ({ place }: Arc): Marking => this.markings.get(place) as Marking;
    const inhibitors: Inhibitor[] = [];
    let lookup: Lookup | null = null;
    let input: RunningPlace | undefined;
    let place: RunningPlace | undefined;
    for (const arc of node.arcs) {
      if (arc.kind === 'put') place = this.places.get(arc.place);
      else if (arc.kind === 'inhibitor')
        inhibitors.push(new Inhibitor(arc, markingAt(arc), this.readerOf(arc.probe), rule, fit));
      else if (arc.kind !== 'read' || arc.probe === null) input = this.places.get(arc.place);
      else lookup = { arc, marking: markingAt(arc), probe: this.readerOf(arc.probe) };
    }
    const output: Output = place ?? { readsScope: true, put: () => selection.offer(scope) };
    const transition = new RunningTransition({ guard: node.guard, lookup, inhibitors, output }, rule, fit, scope);
    const agenda = place ? this.now : this.atTrigger;
    if (node.kind === 'source') {
      const keyOf = node.key.length > 0 ? rule.code.keyOf(node.key) : null;
      this.sourcesByLeaf[node.leaf].push({ transition, agenda, slot: node.slot, keyOf });
    } else if (input?.storage instanceof WaitingRoom) this.deadlines.push({ room: input.storage, transition });
    else input?.listeners.push({ transition, agenda });
  }
}
