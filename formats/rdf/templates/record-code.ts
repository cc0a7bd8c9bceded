// The code that reads one of many alike records: it is matched, checked and written as rows, and its nodes go into a ledger.
// Numbers, ISO times and values that have come before take no more than this code.
import { type Code, type CodeCache, js, NOTHING, Unit } from '../../../compiler/emit/code.js';
import { Tag } from '../../../events/batch.js';
import { POINT, writeDecimal } from '../../templates/literals.js';
import type { Scanner } from '../../templates/scanner.js';
import type { Hole } from '../../templates/template.js';
import { FIRST_MULTIPLIER, SECOND_MULTIPLIER } from '../events/node-set.js';
import type { Place } from './probe.js';
import { type NodeUse, type Records, SHORTEST_DATE } from './records.js';
import { CLAIMED, type LiteralRole, OWN } from './roles.js';
import { cellOfNode, type RowWriter } from './rows.js';

/** A record's part of the ledger is its end, and then these fields for each node that is not its own. */
export const [FIRST_HASH, SECOND_HASH, HOLE_FROM, HOLE_TO] = [1, 2, 3, 4];
export const NODE_FIELDS = 4;

/** The length of that part, for so many such nodes. */
export function strideOf(nodes: number): number {
  return 1 + NODE_FIELDS * nodes;
}

/**
 * Gives the end of the record at `start`, which is the ledger's `count`th, or -1. `schemas` are those of its rows. With
 * a loop over records, this code would be optimised twice: within the loop, and for the next call.
 */
export type RecordCode = (
  scanner: Scanner,
  start: number,
  count: number,
  ledger: Int32Array,
  schemas: Int32Array,
) => number;

/** `records` has just the sample, and `match` captures into the bounds of its run. */
export function recordCodeOf(
  records: Records<unknown>,
  match: Hole,
  writers: readonly RowWriter[],
  cache: CodeCache,
): RecordCode {
  const unit = new Unit(cache);
  const emitter = new RecordEmitter(records, unit);
  const [nodes, literals] = [emitter.nodes(), emitter.literals()];
  const rows = writers.map((writer, event) => emitter.row(writer, event));
  return unit.build<RecordCode>(
    js`scanner, start, count, ledger, schemas`,
    js`const line = scanner.firstLine + scanner.breaks, entry = count * ${emitter.stride};
      const end = ${unit.constant(match)}(scanner, start);
      if (end < 0) return -1;
      const { bytes, view } = scanner, captures = ${unit.constant(records.run.bounds)};
      const builder = ${unit.constant(writers[0].builder)}, { batch } = builder;
      const times = ${unit.constant(records.times)}, numbers = ${unit.constant(records.times.slice())};
      ledger[entry] = end;
      ${nodes}
      ${literals}
      ${emitter.numbers()}
      ${rows}
      return end;`,
  );
}

const from = (hole: number): Code => js`captures[${hole}]`;
const to = (hole: number): Code => js`captures[${hole + 1}]`;

class RecordEmitter {
  readonly stride: number;
  private readonly uses: readonly NodeUse[];
  private readonly shared: readonly NodeUse[];
  /** The holes that have been read as decimals, and those that cells need so. */
  private readonly parsed = new Set<number>();
  private readonly wanted = new Set<number>();

  constructor(
    private readonly records: Records<unknown>,
    private readonly unit: Unit,
  ) {
    this.uses = records.usesOf(0);
    this.shared = this.uses.filter(({ use }) => use !== OWN);
    this.stride = strideOf(this.shared.length);
  }

  /** The nodes must differ within a record, and what one record claims must not be in the next. */
  nodes(): Code {
    const { uses, shared, stride } = this;
    const differ = (hash: Code, { mention }: NodeUse): Code => js`if (${hash} === first${mention}) return -1;`;
    const within = uses.flatMap((left, at) =>
      uses.slice(at + 1).map((right) => differ(js`first${left.mention}`, right)),
    );
    const across = shared.flatMap((left, at) =>
      shared
        .filter((right) => left.use === CLAIMED || right.use === CLAIMED)
        .map((right) => differ(js`ledger[entry - ${stride - NODE_FIELDS * at - FIRST_HASH}]`, right)),
    );
    return js`${uses.map((use) => this.node(use))} ${within} if (count > 0) { ${across} }`;
  }

  /** Each must be a value, and hold a time just if the sample's does. */
  literals(): Code[] {
    const { records } = this;
    return records.run.phrases.flatMap((_, phrase) =>
      records.rolesAt(phrase).literals.map((role) => this.literal(phrase, role)),
    );
  }

  numbers(): Code[] {
    return [...this.wanted].map((hole) => this.parse(hole));
  }

