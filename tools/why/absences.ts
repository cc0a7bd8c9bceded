// What the input as a whole lacks for a rule.
import { hasType, pathsOf } from '../../compiler/analysis/needs.js';
import { typesText } from '../../compiler/export/wording.js';
import type { Leaf, RulePlan } from '../../compiler/plan.js';
import { type AbsentName, absentNames } from '../../formats/absent.js';
import type { Vocabulary } from '../../formats/reader.js';
import type { Program, Report, StartOptions } from '../../index.js';
import { termOf } from '../../values/name.js';
import type { Cause } from './explanation.js';

export class Absences {
  private readonly names: readonly AbsentName[];

  constructor(
    private readonly program: Program,
    private readonly knowledge: StartOptions['knowledge'],
    private readonly report: () => Report,
    vocabulary: Vocabulary | null,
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
    const message = `no event had the type ${type}${notes.join('')}${hintFor(near)}`;
    return { kind: 'no-type', type, makers, message, span: leaf.span };
  }

  ofProperties(rule: RulePlan): Cause[] {
    const read = new Set(pathsOf(rule).flatMap(({ steps }) => steps.map(({ name }) => name.text)));
    return this.names
      .filter(({ kind, name }) => kind === 'property' && read.has(name.text))
      .map((absent) => {
        const property = absent.name.text;
        return {
          kind: 'no-property',
          property,
          message: `no event had the property ${property}${hintFor(absent)}`,
          span: rule.span,
        };
      });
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

function hintFor(absent: AbsentName | undefined): string {
  const near = absent?.closest();
  return near === undefined ? '' : `; the closest in the input is ${near}`;
}
