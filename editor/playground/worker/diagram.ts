import { drawingOf } from '../../../compiler/export/dot/export.js';
import type { RulePlan } from '../../../compiler/plan.js';
import { pictureOf } from '../../../tools/explain/picture.js';
import { svgOf } from '../../../tools/explain/svg.js';
import type { Diagram, Structure } from '../views.js';

/** A pattern's three drawings stand side by side, so they run downwards. */
export async function diagramOf(rule: RulePlan, structure: Structure): Promise<Diagram> {
  // The caption would stand three times on a page that has the rule already.
  const drawing = { ...drawingOf(rule, structure), lines: [] };
  const { dot } = pictureOf([drawing], rule.kind === 'pattern' ? 'TB' : 'LR');
  return { svg: await svgOf(dot), titles: new Map(drawing.nodes.map(({ id, title }) => [id, title])) };
}
