// The names that the rules or the options give and the input never had.
import { listed } from '../../compiler/export/wording.js';
import { type AbsentName, absentNames } from '../../formats/absent.js';
import { isRdfFormat } from '../../formats/rdf/syntaxes.js';
import { parseTimePath } from '../../runtime/rdf/time-path.js';
import { localName, matchesTerm } from '../../values/name.js';
import type { Inputs } from '../input/inputs.js';
import type { LoadedProgram } from '../program.js';
import { shortened } from './rows.js';

export function absenceNotes(loaded: LoadedProgram, inputs: Inputs): string[] {
  const absent = absentNames(loaded.program, inputs.vocabulary, loaded.rules.knowledge);
  const types = absent.filter(({ kind }) => kind === 'type');
  const isEveryTypeStrange = types.length > 0 && types.every(({ closest }) => closest() === undefined);
  return [
    ...optionNotes(loaded, inputs),
    ...shortened(absent, noteOn),
    ...(isEveryTypeStrange ? typeNotes(inputs) : []),
  ];
}

/** Unlike rows, triples can be read without an event or a rejection coming of them. */
export function hasTriples({ files, vocabulary }: Inputs): boolean {
  return files.every(({ format }) => isRdfFormat(format.name)) && vocabulary.properties.size > 0;
}

function noteOn({ kind, name, closest }: AbsentName): string {
  const near = closest();
  const remark = near?.toLowerCase() === name.text.toLowerCase() ? ', and letter case counts' : '';
  return `The input had no ${kind} ${name.text}${near ? `; the closest is ${near}${remark}` : ''}.`;
}

/** Where these options name nothing, a default stands in, which would hide the slip. */
function optionNotes({ program }: LoadedProgram, inputs: Inputs): string[] {
  const { time = '', 'type-field': typeField } = inputs.values;
  const properties = [...inputs.vocabulary.properties];
  const note = (name: string, option: string): string => `The input had no property ${name}, which ${option} names.`;
  const [step] = parseTimePath(time, program.plan.prefixes);
  const lacksTime = step && hasTriples(inputs) && !properties.some((term) => matchesTerm(step.name, term));
  return [
    ...(lacksTime ? [note(step.name.text, '--time')] : []),
    ...(typeField !== undefined && !properties.includes(typeField) ? [note(typeField, '--type-field')] : []),
  ];
}

function typeNotes(inputs: Inputs): string[] {
  const types = [...inputs.vocabulary.types].map(localName);
  const isDefault = types.length <= inputs.files.length && !hasTriples(inputs);
  const hint = isDefault ? '; --type-field names the column or field that holds them' : '';
  return types.length > 0 ? [`Its types were ${listed(types)}${hint}.`] : [];
}
