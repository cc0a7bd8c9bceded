// The events and the detections, row by row.
import type { JSX } from 'preact';
import type { ActionJson, DetectionJson } from '../../../../index.js';
import { localName } from '../../../../values/name.js';
import type { DetectionTable } from '../../views.js';
import type { Cursor } from '../state/cursor.js';
import { countBelow, detectionAt, type History } from '../state/history.js';
import { typeColour } from '../timeline/lanes.js';
import { VirtualList } from '../widgets/virtual-list.js';

interface Props {
  readonly history: History;
  readonly cursor: Cursor;
}

const IDS_SHOWN = 8;
const QUOTED_IRI = /"(https?:\/\/[^\s"]+)"/g;

export function EventList({ history, cursor }: Props): JSX.Element {
  const { ids, types, typeNames, times, values } = history.run.events;
  const position = cursor.position.value;
  const row = (index: number): JSX.Element => (
    <>
      <div>
        <i class="dot" style={{ background: typeColour(types[index]) }} />
        <b>{typeNames[types[index]]}</b>
        <span class="chip" title={ids[index]}>
          {history.label(ids[index])}
        </span>
        <time>{history.clock(times[index])}</time>
      </div>
      <p title={values[index]}>{values[index]}</p>
    </>
  );
  return (
    <section class="card">
      <h2>
        Events <span class="count">{ids.length.toLocaleString('en')}</span>
      </h2>
      <VirtualList
        label="Event list"
        count={ids.length}
        selected={position >= 1 && position <= ids.length ? position - 1 : undefined}
        future={position}
        empty="Paste or drop CSV, JSON or RDF."
        row={row}
        onSelect={(index) => cursor.goTo(index + 1)}
      />
    </section>
  );
}

export function DetectionList({ history, cursor }: Props): JSX.Element {
  const { detections } = history.run;
  const row = (index: number): JSX.Element => {
    const detection = detectionAt(detections, index);
    const actions = detection.actions.map(actionText).join(' ') || subjectText(history, detection);
    return (
      <>
        <div>
          <i class="dot diamond" />
          <b>{detection.rule}</b>
          <time>{history.clock(detections.times[index])}</time>
        </div>
        <p title={actions}>{actions.replace(QUOTED_IRI, (_, iri) => localName(iri) || iri)}</p>
      </>
    );
  };
  return (
    <section class="card">
      <h2>
        Detections <DetectionCount detections={detections} />
      </h2>
      <VirtualList
        label="Detection list"
        count={detections.json.length}
        selected={cursor.detection.value}
        future={countBelow(detections.positions, cursor.position.value + 1)}
        empty="No rule fired."
        row={row}
        onSelect={(index) => cursor.showDetection(index)}
      />
    </section>
  );
}

export function DetectionCount({ detections: { total, json } }: { detections: DetectionTable }): JSX.Element {
  return (
    <>
      <span class="count">{total.toLocaleString('en')}</span>
      {json.length < total && <small>the first {json.length.toLocaleString('en')} are shown</small>}
    </>
  );
}

/** A detection's events, or else its window. */
export function subjectText(history: History, { events = [], window }: DetectionJson): string {
  if (window) return `${history.clock(Date.parse(window.start))} to ${history.clock(Date.parse(window.end))}`;
  return idsText(history, events);
}

export function idsText(history: History, ids: readonly string[]): string {
  const shown = ids.slice(0, IDS_SHOWN).map((id) => history.label(id));
  return [...shown, ...(ids.length > IDS_SHOWN ? [`+${ids.length - IDS_SHOWN}`] : [])].join(' ');
}

export function actionText(action: ActionJson): string {
  const values = Object.entries(action.values).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  return `${action.new ?? action.call}(${values.join(', ')})`;
}
