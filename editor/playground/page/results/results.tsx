import type { JSX } from 'preact';
import { counted } from '../../../../values/display.js';
import type { History } from '../state/history.js';
import type { Playground } from '../state/playground.js';
import { Timeline } from '../timeline/timeline.js';
import { Transport } from '../timeline/transport.js';
import { Tabs } from '../widgets/controls.js';
import { DetectionList, EventList } from './lists.js';
import { Modes } from './modes.js';
import { Structures } from './structures.js';
import { Why } from './why.js';

const TAB_LABELS = { structures: 'Tree, automaton and net', modes: 'The five modes' };

/** While there is an error, the last good run stays in sight, greyed. */
export function Results({ playground }: { playground: Playground }): JSX.Element {
  const { answer, error, isPending } = playground.history;
  return (
    <section class="results" aria-label="Results" aria-busy={isPending.value}>
      <div role="status" class="notices">
        {error.value && <p class="notice error">{error.value}</p>}
        {!error.value && answer.value && <Notices playground={playground} history={answer.value} />}
      </div>
      {answer.value && (
        <div class="views" inert={error.value !== undefined}>
          <Views playground={playground} history={answer.value} />
        </div>
      )}
    </section>
  );
}

interface Props {
  readonly playground: Playground;
  readonly history: History;
}

function Notices({ playground, history: { run } }: Props): JSX.Element {
  return (
    <>
      {run.notices.map(({ severity, text }, place) => (
        <p key={place} class={`notice ${severity}`}>
          {text}
        </p>
      ))}
      {run.waiting > 0 && (
        <p class="notice">
          The clock stops at the last event, with {counted(run.waiting, 'deadline or window', 'deadlines or windows')}{' '}
          still open.{' '}
          <button type="button" class="link" onClick={() => playground.edit({ drain: true })}>
            Run it on
          </button>
        </p>
      )}
    </>
  );
}

function Views({ playground, history }: Props): JSX.Element {
  const { cursor, tab } = playground;
  const why = playground.why.answer.value;
  const Panel = tab.value === 'modes' ? Modes : Structures;
  const choose = (chosen: typeof tab.value): void => {
    tab.value = chosen;
  };
  return (
    <>
      <Transport history={history} cursor={cursor} />
      <Timeline history={history} cursor={cursor} why={why} />
      <div class="details">
        <EventList history={history} cursor={cursor} />
        <DetectionList history={history} cursor={cursor} />
        <Why playground={playground} history={history} />
      </div>
      <div class="card inside">
        <Tabs labels={TAB_LABELS} current={tab.value} onChange={choose} />
        <div role="tabpanel" aria-label={TAB_LABELS[tab.value]}>
          <Panel playground={playground} history={history} />
        </div>
      </div>
    </>
  );
}
