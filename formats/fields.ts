// What objects, rows and lines have in common: a few of their fields describe the event.

import { detached } from '../values/detached.js';
import { isWholeEvent } from '../values/evidence.js';

import { memoize } from '../values/memo.js';
import { Convention } from './convention.js';
import { Findings } from './findings.js';
import { isDate, isObject, type Leaf, namesText, optionsFor, otherTimes, recordsAmong } from './hints.js';
import { optionText } from './options.js';
import { Fault, MAX_VOCABULARY, type ReadOptions } from './reader.js';
import { quoted } from './text.js';
import { TimeReader } from './time.js';

/** In order of preference. */
const ID_NAMES = ['id'];
const TYPE_NAMES = ['type', 'concept:name'];
const TIME_NAMES = ['time', 'timestamp', 'time:timestamp', '@timestamp', 'ts'];
/** An extension, with the number or date that a rotated log has after it. */
const EXTENSIONS = /(?:\.log[.-][\d-]+|\.[^.]+)(?:\.gz)?$/i;
const DATE = /\d[-./]\d\d?[-./]\d/;
/** Beside a date or a number from here up, a smaller number is a duration. */
const LEAST_EPOCH = 1e9;
/** How likely a value is to be the event's time. */
const [NO_TIME, SMALL_NUMBER, EPOCH, DATED] = [0, 1, 2, 3];

/** The index of each describing field, or -1. */
export interface Roles {
  readonly id: number;
  readonly type: number;
  /** All that may hold the time, in order of preference. */
  readonly times: readonly number[];
}

/** The names that the user gave for describing fields. */
export type ChosenNames = Pick<ReadOptions, 'time' | 'typeField' | 'idField' | 'isVersion1'>;

export function rolesOf(names: readonly string[], { time, typeField, idField, isVersion1 }: ChosenNames): Roles {
  const folded = names.map((name) => name.toLowerCase());
  const find = (wanted: readonly string[]): number[] => {
    const found: number[] = [];
    for (const name of wanted) {
      for (const index of [names.indexOf(name), folded.indexOf(name)])
        if (index >= 0 && !found.includes(index)) found.push(index);
    }
    return found;
  };
  return {
    id: (idField === undefined ? find(ID_NAMES) : indexesOfName(idField, names))[0] ?? -1,
    type: (typeField === undefined ? find(TYPE_NAMES) : indexesOfName(typeField, names))[0] ?? -1,
    times:
      time === undefined
        ? find(TIME_NAMES).slice(0, isVersion1 ? 1 : undefined)
        : indexesOfName(time, names).slice(0, 1),
  };
}

/** Whether a field of this name describes the event in a record that has no other. */
export function mayDescribe(name: string, { time, typeField, idField }: ChosenNames): boolean {
  const folded = name.toLowerCase();
  const isAmong = (chosen: string | undefined, usual: readonly string[]): boolean =>
    chosen === undefined ? usual.includes(folded) : chosen.toLowerCase() === folded;
  return isAmong(idField, ID_NAMES) || isAmong(typeField, TYPE_NAMES) || isAmong(time, TIME_NAMES);
}

/** The fields with exactly this name, or else the only one that has it in another letter case. */
export function indexesOfName(name: string, names: readonly string[]): number[] {
  const exact = names.flatMap((other, index) => (other === name ? index : []));
  if (exact.length > 0) return exact;
  const alike = names.flatMap((other, index) => (other.toLowerCase() === name.toLowerCase() ? index : []));
  return alike.length === 1 ? alike : [];
}

function rankOf(value: unknown): number {
  if (typeof value === 'string' && DATE.test(value)) return DATED;
  const number = isEmpty(value) || typeof value === 'object' || typeof value === 'boolean' ? Number.NaN : Number(value);
  if (Number.isNaN(number)) return isDate(value) ? DATED : NO_TIME;
  return number >= LEAST_EPOCH ? EPOCH : SMALL_NUMBER;
}

function isUsualName(name: string): boolean {
  return [...TIME_NAMES, ...TYPE_NAMES].includes(name.toLowerCase());
}

/** The options that read the records at a path, of which one has these leaves. */
export function recordOptions(path: string, leaves: readonly Leaf[], options: ReadOptions): string {
  return [optionText('records', path), ...(optionsFor(leaves, options, isUsualName) ?? [])].join(' ');
}

/** `likely` has the options that would find some. */
export function noRecords({ records = '' }: ReadOptions, likely: string | undefined): string {
  return `nothing stands at ${quoted(records)}, which --records names${likely ? `; say ${likely}` : ''}`;
}

/** Says that none of a record's names is the time's, and gives the options that its values suggest. */
export function missingTime(noun: string, leaves: readonly Leaf[], options: ReadOptions): string {
  const { time, records } = options;
  const lack = `no ${noun} is called ${time === undefined ? '"time" or "timestamp"' : quoted(time)}`;
  const own = optionsFor(leaves, options, isUsualName)?.join(' ');
  const inner = recordsAmong(leaves, options.needs);
  const within = inner && recordOptions(records ? `${records}.${inner.path}` : inner.path, inner.leaves, options);
  if (own) return `${lack}; say ${own}${otherTimes(leaves)}${within ? `, or for the records in it ${within}` : ''}`;
  if (within) return `it holds a list of records; say ${within}`;
  return leaves.length === 0 ? lack : `${lack}; name one of ${namesText(leaves.map(([path]) => path))} with --time`;
}

