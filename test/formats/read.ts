import type { InputEvent, InputNeeds, InputRejection, ReadOptions } from '../../formats/reader.js';
import { formatNamed } from '../../formats/table.js';
import type { Path } from '../../values/name.js';

/** The needs of rules that read these dotted paths from events of these types, or else of any. */
export function needsOf(texts: string[], typeNames?: string[]): InputNeeds {
  const nameOf = (text: string) => ({ text, iri: null, bare: text });
  const paths: Path[] = texts.map((text, id) => ({
    id,
    text,
    steps: text.split('.').map((step) => ({ name: nameOf(step), inverse: false })),
  }));
  return { types: typeNames?.map(nameOf) ?? [], anyType: !typeNames, paths, pathsFor: () => paths };
}

export function plain(event: InputEvent, needs: InputNeeds): Record<string, unknown> {
  const values = needs.paths.map((path) => [path.text, event.read(path)]);
  return { id: String(event.id), type: event.types.join('+'), time: event.time, ...Object.fromEntries(values) };
}

export async function read(
  format: string,
  text: string | string[],
  paths: string[] = [],
  options: Partial<ReadOptions> = {},
) {
  const needs = needsOf(paths);
  const sources: InputEvent[] = [];
  const rejections: InputRejection[] = [];
  const create = await formatNamed(format)?.load();
  if (!create) throw new Error(`no format ${format}`);
  const reader = create(
    { file: `in.${format}`, stream: false, needs, ...options },
    { event: (event) => sources.push(event), reject: (rejection) => rejections.push(rejection) },
  );
  for (const chunk of [text].flat()) await reader.write(chunk);
  await reader.end();
  const faults = rejections.map(({ line, cause }) => `${line} ${cause}`);
  return { sources, events: sources.map((event) => plain(event, needs)), rejections, faults, reader };
}

export function inChunks(text: string, size: number): string[] {
  return Array.from({ length: Math.ceil(text.length / size) }, (_, index) => text.substr(index * size, size));
}
