// What the input as a whole lacks for a rule.
import { hasType, pathsOf } from '../../compiler/analysis/needs.js';
import { listed, typesText } from '../../compiler/export/wording.js';
import type { Leaf, RulePlan } from '../../compiler/plan.js';
import { type AbsentName, absentNames } from '../../formats/absent.js';
import type { Vocabulary } from '../../formats/reader.js';
import type { Program, Report, StartOptions } from '../../index.js';
import { localName, matchesTerm, termOf } from '../../values/name.js';
import type { Cause } from './explanation.js';

const OWN_FIELD = /^(id|type|time|timestamp)$/i;

export class Absences {
  private readonly names: readonly AbsentName[];

  constructor(
    private readonly program: Program,
    private readonly knowledge: StartOptions['knowledge'],
    private readonly report: () => Report,
    private readonly vocabulary: Vocabulary | null,
  ) {
    this.names = vocabulary ? absentNames(program, vocabulary, knowledge) : [];
  }

  /** For a leaf that no event had the type of. */
  ofType(leaf: Leaf): Cause {
    const type = typesText(leaf.types);
    const makers = this.makersOf(leaf);
    const notes = this.report()
      .rules.filter(({ name }) => makers.includes(name))
      .map(({ name, stoppedAt }) => `; ${name} would make one, but never fired: ${stoppedAt?.message}`);
    const near = this.names.find(
      ({ kind, name }) => kind === 'type' && leaf.types.names.some(({ text }) => text === name.text),
    );
    const message = `no event had the type ${type}${notes.join('')}${this.hintFor(near)}`;
    return { kind: 'no-type', type, makers, message, span: leaf.span };
  }

  ofProperties(rule: RulePlan): Cause[] {
    const paths = pathsOf(rule).map(({ steps }) => steps.map(({ name }) => name.text));
    const read = new Set(paths.flat());
    const firsts = new Set(paths.map(([first]) => first));
    return this.names
      .filter(({ kind, name }) => kind === 'property' && read.has(name.text))
      .map((absent) => {
        const property = absent.name.text;
        const hint = firsts.has(property)
          ? this.hintFor(absent)
          : `${closestText(slipOf(this.program, absent))}, and no knowledge was given for the path to go on in`;
        return {
          kind: 'no-property',
          property,
          message: `no event had the property ${property}${hint}`,
          span: rule.span,
        };
      });
  }

  /** What the input has in its place. */
  private hintFor(absent: AbsentName | undefined): string {
    if (absent === undefined) return '';
    const { kind, name } = absent;
    const terms = [...((kind === 'type' ? this.vocabulary?.types : this.vocabulary?.properties) ?? [])];
    const others = [...new Set(terms.filter((term) => !isNamed(this.program, kind, term)).map(localName))].filter(
      (other) => !OWN_FIELD.test(other),
    );
    const near =
      slipOf(this.program, absent) ?? others.find((other) => other.toLowerCase().includes(name.text.toLowerCase()));
    if (near !== undefined || others.length === 0) return closestText(near);
    return `; the input has ${listed(others)}, which no rule names`;
  }

  private makersOf({ types }: Leaf): string[] {
    const makes = ({ actions }: RulePlan): boolean =>
      actions.some(({ kind, target }) => {
        const own = [termOf(target)];
        return kind === 'new' && hasType(types, this.knowledge?.classesOf(own, []) ?? own, true);
      });
    return this.program.plan.rules.filter(makes).map(({ name }) => name);
  }
}

/** The input's name that the absent one may be a slip for. One that the rules also use is meant as another. */
export function slipOf(program: Program, { kind, closest }: AbsentName): string | undefined {
  const near = closest();
  return near === undefined || isNamed(program, kind, near) ? undefined : near;
}

function closestText(near: string | undefined): string {
  return near === undefined ? '' : `; the closest in the input is ${near}`;
}

function isNamed({ needs }: Program, kind: AbsentName['kind'], term: string): boolean {
  const names = kind === 'type' ? needs.types : needs.paths.flatMap(({ steps }) => steps.map(({ name }) => name));
  return names.some((name) => matchesTerm(name, term));
}
