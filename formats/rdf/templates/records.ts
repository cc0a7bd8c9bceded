// Groups a run's lines into records, and tells which records are alike. A record is the lines in a row that speak of
// the same nodes. Two are alike if they have the same phrases, the same nodes equal, and times in the same holes.
import { valueOfLiteral } from '../../../values/literal.js';
import { parseTime } from '../../../values/time.js';
import { IsoTimes } from '../../templates/iso-times.js';
import { POINT, writeDecimal } from '../../templates/literals.js';
import { withRoom } from '../events/columns.js';
import { mayBeDate } from '../events/encoder.js';
import { hashBytes, hashesOf } from '../events/node-set.js';
import type { Predicates } from '../events/predicates.js';
import { datatypeOf } from './phrase.js';
import { CLAIMED, type LiteralRole, type NodeRole, OWN, type Roles, rolesOf } from './roles.js';
import type { Run } from './run.js';

/** The mentions of nodes in a record are compared pairwise, so a record with more goes the general way. */
const MAX_MENTIONS = 512;
const MAX_SHAPES = 2 ** 17;
const [HYPHEN, BACKSLASH] = [0x2d, 0x5c];
/** `1e999` is the shortest number that is no value. */
const SHORTEST_OVERFLOW = 5;
export const SHORTEST_DATE = 10;
const UNUSED = new Float64Array(1);

/** A node in a tree of all records so far. Alike records end at the same one. */
export class Shape<Plan> {
  /** Null if such records have to go the general way. */
  plan: Plan | null | undefined = undefined;
  sightings = 0;
  lastKey = -1;
  last: Shape<Plan> | undefined = undefined;
  others: Map<number, Shape<Plan>> | undefined = undefined;
}

export interface NodeUse {
  readonly mention: number;
  readonly use: number;
}

export class Records<Plan> {
  run!: Run;
  count = 0;
  /** By record, with one more entry for the end: its first phrase, and its first mention. */
  starts = new Int32Array(256);
  firstMentions = new Int32Array(256);
  /** By mention of a node that has a role. */
  readonly nodes: NodeRole[] = [];
  phraseOf = new Int32Array(256);
  hashes = new Int32Array(512);
  /** By mention: an earlier one that is written alike, or -1. */
  private repeatOf = new Int32Array(256);
  /** `shapeOf` sets these three. By mention: the first one of its node in the record. */
  firstOf = new Int32Array(256);
  /** From the place of a record's first phrase on: those of its phrases that are not inert. */
  private relevant = new Int32Array(256);
  /** By a literal's place in the run's `bounds`: its time, or NaN. */
  times = new Float64Array(256);
  private readonly roles: Roles[] = [];
  private root = new Shape<Plan>();
  private shapes = 0;
  readonly isoTimes = new IsoTimes();

  constructor(private readonly predicates: Predicates) {}

  forgetShapes(): void {
    this.root = new Shape();
    this.shapes = 0;
    this.roles.length = 0;
  }

  rolesAt(phrase: number): Roles {
    const found = this.run.phrases[phrase];
    this.roles[found.id] ??= rolesOf(found, this.predicates, this.run.blanks);
    return this.roles[found.id];
  }

  group(run: Run): void {
    this.run = run;
    this.starts = withRoom(this.starts, run.length + 1);
    this.firstMentions = withRoom(this.firstMentions, run.length + 1);
    this.relevant = withRoom(this.relevant, run.length);
    this.times = withRoom(this.times, run.offsets[run.length]);
    const { starts, firstMentions } = this;
    let count = 0;
    let mentions = 0;
    let lineStart = 0;
    let lineMentions = 0;
    let before = 0;
    for (let phrase = 0; phrase < run.length; phrase++) {
      const { nodes } = this.rolesAt(phrase);
      const first = mentions;
      // In N-Quads, a line mostly has the graph and the subject of the one before.
      for (let index = 0; index < nodes.length; index++) {
        this.mention(mentions++, phrase, nodes[index], before + index < first ? before + index : -1);
      }
      before = first;
      if (run.endsLine[phrase] === 0) continue;
      const isDirective = run.phrases[lineStart].terms.length === 0;
      if (count === 0 || !(isDirective || this.joins(firstMentions[count - 1], lineMentions, mentions))) {
        starts[count] = lineStart;
        firstMentions[count++] = lineMentions;
      }
      lineStart = phrase + 1;
      lineMentions = mentions;
    }
    starts[count] = run.length;
    firstMentions[count] = mentions;
    this.count = count;
  }

