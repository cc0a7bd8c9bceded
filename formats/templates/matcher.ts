// Compiles a template to a loop over bytes. Constant text becomes comparisons of numbers, up to eight bytes at a time.
// Such a loop is faster than a sticky regular expression, most of all on CSV.
import { type Code, type CodeCache, joined, js, NOTHING, Unit } from '../../compiler/emit/code.js';
import { unreachable } from '../../values/unreachable.js';
import type { BoundTemplate } from './learner.js';
import { hasWords, QUOTE, repeats, type Scanner, SPACE, stopAt } from './scanner.js';
import type { Hole, InlineSink, Part, Template } from './template.js';

/** From this many bytes on, a loop is as fast as a comparison for each word, and much quicker to optimise. */
const LONG_CONSTANT = 28;

/**
 * Gives the sink the records that start from `at` and before `end`, while they match and the scanner has room. Returns
 * where it stopped.
 */
export type Matcher = (scanner: Scanner, at: number, end: number, maxBytes: number) => number;

/** What the functions of one template have in common. */
interface Context {
  readonly cache: CodeCache;
  /** Those of the captures so far. */
  readonly slots: number[];
  readonly sink?: InlineSink;
  /** The only scanner that they are given, if it never replaces its arrays. Optimised code then need not check those. */
  readonly fixed?: Scanner | undefined;
}

/** `isFixed`: the scanner will keep its bytes in the same array. */
export function compileTemplate(
  { template, sink }: BoundTemplate,
  cache: CodeCache,
  scanner: Scanner,
  isFixed: boolean,
): Matcher {
  const slots: number[] = [];
  const context: Context =
    'emit' in sink ? { cache, slots, sink, fixed: isFixed ? scanner : undefined } : { cache, slots };
  scanner.captures = new Int32Array(2 * (context.sink?.slots ?? 0));
  const unit = new Unit(cache);
  const record = unit.constant(compileIn(context, template));
  const fail = js`break;`;
  const { before, take } =
    'emit' in sink
      ? sink.emit(unit, fail)
      : { before: NOTHING, take: js`if (!${unit.constant(sink)}.take(scanner)) ${fail}` };
  return unit.build<Matcher>(
    js`scanner, start, end, maxBytes`,
    js`${arraysOf(context, unit)}
      let done = start | 0, breaks = scanner.breaks, room = scanner.room;
      ${before}
      for (; room > 0 && done < end; room--) {
        ${cleared(slots)}
        const at = ${record}(scanner, done);
        if (at < 0 || at - done > maxBytes) break;
        ${take}
        done = at;
        breaks = scanner.breaks;
      }
      scanner.breaks = breaks;
      scanner.room = room;
      return done;`,
  );
}

/** Adds the slots that it captures to `slots`. */
export function compileHole(template: Template, cache: CodeCache, slots: number[]): Hole {
  return compileIn({ cache, slots }, template);
}

function compileIn(context: Context, template: Template): Hole {
  const unit = new Unit(context.cache);
  const body = new Emitter(unit, context).emit(template, js`return -1;`);
  return unit.build<Hole>(
    js`scanner, start`,
    js`${arraysOf(context, unit)}
      let at = start | 0;
      ${body}
      return at;`,
  );
}

function arraysOf({ fixed }: Context, unit: Unit): Code {
  if (fixed === undefined) return js`const { bytes, view, captures } = scanner;`;
  const [bytes, view, captures] = [fixed.bytes, fixed.view, fixed.captures].map((array) => unit.constant(array));
  return js`const bytes = ${bytes}, view = ${view}, captures = ${captures};`;
}

function cleared(slots: readonly number[]): Code[] {
  return [...new Set(slots)].map((slot) => js`captures[${2 * slot}] = -1;`);
}

/** The parts of a sequence, with constant texts that follow each other joined. */
function flattened(template: readonly Template[], parts: Template[] = []): Template[] {
  for (const part of template) {
    if (Array.isArray(part)) flattened(part, parts);
    else if (typeof part === 'string' && typeof parts.at(-1) === 'string') parts.push(parts.pop() + part);
    else parts.push(part);
  }
  return parts;
}

/** The code moves `at` past what it matches, or else runs `fail`. */
class Emitter {
  private names = 0;
  private repeatDepth = 0;

  constructor(
    private readonly unit: Unit,
    private readonly context: Context,
  ) {}

  emit(template: Template, fail: Code): Code {
    if (typeof template === 'string') return constant(template, fail, this.unit);
    if (typeof template === 'function') return js`if ((at = ${this.unit.constant(template)}(scanner, at)) < 0) ${fail}`;
    if ('kind' in template) return this.part(template, fail);
    return js`${flattened(template).map((part) => this.emit(part, fail))}`;
  }

