// The page's state: the project, the cursor, and all that workers compute from them.
import { batch, computed, signal } from '@preact/signals';
import { MODES } from '../../../../compiler/plan.js';
import type { Span } from '../../../../grammar/syntax.js';
import type { Explanation } from '../../../../tools/why/index.js';
import type { Project } from '../../project.js';
import { type Diagram, type Frame, STRUCTURES, type Structure } from '../../views.js';
import type { Request } from '../../worker/api.js';
import { Cursor } from './cursor.js';
import { detectionAt, History } from './history.js';
import { pause, Query } from './query.js';
import { Remote } from './remote.js';
import type { Saved, Tab } from './saved.js';

const TYPING_PAUSE_MS = 250;

export class Playground {
  readonly project;
  readonly tab = signal<Tab>('structures');
  /** A message about the last thing that the user did. */
  readonly alert = signal<string | undefined>(undefined);
  /** The part of the rules that the editor is asked to show. */
  readonly revealed = signal<Span | undefined>(undefined);
  /** The user's own work, while an example, a link or files stand in its place. */
  readonly setAside = signal<Saved | undefined>(undefined);

  /** For what needs no events. The other two workers each hold the input, so that a slow why-not delays no step. */
  readonly editorWorker = new Remote();
  private readonly engineWorker = new Remote();
  private readonly analysisWorker = new Remote();

  readonly history: Query<History>;
  readonly cursor: Cursor;
  readonly why: Query<Explanation>;
  readonly structures;
  readonly modes;

  constructor(
    { project, choice, tab }: Saved,
    /** False for an example as it came. */
    public isOwn: boolean,
  ) {
    this.project = signal(project);
    this.tab.value = tab;
    this.history = new Query((signal) => this.run(this.project.value, signal));
    this.cursor = new Cursor(this.history.answer);
    this.cursor.choice.value = choice;
    this.structures = STRUCTURES.map((structure) => ({
      structure,
      diagram: this.diagramQuery(structure),
      frame: this.frameQuery(structure),
    }));
    this.why = this.whyQuery();
    this.modes = MODES.map((mode) => ({
      mode,
      detections: new Query((signal) => {
        const [history, rule] = [this.history.answer.value, this.cursor.rule.value];
        if (!history || rule?.kind !== 'pattern' || this.tab.value !== 'modes') return undefined;
        return this.analysisWorker.ask('inMode', [rule.name, mode], { signal, opening: history.opening });
      }),
    }));
  }

  get saved(): Saved {
    return { project: this.project.peek(), choice: this.cursor.choice.peek(), tab: this.tab.peek() };
  }

  edit(change: Partial<Project>): void {
    this.isOwn = true;
    this.project.value = { ...this.project.peek(), ...change };
  }

  /** Puts files in the place of what was there. */
  open(parts: Partial<Project>): void {
    const { project, tab } = this.saved;
    this.load({ project: { ...project, ...parts }, choice: {}, tab }, true);
  }

  load({ project, choice, tab }: Saved, isOwn: boolean): void {
    batch(() => {
      if (this.isOwn) this.setAside.value = this.saved;
      else if (this.setAside.value?.project === project) this.setAside.value = undefined;
      this.isOwn = isOwn;
      this.project.value = project;
      this.history.answer.value = undefined;
      this.cursor.choice.value = choice;
      this.cursor.isPlaying.value = false;
      this.tab.value = tab;
    });
  }

  /** Shows the failure of something that the user asked for. */
  async attempt(action: Promise<unknown>): Promise<void> {
    this.alert.value = undefined;
    await action.catch(({ message }: Error) => {
      this.alert.value = message;
    });
  }

  private async run(project: Project, signal: AbortSignal): Promise<History> {
    await pause(this.history?.answer.peek() ? TYPING_PAUSE_MS : 0);
    const opening: Request = { method: 'open', args: [project] };
    return new History(await this.engineWorker.ask('run', [], { signal, opening }), project, opening);
  }

  private diagramQuery(structure: Structure): Query<Diagram> {
    return new Query((signal) => {
      const rule = this.cursor.rule.value;
      return rule && this.editorWorker.ask('diagram', [rule, structure], { signal });
    });
  }

  private frameQuery(structure: Structure): Query<Frame> {
    return new Query((signal) => {
      const [history, rule] = [this.history.answer.value, this.cursor.rule.value];
      if (!history || !rule || this.tab.value !== 'structures') return undefined;
      const position = this.cursor.position.value;
      return this.engineWorker.ask('frame', [rule.name, structure, position], { signal, opening: history.opening });
    });
  }

  private whyQuery(): Query<Explanation> {
    const subject = computed(() => this.subject());
    return new Query((signal) => {
      const [history, rule] = [this.history.answer.value, this.cursor.rule.value];
      if (!history || !rule) return undefined;
      return this.analysisWorker.ask('why', [rule.name, subject.value], { signal, opening: history.opening });
    });
  }

  /** The id of the detection or event to explain. Without one, it is the rule as a whole. */
  private subject(): string | undefined {
    const { choice, detection, position } = this.cursor;
    const run = this.history.answer.value?.run;
    const isEventChosen = choice.value.position !== undefined && choice.value.detection === undefined;
    const event = isEventChosen ? run?.events.ids[position.value - 1] : undefined;
    return (
      event ?? (run && detection.value !== undefined ? detectionAt(run.detections, detection.value).id : undefined)
    );
  }
}
