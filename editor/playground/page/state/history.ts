// A finished run, with the look-ups that the views need.
import type { DetectionJson } from '../../../../index.js';
import { localName } from '../../../../values/name.js';
import { isoText } from '../../../../values/time.js';
import type { Project } from '../../project.js';
import type { DetectionTable, Run } from '../../views.js';
import type { Request } from '../../worker/api.js';

const QUOTE_TIME_OR_IRI = /"(?:[^"\\]|\\.)*"|(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z)|(?:https?|urn):\S*\w/g;

export class History {
  /** The last position. */
  readonly end: number;
  readonly firstTime: number;
  readonly lastTime: number;
  /** How much of a time's ISO text says nothing new. */
  private readonly commonPrefix: number;

  constructor(
    readonly run: Run,
    readonly project: Project,
    /** Tells a worker of the project. */
    readonly opening: Request,
  ) {
    const { events, detections } = run;
    this.end = events.ids.length + (project.drain ? 1 : 0);
    this.firstTime = events.times[0] ?? 0;
    this.lastTime = Math.max(events.times.at(-1) ?? 0, detections.times.at(-1) ?? this.firstTime);
    const [first, last] = [isoText(this.firstTime), isoText(this.lastTime)];
    const prefixes = [/^.*T/, /^.\d*-/].map((pattern) => pattern.exec(first)?.[0] ?? '');
    this.commonPrefix = prefixes.find((prefix) => last.startsWith(prefix))?.length ?? 0;
  }

  /** The engine's clock at a position. */
  timeAt(position: number): number {
    return position === 0 ? this.firstTime : (this.run.events.times[position - 1] ?? this.lastTime);
  }

  /** The indexes of the events with these ids. Of several with one id, it is the last to have come by the position. */
  indexesOf(ids: Iterable<string>, position: number): number[] {
    const all = this.run.events.ids;
    const wanted = new Set(ids);
    const found: number[] = [];
    for (let index = Math.min(position, all.length) - 1; index >= 0 && wanted.size > 0; index--) {
      if (wanted.delete(all[index])) found.push(index);
    }
    return found.reverse();
  }

  /** An id, short enough for a chip. */
  label(id: string): string {
    const [{ name }, ...others] = this.project.events;
    if (others.length === 0 && id.startsWith(`${name}:`)) return id.slice(name.length);
    return this.run.made.get(id) ?? ((id.includes(':') && localName(id)) || id);
  }

  /** A message with its times and IRIs as short as elsewhere on the page. Quoted values stay as they are. */
  abridged(message: string): string {
    return message.replace(QUOTE_TIME_OR_IRI, (text, time) => {
      if (time) return this.clock(Date.parse(time));
      return this.run.events.ids.includes(text) ? this.label(text) : text;
    });
  }

  /** In UTC. It leaves out a fraction of nought, and the year or the date if the whole run lies in one. */
  clock(time: number): string {
    return isoText(time)
      .slice(this.commonPrefix)
      .replace('T', ' ')
      .replace(/(\.000)?Z$/, '');
  }
}

export function detectionAt({ json }: DetectionTable, index: number): DetectionJson {
  return JSON.parse(json[index]);
}

/** How many of the ascending numbers are less than this one. */
export function countBelow(numbers: readonly number[], limit: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (numbers[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