  private part(part: Part, fail: Code): Code {
    switch (part.kind) {
      case 'record':
        return js`scanner.from = at;
          scanner.breaksBefore = scanner.breaks;
          ${this.emit(part.body, fail)}
          scanner.to = at;`;
      case 'capture': {
        this.context.slots.push(part.slot);
        const label = js`capture${this.names++}`;
        return js`${this.repeatDepth > 0 ? js`if (captures[${2 * part.slot}] >= 0) ${fail}` : NOTHING}
          captures[${2 * part.slot}] = at;
          ${label}: {
            ${this.context.sink?.shortCut(part.slot, this.unit, js`break ${label};`) ?? NOTHING}
            ${this.emit(part.body, fail)}
          }
          captures[${2 * part.slot + 1}] = at;`;
      }
      case 'same': {
        const [from, to] = [js`captures[${2 * part.slot}]`, js`captures[${2 * part.slot + 1}]`];
        return js`if (${from} < 0 || !${this.unit.constant(repeats)}(scanner, at, ${from}, ${to})) ${fail}
          at = (at + ${to} - ${from}) | 0;`;
      }
      case 'plain':
        return scan(part.stops, part.end, 0, this.emit(part.hole, fail));
      case 'quoted': {
        const hole = this.emit(part.hole, fail);
        return js`if (bytes[at] === ${QUOTE}) ${scan([QUOTE, part.escape], QUOTE, 1, hole)} else ${hole}`;
      }
      case 'spaces':
        return js`if (bytes[at] <= ${SPACE}) { ${this.emit(part.hole, fail)} }`;
      case 'choice':
        return this.choice(part.options, fail);
      case 'repeat': {
        const loop = js`loop${this.names++}`;
        this.repeatDepth++;
        const body = this.emit(part.body, fail);
        const separator = this.attempt(part.separator, js`continue ${loop};`);
        this.repeatDepth--;
        return js`${loop}: for (;;) { ${body} ${separator} break; }`;
      }
      case 'switch': {
        const from = js`from${this.names++}`;
        return js`const ${from} = at;
          ${this.emit(part.key, fail)}
          const ${from}Case = ${this.unit.constant(part.select)}(scanner, ${from}, at);
          ${this.emit(part.between, fail)}
          switch (${from}Case) {
            ${part.cases.map((body, number) => js`case ${number}: { ${this.emit(body, fail)} break; }`)}
            default: ${fail}
          }`;
      }
      default:
        return unreachable(part);
    }
  }

  private choice(options: readonly Template[], fail: Code): Code {
    const label = js`choice${this.names++}`;
    const attempts = options.slice(0, -1).map((option) => this.attempt(option, js`break ${label};`));
    return js`${label}: { ${attempts} ${this.option(options[options.length - 1], fail)} }`;
  }

  /** An option gets a function of its own. The optimiser starts afresh on any function that takes a new path. */
  private option(template: Template, fail: Code): Code {
    const isApart = typeof template === 'object' && this.repeatDepth === 0;
    return this.emit(isApart ? compileIn(this.context, template) : template, fail);
  }

  /** Runs `succeed` after a match, and else undoes what the template did. */
  private attempt(template: Template, succeed: Code): Code {
    const name = this.names++;
    const earlier = this.context.slots.length;
    const body = this.option(template, js`break attempt${name};`);
    return js`const at${name} = at, breaks${name} = scanner.breaks;
      attempt${name}: { ${body} ${succeed} }
      at = at${name};
      scanner.breaks = breaks${name};
      ${cleared(this.context.slots.slice(earlier))}`;
  }
}

/** This is `nextStop`, of which the optimiser would inline only the first few calls. `inset` bytes stand around the text. */
function scan(stops: readonly number[], end: number, inset: number, otherwise: Code): Code {
  const [first, second] = stops.map(stopAt);
  return js`for (let next = (at + ${inset}) | 0; ; next = (next + 4) | 0) {
    const word = view.getInt32(next, true);
    const marks = (((word ^ ${first}) - 0x01010101) | ((word ^ ${second}) - 0x01010101) | (word - 0x20202020) | word) & 0x80808080;
    if (marks === 0) continue;
    const shift = 24 - Math.clz32(marks & -marks);
    if (((word >> shift) & 255) === ${end}) at = (next + (shift >> 3) + ${inset}) | 0;
    else ${otherwise}
    break;
  }`;
}

/** The tests run in order, so the first that meets the padding ends them. */
function constant(text: string, fail: Code, unit: Unit): Code {
  const bytes = new TextEncoder().encode(text);
  const view = new DataView(bytes.buffer);
  const { length } = bytes;
  if (length === 0) return NOTHING;
  const tests: Code[] = [];
  if (length >= LONG_CONSTANT) {
    const wordAt = (_: unknown, word: number): number => view.getFloat64(Math.min(8 * word, length - 8), true);
    const words = Float64Array.from({ length: Math.ceil(length / 8) }, wordAt);
    tests.push(js`!${unit.constant(hasWords)}(view, at, ${unit.constant(words)}, ${length})`);
  }
  const size = length >= 8 ? 8 : length >= 4 ? 4 : length >= 2 ? 2 : 1;
  for (let offset = 0; offset < length && length < LONG_CONSTANT; offset += size) {
    const word = Math.min(offset, length - size);
    const place = js`(at + ${word}) | 0`;
    if (size === 8) tests.push(js`view.getFloat64(${place}, true) !== ${unit.constant(view.getFloat64(word, true))}`);
    else if (size === 4) tests.push(js`view.getInt32(${place}, true) !== ${view.getInt32(word, true)}`);
    else if (size === 2) tests.push(js`view.getInt16(${place}, true) !== ${view.getInt16(word, true)}`);
    else tests.push(js`bytes[${place}] !== ${bytes[word]}`);
  }
  const breaks = text.split('\n').length - 1;
  return js`if (${joined(tests, js` || `)}) ${fail}
    at = (at + ${length}) | 0;
    ${breaks > 0 ? js`scanner.breaks += ${breaks};` : NOTHING}`;
}
