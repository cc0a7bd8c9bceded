// Decides how far event time has got. docs/serve.md states the rule.
import { DAY_MS } from '../../values/time.js';
import { BEFORE_ALL, type ClockState, type Source } from './entries.js';

export const CLOCKS = ['live', 'events'] as const;

export interface ClockSettings {
  readonly kind: (typeof CLOCKS)[number];
  readonly maxDelay: number;
  /** How long a quiet source is waited for. */
  readonly sourceTimeout: number;
}

/** Senders' clocks and networks vary by this much without meaning anything. */
const JITTER = 1000;
/** If the clock is not asked for this long, the server was down, suspended or too busy to listen. */
const LONGEST_PAUSE = 2000;
const MAX_SOURCES = 1000;
/** Senders that are started together have this long to make themselves known. */
const GATHERING = 2000;

export class Clock {
  private at = 0;
  private uptime = 0;
  private startsAt = 0;
  private readonly sources = new Map<string, Source>();

  constructor(private readonly settings: ClockSettings) {}

  /** The time to compare an event with, to tell whether it is far in the future. */
  get latest(): number | null {
    return this.settings.kind === 'live' ? this.at : (this.front()?.newest ?? null);
  }

  /** On a live clock, later events wait for their time and move nothing. */
  get present(): number | undefined {
    return this.settings.kind === 'live' ? this.at + JITTER : undefined;
  }

  /** How far the events themselves have taken the stream. */
  get reached(): number {
    return Math.max(BEFORE_ALL, (this.front()?.newest ?? BEFORE_ALL) - this.settings.maxDelay);
  }

  /** Tells the machine's time. A pause is nobody's silence, and gives the sources as long again to come back. */
  pass(at: number, wasDown = false): void {
    const elapsed = Math.max(0, at - this.at);
    this.at = at;
    if (wasDown || elapsed > LONGEST_PAUSE) for (const name of this.sources.keys()) this.excuse(name, elapsed);
    else this.uptime += elapsed;
  }

  /** For this long the source cannot be heard, whether or not it has something to say. */
  excuse(name: string, duration: number): void {
    const { sourceTimeout } = this.settings;
    const source = this.sources.get(name);
    if (source) source.heard = Math.min(source.heard + Math.min(duration, sourceTimeout), this.uptime + sourceTimeout);
  }

  /** Each step looks at all sources, so past a limit new ones count as one. */
  sourceFor(name: string): string {
    return this.sources.size < MAX_SOURCES || this.sources.has(name) ? name : '(others)';
  }

  /** Notes a batch's events, which are in time order. Those before `horizon` are late. */
  hear(name: string, events: readonly { readonly time: number }[], horizon: number): void {
    if (events.length === 0) return;
    const { kind, maxDelay } = this.settings;
    if (this.sources.size === 0 && kind === 'live') this.startsAt = this.uptime + Math.min(maxDelay, GATHERING);
    const source = this.sources.get(name) ?? { name, newest: null, lag: 0, heard: this.uptime, ahead: null };
    const { present = Number.POSITIVE_INFINITY } = this;
    const last = events.findLastIndex(({ time }) => time <= present);
    const oldest = events[0].time;
    if (last < 0) source.ahead = Math.min(source.ahead ?? oldest, oldest);
    else {
      const newest = events[last].time;
      if (newest < horizon && newest <= (source.newest ?? newest)) return;
      this.follow(source, newest, events[last - 1]?.time);
      source.lag = this.at - oldest;
    }
    this.sources.set(name, source);
  }

  /** The time that all sources have got to. */
  until(): number {
    return this.uptime < this.startsAt ? BEFORE_ALL : this.slowest();
  }

  /** Whether the source's events wait for a slower one. */
  isLeading(name: string): boolean {
    return (this.sources.get(name)?.newest ?? BEFORE_ALL) - this.settings.maxDelay > this.slowest() + JITTER;
  }

  save(names: Iterable<string> = this.sources.keys()): ClockState {
    const sources = Array.from(names, (name) => this.sources.get(name)).flatMap((source) =>
      source ? { ...source } : [],
    );
    return { at: this.at, uptime: this.uptime, startsAt: this.startsAt, sources };
  }

  restore({ at, uptime, startsAt = 0, sources }: ClockState): void {
    this.at = at;
    this.uptime = uptime;
    this.startsAt = startsAt;
    for (const source of sources) this.sources.set(source.name, { ...source });
  }

  private slowest(): number {
    const { kind, maxDelay, sourceTimeout } = this.settings;
    const front = this.front();
    let until = kind === 'live' ? this.at - maxDelay : Number.POSITIVE_INFINITY;
    for (const source of this.sources.values()) {
      if (source.ahead !== null && this.hasCome(source, source.ahead)) this.advance(source, source.ahead);
      const isGone = source !== front && this.uptime - source.heard > maxDelay + sourceTimeout;
      if (isGone && source.ahead === null) this.sources.delete(source.name);
      if (!isGone) until = Math.min(until, this.positionOf(source));
    }
    return front === undefined && kind === 'events' ? BEFORE_ALL : until;
  }

  /** Among old events, one with today's date is as far in the future as any. So a lone leap must first be borne out. */
  private follow(source: Source, newest: number, previous = BEFORE_ALL): void {
    if (source.ahead !== null && source.ahead <= newest) this.advance(source, source.ahead);
    const before = Math.max(previous, source.newest === null ? BEFORE_ALL : this.positionOf(source));
    const isLeap = this.settings.kind === 'live' && before > BEFORE_ALL && newest - before > DAY_MS;
    this.advance(source, isLeap ? previous : newest);
    if (isLeap) source.ahead = newest;
  }

  /** A leap is borne out by silence too, since it may be the last event. */
  private hasCome({ newest, heard }: Source, ahead: number): boolean {
    const isLeap = ahead - (newest ?? ahead) > DAY_MS;
    return ahead <= this.at && (!isLeap || this.uptime - heard > this.settings.maxDelay + JITTER);
  }

  private advance(source: Source, time: number): void {
    source.newest = Math.max(source.newest ?? time, time);
    source.lag = this.at - source.newest;
    source.heard = this.uptime;
    source.ahead = null;
  }

  /** A quiet source comes up to its newest event, rests there for as long as it was behind, and then runs on. */
  private positionOf({ newest, lag, heard }: Source): number {
    const { kind, maxDelay, sourceTimeout } = this.settings;
    if (newest === null) return Number.POSITIVE_INFINITY;
    const quiet = kind === 'live' ? Math.max(0, this.uptime - heard) : 0;
    const rest = Math.min(Math.max(lag, JITTER), sourceTimeout);
    return newest + Math.min(0, quiet - maxDelay) + Math.max(0, quiet - maxDelay - rest);
  }

  /** The source with the newest event. It is never given up, so that time has something to run on from. */
  private front(): Source | undefined {
    let front: Source | undefined;
    for (const source of this.sources.values()) {
      if (source.newest !== null && source.newest > (front?.newest ?? BEFORE_ALL)) front = source;
    }
    return front;
  }
}
