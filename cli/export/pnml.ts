import { exportPnml } from '../../compiler/export/pnml/export.js';
import type { RulePlan } from '../../compiler/plan.js';
import { EXIT } from '../errors.js';
import type { LoadedProgram } from '../program.js';
import { print, tell } from '../terminal.js';

/** A rule without a pattern has no net, which does not stop the others. */
export function printPnml(_loaded: LoadedProgram, rules: readonly RulePlan[]): number {
  const patterns = rules.filter((rule) => rule.kind === 'pattern');
  for (const { name, kind } of rules) {
    const what = kind === 'aggregate' ? 'an aggregate rule' : 'a rule that is only a NOT';
    if (kind !== 'pattern') tell(`note on ${name}: it is left out, since ${what} has no pattern and so no net`);
  }
  if (patterns.length === 0) {
    tell('There is no rule with a pattern, so there is no net to write.');
    return EXIT.failed;
  }
  print(exportPnml(patterns));
  return EXIT.done;
}
