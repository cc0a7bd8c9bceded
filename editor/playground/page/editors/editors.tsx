// The left side: the rules, and below them the events, the knowledge and how they are read.
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { MODES } from '../../../../compiler/plan.js';
import { isRdfFormat } from '../../../../formats/rdf/syntaxes.js';
import { INPUT_FORMATS } from '../../../../formats/table.js';
import { formatOf } from '../../format.js';
import { HISTORY_FORMAT, type TextFile } from '../../project.js';
import type { Playground } from '../state/playground.js';
import { Select, Tabs } from '../widgets/controls.js';
import { type DataPart, partsOf } from './files.js';
import { ruleLanguage } from './language.js';
import { Options } from './options.js';
import { TextEditor } from './text-editor.js';

interface Props {
  readonly playground: Playground;
}

const TAB_LABELS = { events: 'Events', knowledge: 'Knowledge', options: 'Options' };
const FORMAT_NAMES = INPUT_FORMATS.map(({ name }) => name);
const FORMATS = { events: [...FORMAT_NAMES, HISTORY_FORMAT], knowledge: FORMAT_NAMES.filter(isRdfFormat) };
const HINTS = {
  events: 'Paste or drop CSV, JSON or RDF, or type a history:\nStopped@0s{car: 7} Locked@5s{car: 7}',
  knowledge: 'Paste or drop RDF with facts and a schema.',
};

export function RulesCard({ playground }: Props): JSX.Element {
  const { rules, mode } = playground.project.value;
  const format = async (): Promise<void> => {
    const formatted = await playground.editorWorker.ask('format', [rules]);
    if (playground.project.value.rules === rules) playground.edit({ rules: formatted });
  };
  return (
    <section class="card rules">
      <div class="bar">
        <h2>Rules</h2>
        <Select
          label="Default mode"
          value={mode}
          choices={MODES}
          onChange={(chosen) => playground.edit({ mode: chosen })}
        />
        <button type="button" onClick={() => playground.attempt(format())}>
          Format
        </button>
      </div>
      <TextEditor
        label="Rules"
        hint="RULE Name CONDITION A -> B ACTION new C()"
        text={rules}
        extend={() => ruleLanguage(playground)}
        onChange={(text) => playground.edit({ rules: text })}
      />
    </section>
  );
}

export function DataCard({ playground }: Props): JSX.Element {
  const project = playground.project.value;
  const [tab, setTab] = useState<keyof typeof TAB_LABELS>('events');
  const [chosenName, chooseName] = useState('');
  const picker = useRef<HTMLInputElement>(null);
  const part = tab === 'options' ? 'events' : tab;
  const open = (files: readonly File[]): Promise<void> =>
    playground.attempt(partsOf(files, part).then((parts) => playground.open(parts)));
  useDrop(open);
  const shown = project.events.find(({ name }) => name === chosenName) ?? project.events[0];
  const files = { events: shown, knowledge: project.knowledge };
  const change = (own: DataPart, fields: Partial<TextFile>): void => {
    const file = { ...files[own], ...fields };
    playground.edit(
      own === 'knowledge' ? { knowledge: file } : { events: project.events.with(project.events.indexOf(shown), file) },
    );
  };
  const editor = (own: DataPart): JSX.Element => (
    <TextEditor
      key={`${own} ${files[own].name}`}
      label={TAB_LABELS[own]}
      hint={HINTS[own]}
      text={files[own].text}
      hidden={tab !== own}
      onChange={(text) => change(own, { text })}
    />
  );
  const file = files[part];
  const names = part === 'events' ? project.events.map(({ name }) => name) : [];
  return (
    <section class="card data">
      <div class="bar">
        <Tabs labels={TAB_LABELS} current={tab} onChange={(chosen) => setTab(chosen)} />
        <button type="button" onClick={() => picker.current?.click()}>
          Open…
        </button>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            open([...(currentTarget.files ?? [])]);
            currentTarget.value = '';
          }}
        />
      </div>
      {editor('events')}
      {editor('knowledge')}
      {tab === 'options' ? (
        <Options playground={playground} />
      ) : (
        <div class="bar foot">
          {names.length > 1 ? (
            <Select label="File" value={file.name} choices={names} onChange={(name) => chooseName(name)} />
          ) : (
            <span class="name">{file.name}</span>
          )}
          <Select
            label="Read as"
            value={file.format}
            choices={FORMATS[part]}
            none={file.text === '' ? 'auto' : `auto (${formatOf({ ...file, format: '' })})`}
            onChange={(format) => change(part, { format })}
          />
        </div>
      )}
    </section>
  );
}

/** Takes files dropped anywhere on the page, before an editor can paste them in. */
function useDrop(onFiles: (files: readonly File[]) => void): void {
  useEffect(() => {
    const take = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.type === 'drop') onFiles([...event.dataTransfer.files]);
    };
    const listening = new AbortController();
    for (const type of ['dragover', 'drop'] as const)
      addEventListener(type, take, { capture: true, signal: listening.signal });
    return () => listening.abort();
  });
}
