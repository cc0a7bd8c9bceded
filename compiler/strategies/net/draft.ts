// A net while it is being put together.
import type { Arc, Guard, Place, PlainArc, Source, Step, Structure, Transition } from './model.js';

export const NO_GUARD: Guard = { order: null, fits: false, checks: [], branch: null, lines: [] };

type Unnamed<Node> = Node extends unknown ? Omit<Node, 'id'> : never;

export function arc(kind: PlainArc['kind'], place: string): PlainArc {
  return { kind, place, label: '' };
}

export class Draft {
  private readonly places = new Map<string, Place>();
  private readonly transitions: Transition[] = [];

  get structure(): Structure {
    return { places: [...this.places.values()], transitions: this.transitions };
  }

  /** With an id, it takes the place of the one that had it. */
  place(place: Unnamed<Place>, id = `p${this.places.size}`): string {
    this.places.set(id, { id, ...place });
    return id;
  }

  source(source: Omit<Source, 'id' | 'kind'>): void {
    this.transitions.push({ id: `t${this.transitions.length}`, kind: 'source', ...source });
  }

  step(kind: Step['kind'], label: string, arcs: readonly Arc[], guard: Guard = NO_GUARD): void {
    this.transitions.push({ id: `t${this.transitions.length}`, kind, label, guard, arcs });
  }
}
