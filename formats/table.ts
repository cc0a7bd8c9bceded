import type { CreateReader } from './reader.js';

export interface InputFormat {
  /** What `--format` calls it. */
  readonly name: string;
  /** In lower case, without the dot. `--format` takes these too. */
  readonly extensions: readonly string[];
  readonly contentTypes: readonly string[];
  load(): Promise<CreateReader>;
}

export const INPUT_FORMATS: readonly InputFormat[] = [
  {
    name: 'csv',
    extensions: ['csv', 'tsv'],
    contentTypes: ['text/csv', 'text/tab-separated-values'],
    load: async () => (await import('./csv/reader.js')).createCsvReader,
  },
];

/** The format of standard input: N-Triples, N-Quads, Turtle and TriG alike. */
export const DEFAULT_FORMAT = 'rdf';

export function formatNamed(name: string): InputFormat | undefined {
  const wanted = name.toLowerCase();
  return INPUT_FORMATS.find((format) => format.name === wanted || format.extensions.includes(wanted));
}

/** By the extension, in any letter case and before any `.gz`. */
export function formatOfFile(file: string): InputFormat | undefined {
  const extension = /\.([^./\\]+?)(?:\.gz)?$/.exec(file.toLowerCase())?.[1] ?? '';
  return INPUT_FORMATS.find((format) => format.extensions.includes(extension));
}

export function formatOfContentType(header: string): InputFormat | undefined {
  const contentType = header.split(';')[0].trim().toLowerCase();
  return INPUT_FORMATS.find((format) => format.contentTypes.includes(contentType));
}
