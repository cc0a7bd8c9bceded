import { closest } from '../../grammar/suggest.js';
import type { LookupNode, Span } from '../../grammar/syntax.js';
import type { LookupPlan, RulePlan } from '../plan.js';
import type { Report } from './report.js';
import { expressionsOf, visit } from './walk.js';

export function analyseLookups(nodes: readonly LookupNode[], report: Report): Map<string, LookupPlan> {
  const lookups = new Map<string, LookupPlan>();
  for (const { name, parameters, query, span } of nodes) {
    const variables = new Set<string>();
    for (const parameter of parameters) {
      if (variables.has(parameter.text)) {
        report.error(
          'duplicate-parameter',
          parameter.span,
          `this lookup already has a parameter \`?${parameter.text}\``,
          {
            hint: 'give each parameter its own variable',
          },
        );
      }
      variables.add(parameter.text);
    }
    if (lookups.has(name.text)) {
      report.error('duplicate-lookup', name.span, `there is already a lookup \`${name.text}\``, {
        hint: 'rename or remove one of the two',
      });
    } else
      lookups.set(name.text, {
        name: name.text,
        parameters: parameters.map(({ text }) => text),
        query: query.text,
        span,
      });
  }
  return lookups;
}

/** A key that names no `LOOKUP` may be the host's or a property, so it is doubted only beside an unused one. */
export function warnOfMisspeltLookups(
  rules: readonly RulePlan[],
  lookups: ReadonlyMap<string, LookupPlan>,
  report: Report,
): void {
  if (lookups.size === 0) return;
  const asked = new Map<string, Span>();
  for (const expr of rules.flatMap(expressionsOf)) {
    visit(expr, (node) => {
      if (node.op === 'lookup' && node.key.bare !== null) asked.set(node.key.bare, node.span);
    });
  }
  const unused = [...lookups.keys()].filter((name) => !asked.has(name));
  for (const [key, span] of asked) {
    const likely = lookups.has(key) ? undefined : closest(key, unused);
    if (!likely) continue;
    report.warning('unknown-lookup', span, `there is no \`LOOKUP ${key}\`, and no rule uses \`LOOKUP ${likely}\``, {
      hint: `did you mean \`${likely}\`?`,
    });
  }
}
