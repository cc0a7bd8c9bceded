import type { ActionNode } from '../../grammar/syntax.js';
import { termOf } from '../../values/name.js';
import type { Action, Expr } from '../plan.js';
import type { Expressions } from './expressions.js';
import { allMentions, mentionsOf } from './mentions.js';
import type { Shape } from './pattern.js';

export function analyseAction(
  { kind, target, args, span }: ActionNode,
  shape: Shape,
  expressions: Expressions,
): Action {
  const { names, report } = expressions.context;
  const given = new Set<string>();
  const values = args.map((argument) => {
    const property = names.name(argument.property);
    if (given.has(termOf(property))) {
      report.error('duplicate-property', argument.property.span, `this action already sets \`${property.text}\``, {
        hint: 'remove one of the two, or rename it',
      });
    }
    given.add(termOf(property));
    const expr = expressions.analyse(argument.value);
    refuseNegated(expr, shape, expressions);
    return { property, expr };
  });
  const name = names.name(target);
  // A service is in no namespace.
  return { kind, target: kind === 'call' ? { ...name, iri: null } : name, values, span };
}

/** For what is read from a detection, which has no event for an alias inside `NOT`. */
export function refuseNegated(expr: Expr, shape: Shape, { aggregates, context }: Expressions): void {
  for (const [alias, span] of allMentions(mentionsOf(expr, aggregates.all))) {
    if (!shape.aliases.get(alias)?.some(({ gap }) => gap?.kind === 'not')) continue;
    context.report.error('negated-alias', span, `\`${alias}\` is inside a \`NOT\`, so a detection has no such event`, {
      hint: 'read the value from an event that did happen',
    });
  }
}
