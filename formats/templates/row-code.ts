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

function isoSlotOf({ plan, isoTimes }: RowWriter): number | undefined {
  return plan.timeSlots.length === 1 && isoTimes ? plan.timeSlots[0] : undefined;
}

/** A time like the last is read as it is matched. */
export function shortCut(rows: RowWriter, slot: number, unit: Unit, succeed: Code): Code | undefined {
  if (slot !== isoSlotOf(rows)) return undefined;
  const [self, times] = [unit.constant(rows), unit.constant(rows.isoTimes)];
  return js`const { inset } = ${times};
    const end = inset === 0 || bytes[at] === ${QUOTE} ? ${times}.endOf(view, (at + inset) | 0) : -1;
    ${self}.timeFrom = end < 0 ? -1 : at;
    if (end >= 0) { at = (end + inset) | 0; ${succeed} }`;
}

export function rowCode(rows: RowWriter, unit: Unit, fail: Code): SinkCode {
  const { plan, writers } = rows;
  const self = unit.constant(rows);
  const drop = js`{ ${self}.builder.dropRow(); ${fail} }`;
  const timeSlot = isoSlotOf(rows);
  const time = js`if (!${self}.writeTime(scanner, row)) ${fail}`;
  const isoTime = js`if (${self}.timeFrom === ${startOf(timeSlot ?? 0)} && ${self}.timeFrom >= 0) times[row] = ${unit.constant(rows.isoTimes)}.time;`;
  const hasOneKind = plan.typeSlots.length + plan.typingKeys.length === 0;
  return {
    before: js`const { batch } = ${self}.builder;
      const { times, lines, schemaOf } = batch;
      let row = batch.length, kind, schema = 0;
      ${writers.map((_, path) => js`let column${path} = -1, tags${path} = null, cells${path} = null;`)}`,
    take: js`${timeSlot === undefined ? time : js`${isoTime} else ${time}`}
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
