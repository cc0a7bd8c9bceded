// Fusion of places in series: a step that only hands tokens on is left out, together with the place before it.
import type { Arc, Structure, Transition } from './model.js';

/** The transitions that fed that place put their tokens where the step did, and take over its inhibitor arcs. */
export function fuseSeries({ places, transitions }: Structure): Structure {
  /** By fused place: the arcs that stand for an arc into it. */
  const bypasses = new Map<string, readonly Arc[]>();
  const kept: Transition[] = [];
  // Backwards, so that a bypass is complete before any arc is led through it.
  for (const transition of transitions.toReversed()) {
    const arcs = transition.arcs.flatMap((arc) => (arc.kind === 'put' && bypasses.get(arc.place)) || [arc]);
    const [input, ...rest] = arcs;
    if (onlyHandsOn(transition)) bypasses.set(input.place, rest);
    else kept.push({ ...transition, arcs });
  }
  return { places: places.filter(({ id }) => !bypasses.has(id)), transitions: kept.reverse() };
}

/** Steps that share their input have guards that tell them apart, so this one is its place's only taker. */
function onlyHandsOn({ kind, guard }: Transition): boolean {
  return kind === 'immediate' && guard.order === null && guard.branch === null;
}
