// Files that are dropped or opened, to the parts of a project.
import { isRdfFormat } from '../../../../formats/rdf/syntaxes.js';
import { DEFAULT_FORMAT, formatOfFile } from '../../../../formats/table.js';
import { formatOf } from '../../format.js';
import { asEdited, MAX_TEXT_LENGTH, type Project, type TextFile } from '../../project.js';
import { limitedTo } from '../state/saved.js';

export type DataPart = 'events' | 'knowledge';

/** RDF can be events or knowledge. Unless its name tells, it goes where the user is looking. */
export async function partsOf(files: readonly File[], inSight: DataPart): Promise<Partial<Project>> {
  const read = await Promise.all(files.map(async (file) => textFileOf(file.name, await textIn(file))));
  const { rules, events, knowledge } = Object.groupBy(read, (file) => partFor(file, inSight));
  return {
    ...(rules && { rules: asEdited(onlyOne(rules, 'rules').text) }),
    ...(events && { events }),
    ...(knowledge && { knowledge: onlyOne(knowledge, 'knowledge') }),
  };
}

function onlyOne([file, other]: readonly TextFile[], part: string): TextFile {
  if (other) throw new Error(`${file.name} and ${other.name} cannot both be the ${part}. Join them in one file.`);
  return file;
}

function partFor(file: TextFile, inSight: DataPart): DataPart | 'rules' {
  if (/\.cepra$/i.test(file.name)) return 'rules';
  if (!isRdfFormat(formatOf(file))) return 'events';
  return /knowledge|schema|ontology/i.test(file.name) ? 'knowledge' : inSight;
}

/** The format stays open where the text tells it, so that another kind of text can be pasted over it. */
function textFileOf(name: string, text: string): TextFile {
  const file = { name, text, format: '' };
  const [guessed, named] = [formatOf(file), formatOfFile(name)?.name];
  return named === undefined || guessed === named || guessed === DEFAULT_FORMAT ? file : { ...file, format: named };
}

async function textIn(file: File): Promise<string> {
  if (file.size > MAX_TEXT_LENGTH)
    throw new Error(`${file.name} is over ${MAX_TEXT_LENGTH / 1e6} MB. cepra run takes any size.`);
  const bytes = /\.gz$/i.test(file.name) ? file.stream().pipeThrough(new DecompressionStream('gzip')) : file.stream();
  try {
    const all = await new Response(bytes.pipeThrough(limitedTo(MAX_TEXT_LENGTH))).arrayBuffer();
    return new TextDecoder('utf-8', { fatal: true }).decode(all);
  } catch {
    throw new Error(`${file.name} cannot be read as UTF-8 text of up to ${MAX_TEXT_LENGTH / 1e6} MB.`);
  }
}
