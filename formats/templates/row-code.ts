// The end of a matcher's loop, which writes the row. Numbers, ISO times and values that have come before take no more
// than this code; all else is a call to the row's writer.
import { type Code, js, NOTHING, type Unit } from '../../compiler/emit/code.js';
import { Tag } from '../../events/batch.js';
import type { CellWriter } from './cells.js';
import { readDecimal } from './literals.js';
import type { RowWriter } from './rows.js';
import { QUOTE } from './scanner.js';
import type { SinkCode } from './template.js';

const startOf = (slot: number): Code => js`captures[${2 * slot}]`;
const endOf = (slot: number): Code => js`captures[${2 * slot + 1}]`;

function isoSlotOf({ plan, isoTimes }: RowWriter): number | undefined {
  const [slot, ...others] = plan.timeSlots;
  return isoTimes && others.length === 0 && !plan.outerSlots.includes(slot) ? slot : undefined;
}

/** The one of a slot's writers whose numbers are read as they are matched. */
function readerOf(rows: RowWriter, slot: number): CellWriter | undefined {
  if (slot === isoSlotOf(rows) || rows.plan.outerSlots.includes(slot)) return undefined;
  return rows.writers.find(([first]) => first.slot === slot)?.[0];
}

/** A time or number that stands like the last is read as it is matched. */
export function shortCut(rows: RowWriter, slot: number, unit: Unit, succeed: Code): Code | undefined {
  const writer = readerOf(rows, slot);
  if (writer === undefined && slot !== isoSlotOf(rows)) return undefined;
  const [reader, numbers] = [unit.constant(writer ?? rows.isoTimes), unit.constant(rows.numbers)];
  const taken = js`at = (end + inset) | 0; ${succeed}`;
  const read = writer
    ? js`const end = ${unit.constant(readDecimal)}(bytes, (at + inset) | 0, ${reader}.likelyMark, ${numbers}, ${slot});
      if (end >= 0 && bytes[end] === ${reader}.follower) { ${taken} }`
    : js`const end = ${reader}.endOf(view, (at + inset) | 0);
      if (end >= 0) { ${numbers}[${slot}] = ${reader}.time; ${taken} }`;
  return js`const { inset } = ${reader};
    if (${writer ? js`${reader}.follower >= 0 &&` : NOTHING} (inset === 0 || bytes[at] === ${QUOTE})) { ${read} }
    ${numbers}[${slot}] = NaN;`;
}

export function rowCode(rows: RowWriter, unit: Unit, fail: Code): SinkCode {
  const { plan, writers } = rows;
  const self = unit.constant(rows);
  const drop = js`{ ${self}.builder.dropRow(); ${fail} }`;
  const hasOneKind = plan.typeSlots.length + plan.typingKeys.length === 0;
  return {
    before: js`const { batch } = ${self}.builder;
      const { times, lines, schemaOf } = batch;
      let row = batch.length, kind, schema = 0;
      ${writers.map((_, path) => js`let column${path} = -1, tags${path} = null, cells${path} = null;`)}`,
    take: js`${quickTime(rows, unit)} if (!${self}.writeTime(scanner, row)) ${fail}
      const found = ${hasOneKind ? js`kind ??` : NOTHING} ${unit.constant(rows.kinds)}.of(scanner);
      if (found === undefined) ${fail}
      if (found !== kind) {
        kind = found;
        schema = kind.schema;
        ${writers.map(
          (_, path) => js`if ((column${path} = kind.columns[${path}]) >= 0) {
            ({ tags: tags${path}, cells: cells${path} } = batch.columns[column${path}]);
          }`,
        )}
      }
      ${writers.map((sources, path) => {
        const slow = js`if (!${self}.writeCell(scanner, ${path}, column${path}, row)) ${drop}`;
        return js`cell${path}: if (column${path} >= 0) { ${quickCell(rows, sources, path, unit)} ${slow} }
          ${plan.checksAll ? js`else ${slow}` : NOTHING}`;
      })}
      ${plan.idSlots.length > 0 || plan.placeInLine ? js`if (!${self}.writeId(scanner, row)) ${drop}` : NOTHING}
      ${rows.originals ? js`${unit.constant(rows.originals)}.addMatch(scanner);` : NOTHING}
      schemaOf[row] = schema;
      lines[row] = scanner.firstLine + scanner.breaksBefore;
      batch.length = ++row;`,
  };
}

/** Skips the statement after it if the time was read as it was matched. */
function quickTime(rows: RowWriter, unit: Unit): Code {
  const slot = isoSlotOf(rows);
  if (slot === undefined) return NOTHING;
  return js`if (${startOf(slot)} < 0 || Number.isNaN(times[row] = ${unit.constant(rows.numbers)}[${slot}]))`;
}

/** Leaves the cell's block if the record has only the first source, and that has a number or a known value. */
function quickCell(rows: RowWriter, [first, ...others]: readonly CellWriter[], path: number, unit: Unit): Code {
  const done = (tag: number): Code => js`tags${path}[row] = ${tag}; break cell${path};`;
  const number = js`const number = ${unit.constant(rows.numbers)}[${first.slot}];
    if (!Number.isNaN(number)) { cells${path}[row] = number; ${done(Tag.number)} }`;
  return js`if (${others.map(({ slot }) => js`${startOf(slot)} < 0 &&`)} true) {
      const from = ${startOf(first.slot)};
      if (from < 0) break cell${path};
      ${readerOf(rows, first.slot) === first ? number : NOTHING}
      const known = ${unit.constant(first)}.known.get(view, from, ${endOf(first.slot)});
      if ((known & 1) === 0) { cells${path}[row] = known >> 1; ${done(Tag.dictionary)} }
    }`;
}
