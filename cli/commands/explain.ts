import type { Drawing } from '../../compiler/export/dot/drawing.js';
import { writeDot } from '../../compiler/export/dot/write.js';
import { type Explanation, explain } from '../../tools/explain/explain.js';
import { pictureOf } from '../../tools/explain/picture.js';
import { svgOf } from '../../tools/explain/svg.js';
import { explanationText } from '../../tools/explain/text.js';
import { defineCommand } from '../command.js';
import { EXIT } from '../errors.js';
import { choice, text } from '../options.js';
import { loadProgram, PROGRAM_OPTIONS, rulesNamed } from '../program.js';
import { harmless, print, tell } from '../terminal.js';

const FORMATS = {
  text: explanationText,
  json: (explanation: Explanation): string => JSON.stringify(explanation, null, 2),
  dot: (explanation: Explanation): string => writeDot(drawingsIn(explanation)),
  svg(explanation: Explanation): Promise<string> {
    const { dot, omission } = pictureOf(drawingsIn(explanation));
    if (omission) tell(`note: ${harmless(omission)}. --rule NAME draws one rule, and --format dot has everything.`);
    return svgOf(dot);
  },
};

function drawingsIn({ rules }: Explanation): Drawing[] {
  return rules.map(({ structure }) => structure.drawing);
}

export const command = defineCommand({
  operands: 'RULES',
  description: `Says what each rule means, where its conditions apply, what bounds its state and how it runs.
As dot or svg, it draws the tree, automaton or net that runs.`,
  options: {
    format: choice('FORMAT', 'What to write (default text)', Object.keys(FORMATS) as (keyof typeof FORMATS)[]),
    rule: text('NAME', 'Explain only this rule'),
    ...PROGRAM_OPTIONS,
  },
  async run([file], values) {
    const { program, startOptions, close } = await loadProgram(file, values);
    try {
      const explanation = explain(program, rulesNamed(program, values.rule), startOptions);
      print(await FORMATS[values.format ?? 'text'](explanation));
      return EXIT.done;
    } finally {
      await close();
    }
  },
});
