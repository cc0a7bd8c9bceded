// `PARTITION BY`, `MODE`, `LATEST` and `ONCE`.
import type { Identifier, LatestNode, OnceNode, PathNode, UntilNode } from '../../grammar/syntax.js';
import type { Path } from '../../values/name.js';
import { type EventRef, type Expr, type Latest, MODES, type Mode, type Once, type Until } from '../plan.js';
import { refuseNegated } from './actions.js';
import type { RuleContext } from './context.js';
import type { Expressions } from './expressions.js';
import { allMentions, mentionsOf } from './mentions.js';
import type { Shape } from './pattern.js';
import { quoteAll, suggest } from './report.js';
import { mapEvents, readingSelf } from './rewrite.js';
import type { Scope } from './scope.js';
import { amountOf } from './sizes.js';

export const SELF: EventRef = { of: 'self', latest: null };

export function analyseMode(node: Identifier | null, { options, report }: RuleContext): Mode {
  if (!node) return options.mode;
  const mode = MODES.find((candidate) => candidate === node.text.toLowerCase());
  if (mode) return mode;
  const help = suggest(node, MODES, `the modes are ${quoteAll(MODES)}`);
  report.error('unknown-mode', node.span, `there is no mode \`${node.text}\``, help);
  return options.mode;
}

/** The paths after `BY`, which are read from every event and so start at no alias. */
export function analyseKeyPaths(nodes: readonly PathNode[], shape: Shape, { names, report }: RuleContext): Path[] {
  return nodes.map((node) => {
    const alias = leadingName(node);
    if (alias !== null && shape.aliases.has(alias) && names.textAt(node.steps[0].span) === alias) {
      const rest = names.textAt({ start: node.steps[1].span.start, end: node.span.end });
      const message = `\`BY\` takes no alias, so this reads a property called \`${alias}\``;
      const fix = { span: node.span, text: rest };
      report.warning('alias-in-key', node.span, message, {
        hint: `write \`${rest}\`, or put \`${alias}\` in backticks if it is a property`,
        fix,
      });
    }
    return names.path(node.steps);
  });
}

/** The first step of a longer path, if it could be an alias. */
function leadingName({ steps }: PathNode): string | null {
  const [{ name, inverse }] = steps;
  return steps.length > 1 && name.kind === 'bare' && !inverse ? name.text : null;
}

export function analyseLatest(
  nodes: readonly LatestNode[],
  partition: readonly Path[],
  shape: Shape,
  scope: Scope,
  context: RuleContext,
): Latest[] {
  const { names, report } = context;
  return nodes.map(({ types, alias, before, by, span }, latest) => {
    const aliases = [...shape.aliases.keys()];
    if (shape.aliases.has(before.text)) scope.defineEvent(alias, { of: 'alias', alias: before.text, latest });
    else {
      const advice =
        aliases.length > 0 ? `the pattern has ${quoteAll(aliases)}` : 'name an event of the pattern with `AS`';
      const message = `\`BEFORE\` needs an alias of the pattern, and \`${before.text}\` is none`;
      report.error('unknown-alias', before.span, message, suggest(before, aliases, advice));
      scope.defineValue(alias, null);
    }
    const paths = by.length > 0 ? analyseKeyPaths(by, shape, context) : partition;
    return { types: names.types(types), alias: alias.text, before: before.text, by: paths, span };
  });
}

export function analyseOnce(node: OnceNode, defaultKey: readonly Expr[], shape: Shape, expressions: Expressions): Once {
  const key = node.per.length > 0 ? node.per.map((path) => perValue(path, shape, expressions)) : defaultKey;
  return {
    key,
    every: node.every && amountOf(node.every, expressions.context),
    until: node.until && analyseUntil(node.until, key, expressions),
    span: node.span,
  };
}

function perValue(node: PathNode, shape: Shape, expressions: Expressions): Expr {
  const alias = leadingName(node);
  const event = alias === null ? undefined : expressions.scope.event(alias);
  const path = expressions.context.names.path(event ? node.steps.slice(1) : node.steps);
  const value: Expr = { op: 'read', event: event ?? SELF, path, span: node.span };
  refuseNegated(value, shape, expressions);
  return value;
}

function analyseUntil({ types, alias, condition }: UntilNode, key: readonly Expr[], expressions: Expressions): Until {
  const { context, scope, aggregates } = expressions;
  const { report, names } = context;
  const own = alias?.text;
  const isAliasTaken = alias !== null && !scope.defineEvent(alias, { of: 'alias', alias: alias.text, latest: null });
  const expr = condition && !isAliasTaken ? report.attempt(() => expressions.analyse(condition)) : null;
  if (expr) {
    const mentions = mentionsOf(expr, aggregates.all);
    const foreign = [...allMentions(mentions)].find(([name]) => name !== own || mentions.aggregated.has(name));
    if (foreign) {
      report.error(
        'until-condition',
        foreign[1],
        'the condition of `UNTIL` reads only the event that re-arms the rule',
        {
          hint: 'use its own alias and no aggregate, as in `UNTIL Reading AS r AND r.v < 70`; `PER` matches its key',
        },
      );
    }
  }
  return {
    types: names.types(types),
    condition: expr && readingSelf(expr),
    key: key.map((value) => mapEvents(value, () => SELF)),
  };
}
