// What JSON objects and CSV rows have in common: a few of their fields describe the event.
import { memoize } from '../values/memo.js';
import { Fault, MAX_VOCABULARY, type ReadOptions } from './reader.js';
import { detached, quoted } from './text.js';
import { TimeReader } from './time.js';

/** In order of preference. */
const ID_NAMES = ['id'];
const TYPE_NAMES = ['type', 'concept:name'];
const TIME_NAMES = ['time', 'timestamp', 'time:timestamp'];
const NAMES_IN_MESSAGE = 12;

/** The index of each describing field, or -1. */
export interface Roles {
  readonly id: number;
  readonly type: number;
  readonly time: number;
}

/** The names that the user gave for describing fields. */
export type ChosenNames = Pick<ReadOptions, 'time' | 'typeField'>;

export function rolesOf(names: readonly string[], { time, typeField }: ChosenNames): Roles {
  const folded = names.map((name) => name.toLowerCase());
  const find = (wanted: readonly string[]): number =>
    wanted.flatMap((name) => [names.indexOf(name), folded.indexOf(name)]).find((index) => index >= 0) ?? -1;
  return {
    id: find(ID_NAMES),
    type: typeField === undefined ? find(TYPE_NAMES) : names.indexOf(typeField),
    time: time === undefined ? find(TIME_NAMES) : names.indexOf(time),
  };
}

/** Says that none of the names is the time's, and what to do. */
export function missingTime(noun: string, names: readonly string[], timeName: string | undefined): string {
  const shown =
    names.slice(0, NAMES_IN_MESSAGE).map(quoted).join(', ') + (names.length > NAMES_IN_MESSAGE ? ', …' : '');
  const wanted = timeName === undefined ? '"time" or "timestamp"' : quoted(timeName);
  return `no ${noun} is called ${wanted}${shown && `; name one of ${shown} with --time`}`;
}

/** Reads the describing fields of one input's rows, and notes the names that it meets. */
export class Fields {
  readonly vocabulary = { types: new Set<string>(), properties: new Set<string>() };
  private readonly times: TimeReader;
  private readonly defaultType: string;
  private readonly oneType = memoize(MAX_VOCABULARY, (type: string) => this.noteTypes([detached(type)]));
  private readonly severalTypes = memoize(MAX_VOCABULARY, (json: string) => this.noteTypes(JSON.parse(json)));

  constructor(options: ReadOptions) {
    this.times = new TimeReader(options);
    this.defaultType = options.type ?? options.file.replace(/^.*[/\\]/, '').replace(/\.[^.]+(\.gz)?$/i, '');
  }

  timeOf(value: unknown, line: number): number | Fault {
    return isEmpty(value) ? new Fault('no-time', 'its time is empty') : this.times.read(value, line);
  }

  /** Equal types give the same array. */
  typesOf(value: unknown): readonly string[] | Fault {
    if (isEmpty(value)) return this.oneType(this.defaultType);
    if (typeof value === 'string') return this.oneType(value);
    if (typeof value !== 'object') return this.oneType(String(value));
    if (Array.isArray(value) && value.every((type) => typeof type === 'string')) {
      return value.length === 0 ? this.oneType(this.defaultType) : this.severalTypes(JSON.stringify(value));
    }
    return new Fault('malformed', 'its type is neither a name nor a list of names');
  }

  noteProperty(name: string): void {
    if (this.vocabulary.properties.size < MAX_VOCABULARY) this.vocabulary.properties.add(name);
  }

  private noteTypes(types: readonly string[]): readonly string[] {
    for (const type of types) if (this.vocabulary.types.size < MAX_VOCABULARY) this.vocabulary.types.add(type);
    return types;
  }
}

export function isEmpty(value: unknown): value is undefined | null | '' {
  return value === undefined || value === null || value === '';
}
