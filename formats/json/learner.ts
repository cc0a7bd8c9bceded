// JSON's template: the commonest outlines as constant text, and then any object, with its members in any order.

import { parseJson } from '../../values/json.js';
import { FIELD_OPTIONS } from '../findings.js';
import { LineSplitter } from '../lines.js';
import { DEFAULT_INPUT_LIMITS, MAX_VOCABULARY } from '../reader.js';
import type { BoundTemplate, Learner, RowTarget } from '../templates/learner.js';
import { RowWriter } from '../templates/rows.js';
import { lineBreak, NEWLINE, RETURN } from '../templates/scanner.js';
import { capture, choice, type Hole, record, repeat, type Template } from '../templates/template.js';
import type { ElementSplitter } from './elements.js';
import type { JsonEvents } from './events.js';
import { isNull, JsonHoles, keySelector, string } from './holes.js';
import { commonOutlines, depthOf, keysIn, type Outline } from './outline.js';
import { Wanted, type WantedMember, type WantedObject } from './wanted.js';

export type Elements = Pick<ElementSplitter, 'isInArray' | 'nextLine' | 'skipTo' | 'write' | 'end'>;

const [COMMA, BACKSLASH, CLOSE_OBJECT] = [0x2c, 0x5c, 0x7d];

export class JsonLearner implements Learner<readonly Outline[]> {
  readonly name: string;
  readonly endBytes: readonly number[];

  constructor(
    private readonly events: JsonEvents,
    private readonly splitter: LineSplitter | Elements,
  ) {
    this.name = splitter instanceof LineSplitter ? 'jsonl' : 'json';
    this.endBytes = splitter instanceof LineSplitter ? [NEWLINE, RETURN] : [CLOSE_OBJECT];
  }

  nextLine(byte: number): number | undefined {
    return this.events.backlog.isWaiting ? undefined : this.splitter.nextLine(byte);
  }

  skipTo(line: number): void {
    this.splitter.skipTo(line);
  }

  learn(): readonly Outline[] {
    return commonOutlines(this.events.samples.texts);
  }

  bind(outlines: readonly Outline[], target: RowTarget): BoundTemplate | undefined {
    const { events, splitter } = this;
    const { fields, options } = events;
    const { properties } = fields.vocabulary;
    // Only the library notes that an option's field has come.
    if (!fields.allowsTemplates || FIELD_OPTIONS.some((option) => fields.findings.lacks(option))) return undefined;
    const isKnown = (key: string): boolean => properties.size >= MAX_VOCABULARY || properties.has(key);
    const { eventNesting } = options.limits ?? DEFAULT_INPUT_LIMITS;
    const isLines = splitter instanceof LineSplitter;
    const holes = new JsonHoles(!isLines, eventNesting, isKnown);
    const wanted = new Wanted(options, properties, isKnown);
    const writer = new TemplateWriter(holes, wanted, isKnown, eventNesting);
    const fitting = outlines.filter((outline) => depthOf(outline) <= eventNesting && keysIn(outline).every(isKnown));
    const fixed = fitting.map((outline) => writer.fixed(outline, wanted.root, 1)).filter((part) => part !== undefined);
    const object = choice(...fixed, writer.free(wanted.root, 1));
    const sink = new RowWriter(
      {
        ...wanted.plan,
        slots: wanted.slots,
        outerSlots: wanted.outerSlots,
        fields,
        options,
        hasBareText: false,
        checksAll: false,
        valueOf: parseJson,
        isGiven: (scanner, from) => !isNull(scanner, from),
        placeInLine: isLines ? undefined : (line) => events.nextPlace(line),
      },
      target,
    );
    const template = isLines
      ? [record(holes.spaces, object, holes.spaces), lineBreak]
      : [holes.spaces, separatorIn(splitter), holes.spaces, record(object)];
    return { template, sink };
  }
}

const quoted = (hole: Hole): Template => ({ kind: 'quoted', hole, escape: BACKSLASH });

/** A comma within an array, and nothing between objects that stand alone. */
function separatorIn(splitter: Elements): Hole {
  return ({ bytes }, at) => {
    if (!splitter.isInArray) return at;
    return bytes[at] === COMMA ? at + 1 : -1;
  };
}

class TemplateWriter {
  constructor(
    private readonly holes: JsonHoles,
    private readonly wanted: Wanted,
    private readonly isKnown: (key: string) => boolean,
    private readonly maxNesting: number,
  ) {}

  /** Undefined if it has a key that must be left to the library. */
  fixed(outline: Outline, object: WantedObject | undefined, depth: number): Template | undefined {
    const parts = outline.map((part): Template | undefined => {
      if (typeof part === 'string') return part;
      const member = object?.get(part.key);
      if (member === null || (depth === 1 && !this.wanted.covers(part.key))) return undefined;
      const value =
        part.object === null
          ? this.whole(member, depth, part.isText)
          : this.fixed(part.object, member?.below?.object, depth + 1);
      return value !== undefined && member?.isRead ? capture(member.slot, value) : value;
    });
    return parts.every((part) => part !== undefined) ? parts : undefined;
  }

  /** An object with any members. Each that is read is captured, so that it cannot come twice. */
  free(object: WantedObject, depth: number): Template {
    const { spaces } = this.holes;
    const members = [...object].filter((entry): entry is [string, WantedMember] => entry[1] !== null);
    const values = members.map(([, member]) => {
      const whole = this.whole(member, depth, true);
      const below = depth < this.maxNesting ? member.below : undefined;
      return capture(member.slot, below ? choice(this.free(below.object, depth + 1), whole) : whole);
    });
    const select = keySelector((key) => {
      if (!this.isKnown(key) || object.get(key) === null || (depth === 1 && !this.wanted.covers(key))) return -1;
      return members.findIndex(([other]) => other === key) + 1;
    });
    const cases = [quoted(this.holes.value(depth)), ...values];
    const member: Template = { kind: 'switch', key: quoted(string), select, between: [spaces, ':', spaces], cases };
    return ['{', repeat([spaces, member, spaces], ','), '}'];
  }

  /** A value that the template does not look into. */
  private whole(member: WantedMember | undefined, depth: number, isLikelyText: boolean): Template {
    const hole = this.holes.value(depth);
    const value: Template = isLikelyText ? quoted(hole) : hole;
    return member?.below ? capture(member.below.slot, value) : value;
  }
}