  /** Undefined for a record that has to go the general way. */
  shapeOf(record: number): Shape<Plan> | undefined {
    const { run, relevant, times } = this;
    const first = this.firstMentions[record];
    if (this.firstMentions[record + 1] - first > MAX_MENTIONS) return undefined;
    let shape: Shape<Plan> | undefined = this.root;
    let mention = first;
    let count = this.starts[record];
    for (let phrase = this.starts[record]; phrase < this.starts[record + 1]; phrase++) {
      const { nodes, literals, isExact, isInert } = this.rolesAt(phrase);
      if (!isExact || literals.length > 30) return undefined;
      let timed = 0;
      for (let index = 0; index < literals.length; index++) {
        const literal = literals[index];
        const at = run.offsets[phrase] + literal.hole;
        if (!this.readLiteral(phrase, literal, at, times)) return undefined;
        if (!Number.isNaN(times[at])) timed |= 1 << index;
      }
      if (isInert && timed === 0) continue;
      relevant[count++] = phrase;
      shape = this.step(shape, run.phrases[phrase].id);
      if (literals.length > 0) shape = this.step(shape, timed);
      for (const end = mention + nodes.length; mention < end; mention++) {
        const same = this.firstSame(first, mention);
        if (same < 0) return undefined;
        this.firstOf[mention] = same;
        shape = this.step(shape, same - first);
      }
    }
    return shape;
  }

  /** For a run that is one record with a shape. */
  alone(run: Run): Records<unknown> {
    const records = new Records(this.predicates);
    records.group(run);
    records.shapeOf(0);
    return records;
  }

  /** Notes the literal's time, or NaN. False if it is no value. */
  readLiteral(phrase: number, literal: LiteralRole, at: number, times: Float64Array): boolean {
    const { scanner, bounds } = this.run;
    if (literal.mayBeNull && this.isNull(phrase, literal, at)) return false;
    if (literal.isTime && this.isoTimes.write(scanner.view, bounds[at], bounds[at + 1], times, at)) return true;
    times[at] = this.timeOf(phrase, literal, at);
    return true;
  }

  /** For each node of a record that has a shape: its first mention, counted from the record's, and its widest use. */
  usesOf(record: number): NodeUse[] {
    const first = this.firstMentions[record];
    const uses = new Map<number, number>();
    for (let at = first; at < this.firstMentions[record + 1]; at++) {
      const mention = this.firstOf[at] - first;
      uses.set(mention, Math.max(uses.get(mention) ?? OWN, this.nodes[at].use));
    }
    return Array.from(uses, ([mention, use]) => ({ mention, use }));
  }

  /** A phrase of a record that has a shape, by its place among those that are not inert. */
  phraseIn(record: number, place: number): number {
    return this.relevant[this.starts[record] + place];
  }

  placeIn(record: number, phrase: number): number {
    return this.relevant.indexOf(phrase, this.starts[record]) - this.starts[record];
  }

  private mention(at: number, phrase: number, node: NodeRole, likely: number): void {
    if (at === this.phraseOf.length) {
      this.phraseOf = withRoom(this.phraseOf, at + 1);
      this.firstOf = withRoom(this.firstOf, at + 1);
      this.repeatOf = withRoom(this.repeatOf, at + 1);
      this.hashes = withRoom(this.hashes, 2 * at + 2);
    }
    const { run, hashes } = this;
    this.nodes[at] = node;
    this.phraseOf[at] = phrase;
    const isRepeat = likely >= 0 && run.isRepeat(phrase, node.term, this.phraseOf[likely], this.nodes[likely].term);
    this.repeatOf[at] = isRepeat ? likely : -1;
    hashes[2 * at] = isRepeat ? hashes[2 * likely] : node.first;
    hashes[2 * at + 1] = isRepeat ? hashes[2 * likely + 1] : node.second;
    if (isRepeat || node.hole < 0) return;
    const hole = run.offsets[phrase] + node.hole;
    if (!hashBytes(run.bytes, run.bounds[hole], run.bounds[hole + 1], hashes, 2 * at)) {
      hashes.set(hashesOf(run.spell(phrase, node.term)), 2 * at);
    }
  }

