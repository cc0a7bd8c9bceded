import { fieldValue } from '../../compiler/emit/arrival.js';
import { type Code, type CodeCache, js, Unit } from '../../compiler/emit/code.js';
import type { Cell } from '../../events/batch.js';
import type { Path } from '../../values/name.js';
import type { KnowledgeSource } from '../knowledge/source.js';
import { readPlainPath, soleFieldOf } from './plain.js';

export type PlainCopier = (event: object, cells: Cell[]) => void;

/** Writes what a plain event has for each path into that place of `cells`. */
export function plainCopier(paths: readonly Path[], knowledge: KnowledgeSource | null, cache: CodeCache): PlainCopier {
  const unit = new Unit(cache);
  const read = (path: Path): Code => {
    const field = soleFieldOf(path, knowledge);
    if (field !== null) return fieldValue(unit, field, path);
    return js`${unit.constant((event: object) => readPlainPath(event, path, knowledge))}(data)`;
  };
  return unit.build(js`data, cells`, js`${paths.map((path, column) => js`cells[${column}] = ${read(path)};`)}`);
}
