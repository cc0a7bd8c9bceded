// The runs in a graph one by one, for people to look at.
import type { Entry } from '../../engine/entry.js';
import type { Chart, Way } from './chart.js';
import type { RunGraph } from './graph.js';

export interface Run {
  /** The id of the state that it is in. */
  readonly node: string;
  readonly events: readonly Entry[];
}

/** The shortest runs first, up to `limit`. `isValid` is asked of each, by slot, before it is listed or extended. */
export function runsIn(
  chart: Chart,
  graph: RunGraph,
  limit: number,
  isValid: (slots: readonly number[], events: readonly Entry[]) => boolean,
): Run[] {
  const runs = new Map<string, Run>();
  const open: { ways: readonly Way[]; slots: number[]; events: Entry[] }[] = [
    { ways: chart.forwards.first, slots: [], events: [] },
  ];
  for (const run of open) {
    const last = run.events.at(-1)?.seq ?? -1;
    for (const way of run.ways) {
      const list = graph[way.track.index];
      if (list === null) continue;
      for (const { entry, oldest, newest } of list.nodes.slice(list.from(last + 1))) {
        if (open.length > limit) return [...runs.values()];
        const [slots, events] = [
          [...run.slots, way.slot],
          [...run.events, entry],
        ];
        if (entry.consumed || last < oldest || last > newest || !isValid(slots, events)) continue;
        open.push({ ways: chart.forwards.from(way.to), slots, events });
        const node = chart.stateAfter(way);
        if (entry.seq >= list.cutAt) runs.set(`${node} ${events.map(({ seq }) => seq)}`, { node, events });
      }
    }
  }
  return [...runs.values()];
}