  /** Whether the mentions from `from` to `to` share a node with those from `start` on, and one side claims it. */
  private joins(start: number, from: number, to: number): boolean {
    const { nodes, hashes } = this;
    const earliest = Math.max(start, from - MAX_MENTIONS);
    for (let at = from; at < to; at++) {
      const { use } = nodes[at];
      if (use === OWN) continue;
      for (let other = from - 1; other >= earliest; other--) {
        if (hashes[2 * other] !== hashes[2 * at] || hashes[2 * other + 1] !== hashes[2 * at + 1]) continue;
        if (nodes[other].use === CLAIMED || (use === CLAIMED && nodes[other].use !== OWN)) return true;
      }
    }
    return false;
  }

  /** -1 if two different names have the same hashes. */
  private firstSame(start: number, at: number): number {
    const { run, nodes, hashes, phraseOf } = this;
    if (this.repeatOf[at] >= start) return this.firstOf[this.repeatOf[at]];
    let other = start;
    while (hashes[2 * other] !== hashes[2 * at] || hashes[2 * other + 1] !== hashes[2 * at + 1]) other++;
    if (other === at) return at;
    const { term } = nodes[at];
    const otherTerm = nodes[other].term;
    if (run.isRepeat(phraseOf[at], term, phraseOf[other], otherTerm)) return other;
    return run.spell(phraseOf[at], term) === run.spell(phraseOf[other], otherTerm) ? other : -1;
  }

  /** The time that the encoder would see in the literal. */
  private timeOf(phrase: number, { term, isTime }: LiteralRole, at: number): number {
    const { run } = this;
    const from = run.bounds[at];
    const to = run.bounds[at + 1];
    if (!isTime && !mayHoldDate(run.bytes, from, to)) return Number.NaN;
    const iso = this.isoTimes.at(run.scanner, from, to);
    if (!Number.isNaN(iso)) return iso;
    const text = run.spell(phrase, term);
    return (isTime || mayBeDate(text) ? parseTime(text) : null) ?? Number.NaN;
  }

  private isNull(phrase: number, { term }: LiteralRole, at: number): boolean {
    const { run } = this;
    const from = run.bounds[at];
    const to = run.bounds[at + 1];
    if (term.kind === 'number' && to - from < SHORTEST_OVERFLOW) return false;
    if (writeDecimal(run.bytes, from, to, POINT, UNUSED, 0)) return false;
    const text = run.spell(phrase, term);
    return valueOfLiteral(text, datatypeOf(term, text) as string) === null;
  }

  private step(shape: Shape<Plan> | undefined, key: number): Shape<Plan> | undefined {
    return shape === undefined || shape.lastKey === key ? shape?.last : this.branch(shape, key);
  }

  private branch(shape: Shape<Plan>, key: number): Shape<Plan> | undefined {
    let next = shape.others?.get(key);
    if (next === undefined) {
      if (++this.shapes > MAX_SHAPES) return undefined;
      next = new Shape();
      if (shape.last !== undefined) {
        shape.others ??= new Map([[shape.lastKey, shape.last]]);
        shape.others.set(key, next);
      }
    }
    shape.lastKey = key;
    shape.last = next;
    return next;
  }
}

/** False only where `mayBeDate` is false of the text. */
function mayHoldDate(bytes: Uint8Array, from: number, to: number): boolean {
  if (to - from < SHORTEST_DATE) return false;
  for (let at = from; at <= from + 4; at++) if (bytes[at] >= 0x80 || bytes[at] === BACKSLASH) return true;
  return bytes[from + 4] === HYPHEN;
}