/** Reads the describing fields of one input's rows, and notes the names that it meets. */
export class Fields {
  readonly vocabulary: { types: Set<string>; properties: Set<string>; findings: readonly Findings[] };
  readonly findings: Findings;
  /** Those of the times. A reader adds its own. */
  readonly conventions: Convention[];
  readonly times: TimeReader;
  /** Whether a record had a duration under a time's name, beside its real time. */
  private readonly durations = new Convention<'seen'>();
  private readonly wantsWholeEvents: boolean;
  private readonly defaultType: string;
  private readonly oneType = memoize(MAX_VOCABULARY, (type: string) => this.noteTypes([detached(type)]));
  private readonly severalTypes = memoize(MAX_VOCABULARY, (json: string) => this.noteTypes(JSON.parse(json)));

  constructor(private readonly options: ReadOptions) {
    this.times = new TimeReader(options);
    this.wantsWholeEvents = options.needs.paths.some(isWholeEvent);
    this.findings = new Findings(options);
    this.vocabulary = { types: new Set(), properties: new Set(), findings: [this.findings] };
    this.conventions = [this.times.dateOrder, this.durations, this.times.sequence, ...this.findings.seen.values()];
    this.defaultType = options.type ?? options.defaultType ?? baseName(options.file);
  }

  /** Not before the first time, which shows how the input's numbers are meant. They give no whole events. */
  get allowsTemplates(): boolean {
    return this.times.hasFirst && !this.options.isVersion1 && !this.wantsWholeEvents;
  }

  timeOf(value: unknown, line: number): number | Fault {
    if (isEmpty(value)) return new Fault('no-time', 'its time is empty');
    if (Array.isArray(value) && value.length === 1) return this.timeOf(value[0], line);
    if (this.durations.way !== undefined && rankOf(value) === SMALL_NUMBER) {
      return new Fault('no-time', `it has only the number ${value} where others also have a date (see --time)`);
    }
    return this.times.read(value, line);
  }

  /** From the values of several time fields, in order of preference. */
  timeAmong(values: readonly unknown[], line: number): number | Fault {
    const ranks = values.map(rankOf);
    const best = Math.max(...ranks);
    if (best > SMALL_NUMBER && ranks.includes(SMALL_NUMBER)) this.durations.show('seen');
    return this.timeOf(best === NO_TIME ? values.find((value) => !isEmpty(value)) : values[ranks.indexOf(best)], line);
  }

  /** What `timeAmong` learns from a record with a date, and this as the least number among its other time fields. */
  noteBesideDate(number: number): void {
    if (number < LEAST_EPOCH) this.durations.show('seen');
  }

  /** Like `typesOf`, but undefined for a fault, and where the vocabulary would gain by it. */
  knownTypesOf(value: unknown): readonly string[] | undefined {
    const { types } = this.vocabulary;
    const given = isEmpty(value) ? [] : [value].flat();
    const isKnown = (type: unknown): boolean => typeof type !== 'object' && types.has(String(type));
    if (types.size < MAX_VOCABULARY && !(given.length > 0 ? given : [this.defaultType]).every(isKnown))
      return undefined;
    const found = this.typesOf(value);
    return found instanceof Fault ? undefined : found;
  }

  /** Equal types give the same array. */
  typesOf(value: unknown): readonly string[] | Fault {
    if (isEmpty(value)) return this.oneType(this.defaultType);
    if (typeof value === 'string') return this.oneType(value);
    if (typeof value !== 'object') return this.oneType(String(value));
    // An object that happens to be called `type` is a property.
    if (isObject(value) && this.options.typeField === undefined) return this.oneType(this.defaultType);
    if (Array.isArray(value) && value.every((type) => typeof type === 'string')) {
      return value.length === 0 ? this.oneType(this.defaultType) : this.severalTypes(JSON.stringify(value));
    }
    return new Fault('malformed', 'its type is neither a name nor a list of names');
  }

  /** Notes the names of a header or of an object's keys, and gives their roles. */
  noteNames(names: readonly string[]): Roles {
    const roles = rolesOf(names, this.options);
    for (const name of names) this.noteProperty(name);
    if (roles.id >= 0) this.findings.note('idField');
    if (roles.type >= 0) this.findings.note('typeField');
    if (roles.times.length > 0) this.findings.note('time');
    return roles;
  }

  noteProperty(name: string): void {
    if (this.vocabulary.properties.size < MAX_VOCABULARY) this.vocabulary.properties.add(name);
  }

  private noteTypes(types: readonly string[]): readonly string[] {
    for (const type of types) if (this.vocabulary.types.size < MAX_VOCABULARY) this.vocabulary.types.add(type);
    return types;
  }
}

/** The type of an input's rows that have none. */
export function baseName(input: string): string {
  return input.replace(/^.*[/\\]/, '').replace(EXTENSIONS, '');
}

export function isEmpty(value: unknown): value is undefined | null | '' {
  return value === undefined || value === null || value === '';
}

/** The id of a record that has none, and is not the first on its line. */
export function placedId(file: string, line: number, place: number): string {
  return `${file}:${line}#${place}`;
}
