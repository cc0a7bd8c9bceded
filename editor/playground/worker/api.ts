// All that the page can ask of a worker. Arguments and answers are plain data.
import type { Mode, RulePlan } from '../../../compiler/plan.js';
import type { Diagnostic } from '../../../index.js';
import type { Explanation } from '../../../tools/why/index.js';
import { type Completions, Glossary, type Hover, RuleDocument } from '../../service/index.js';
import type { Project } from '../project.js';
import type { DetectionTable, Diagram, Frame, Run, Structure } from '../views.js';
import { diagramOf } from './diagram.js';
import { glossaryOf, type Sample } from './glossary.js';
import { oxigraphFor } from './oxigraph.js';
import { Session } from './session.js';

export type Method = keyof Api;

export interface Request {
  readonly method: Method;
  readonly args: readonly unknown[];
}

export type Reply = { readonly result: unknown } | { readonly error: string };

export class Api {
  #session!: Session;
  #glossary = new Glossary();

  /** Comes before `run`, `frame`, `inMode` and `why`. */
  async open(project: Project): Promise<void> {
    this.#session = await Session.open(project);
  }

  run(): Run {
    return this.#session.run();
  }

  frame(rule: string, structure: Structure, position: number): Frame {
    return this.#session.frame(rule, structure, position);
  }

  inMode(rule: string, mode: Mode): DetectionTable {
    return this.#session.inMode(rule, mode);
  }

  why(rule: string, event: string | undefined): Explanation {
    return this.#session.why(rule, event);
  }

  diagram(rule: RulePlan, structure: Structure): Promise<Diagram> {
    return diagramOf(rule, structure);
  }

  /** Gives `diagnostics`, `complete` and `hover` the names in the user's data. */
  async learn(sample: Sample): Promise<void> {
    this.#glossary = await glossaryOf(sample);
  }

  async diagnostics(rules: string): Promise<Diagnostic[]> {
    return new RuleDocument(rules, { glossary: this.#glossary, oxigraph: await oxigraphFor(rules) }).diagnostics();
  }

  complete(rules: string, offset: number): Completions {
    return new RuleDocument(rules, { glossary: this.#glossary }).complete(offset);
  }

  hover(rules: string, offset: number): Hover | null {
    return new RuleDocument(rules, { glossary: this.#glossary }).hover(offset);
  }

  format(rules: string): string {
    const formatted = new RuleDocument(rules).format();
    if (formatted === null) throw new Error('Rules with a syntax error cannot be formatted.');
    return formatted;
  }
}
