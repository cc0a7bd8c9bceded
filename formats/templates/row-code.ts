// The end of a matcher's loop, which writes the row. Numbers, ISO times and values that have come before take no more
// than this code; all else is a call to the row's writer.
import { type Code, js, NOTHING, type Unit } from '../../compiler/emit/code.js';
import { Tag } from '../../events/batch.js';
import type { CellWriter } from './cells.js';
import { writeDecimal } from './literals.js';
import type { RowWriter } from './rows.js';
import { QUOTE } from './scanner.js';
import type { SinkCode } from './template.js';

const startOf = (slot: number): Code => js`captures[${2 * slot}]`;
const endOf = (slot: number): Code => js`captures[${2 * slot + 1}]`;

export function rowCode(rows: RowWriter, unit: Unit, fail: Code): SinkCode {
  const { plan, writers } = rows;
  const self = unit.constant(rows);
  const drop = js`{ ${self}.builder.dropRow(); ${fail} }`;
  const [timeSlot] = plan.timeSlots;
  const isoTime = js`${unit.constant(rows.isoTimes)}.write(view, ${startOf(timeSlot ?? 0)}, ${endOf(timeSlot ?? 0)}, times, row)`;
  const hasOneKind = plan.typeSlots.length + plan.typingKeys.length === 0;
  return {
    before: js`const { batch } = ${self}.builder;
      const { times, lines, schemaOf } = batch;
      let row = batch.length, kind, schema = 0;
      ${writers.map((_, path) => js`let column${path} = -1, tags${path} = null, cells${path} = null;`)}`,
    take: js`if (${plan.timeSlots.length === 1 && rows.isoTimes ? js`!${isoTime} &&` : NOTHING} !${self}.writeTime(scanner, row)) ${fail}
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
        return js`cell${path}: if (column${path} >= 0) { ${quickCell(sources, path, unit)} ${slow} }
          ${plan.checksAll ? js`else ${slow}` : NOTHING}`;
      })}
      ${plan.idSlots.length > 0 || plan.placeInLine ? js`if (!${self}.writeId(scanner, row)) ${drop}` : NOTHING}
      ${rows.originals ? js`${unit.constant(rows.originals)}.addMatch(scanner);` : NOTHING}
      schemaOf[row] = schema;
      lines[row] = scanner.firstLine + scanner.breaksBefore;
      batch.length = ++row;`,
  };
}

/** Leaves the cell's block if the record has only the first source, and that has a number or a known value. */
function quickCell([first, ...others]: readonly CellWriter[], path: number, unit: Unit): Code {
  const writer = unit.constant(first);
  const done = (tag: number): Code => js`tags${path}[row] = ${tag}; break cell${path};`;
  const inset = first.source.hasQuotedNumbers ? js`bytes[from] === ${QUOTE} ? 1 : 0` : js`0`;
  return js`if (${others.map(({ slot }) => js`${startOf(slot)} < 0 &&`)} true) {
      const from = ${startOf(first.slot)}, to = ${endOf(first.slot)};
      if (from < 0) break cell${path};
      const inset = ${inset};
      if (${writer}.hasNumbers) {
        if (${unit.constant(writeDecimal)}(bytes, from + inset, to - inset, ${writer}.mark, cells${path}, row)) {
          ${done(Tag.number)}
        }
      }
      const known = ${writer}.known.get(view, from, to);
      if ((known & 1) === 0) { cells${path}[row] = known >> 1; ${done(Tag.dictionary)} }
    }`;
}