  row(writer: RowWriter, event: number): Code {
    const { records, unit } = this;
    const { id, time, line, cells } = writer.plan;
    const lineInRecord = records.run.lineOf(records.phraseIn(0, line.phrase)) + line.offset;
    const hole = this.holeOf(id);
    return js`{
      const row = builder.addRow(schemas[${event}], 0, line + ${lineInRecord});
      batch.times[row] = times[${this.holeOf(time)}];
      ${
        id.term.kind === 'anonymous'
          ? js`builder.setAsIs(batch.ids, row, ${this.anonymous(id)});`
          : js`${unit.constant(writer)}.writeName(bytes, ${from(hole)}, ${to(hole)}, row);`
      }
      ${cells.map((_, column) => this.cell(writer, column))}
    }`;
  }

  /** Its hashes are those of `hashBytes`. */
  private node(use: NodeUse): Code {
    const { run, nodes, phraseOf } = this.records;
    const node = nodes[use.mention];
    const hole = run.offsets[phraseOf[use.mention]] + node.hole;
    const [first, second] = [js`first${use.mention}`, js`second${use.mention}`];
    const hash = js`for (let next = ${from(hole)}, last = ${to(hole)}; next < last; next++) {
        const byte = bytes[next];
        if (byte >= 0x80) return -1;
        ${first} = Math.imul(${first} ^ byte, ${FIRST_MULTIPLIER});
        ${first} ^= ${first} >>> 15;
        ${second} = Math.imul(${second} ^ byte, ${SECOND_MULTIPLIER});
        ${second} ^= ${second} >>> 15;
      }`;
    const offset = NODE_FIELDS * this.shared.indexOf(use);
    const fields = [first, second, ...(node.hole < 0 ? [js`0`, js`0`] : [from(hole), to(hole)])];
    return js`let ${first} = ${node.first}, ${second} = ${node.second};
      ${node.hole < 0 ? NOTHING : hash}
      ${offset < 0 ? NOTHING : fields.map((field, at) => js`ledger[entry + ${offset + FIRST_HASH + at}] = ${field};`)}`;
  }

  private literal(phrase: number, role: LiteralRole): Code {
    const { records, unit } = this;
    const { times, isoTimes, run } = records;
    const hole = run.offsets[phrase] + role.hole;
    const hasTime = !Number.isNaN(times[hole]);
    const isAlike = (): boolean =>
      records.readLiteral(phrase, role, hole, times) && Number.isNaN(times[hole]) !== hasTime;
    const unless = (isUsual: Code): Code => js`if (!(${isUsual}) && !${unit.constant(isAlike)}()) return -1;`;
    if (role.isTime && hasTime && !role.mayBeNull)
      return unless(js`${unit.constant(isoTimes)}.write(view, ${from(hole)}, ${to(hole)}, times, ${hole})`);
    if (role.isTime || hasTime) return unless(js`false`);
    if (role.mayBeNull) return js`${this.parse(hole)} ${unless(js`isNumber${hole}`)}`;
    return unless(js`${to(hole)} - ${from(hole)} < ${SHORTEST_DATE}`);
  }

  private parse(hole: number): Code {
    if (this.parsed.has(hole)) return NOTHING;
    this.parsed.add(hole);
    return js`const isNumber${hole} = ${this.unit.constant(writeDecimal)}(bytes, ${from(hole)}, ${to(hole)}, ${POINT}, numbers, ${hole});`;
  }

  private cell({ plan, writers }: RowWriter, column: number): Code {
    const { unit } = this;
    const [cell, writer] = [plan.cells[column], writers[column]];
    if (cell.kind === 'constant')
      return cell.cell === null ? NOTHING : js`builder.setCell(${column}, row, ${unit.constant(cell.cell)});`;
    if (writer === undefined) {
      const value = js`${unit.constant(cellOfNode)}(${this.anonymous(cell)}, ${cell.step})`;
      return js`builder.setAsIs(batch.columns[${column}], row, ${value});`;
    }
    const hole = this.holeOf(cell);
    const set = (tag: number, value: Code): Code =>
      js`{ const { tags, cells } = batch.columns[${column}]; tags[row] = ${tag}; cells[row] = ${value}; }`;
    const slow = js`${unit.constant(writer)}.write(scanner, ${from(hole)}, ${to(hole)}, ${column}, row);`;
    if (writer.source.decimalMark() === POINT) {
      this.wanted.add(hole);
      return js`if (isNumber${hole}) ${set(Tag.number, js`numbers[${hole}]`)} else ${slow}`;
    }
    return js`{
      const known = ${unit.constant(writer)}.known.get(view, ${from(hole)}, ${to(hole)});
      if ((known & 1) === 0) ${set(Tag.dictionary, js`known >> 1`)} else ${slow}
    }`;
  }

  private anonymous({ phrase, term }: Place): Code {
    const { run } = this.records;
    const blanks = this.unit.constant(run.blanks);
    const number = run.anonymousBefore(this.records.phraseIn(0, phrase)) + term.slot;
    return js`${blanks}.numbered(${blanks}.count + count * ${run.anonymousBefore(run.length)} + ${number})`;
  }

  private holeOf({ phrase, term }: Place): number {
    return this.records.run.offsets[this.records.phraseIn(0, phrase)] + 2 * term.slot;
  }
}
