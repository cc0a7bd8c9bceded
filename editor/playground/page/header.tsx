import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Playground } from './state/playground.js';
import { type Example, fragmentOf } from './state/saved.js';
import { IconButton, Select } from './widgets/controls.js';

interface Props {
  readonly playground: Playground;
  readonly examples: readonly Example[];
}

export function Header({ playground, examples }: Props): JSX.Element {
  const { project, history, setAside } = playground;
  const { rules, events } = project.value;
  const current = examples.find(({ project: own }) => own.rules === rules && own.events === events);
  const earlier = setAside.value;
  return (
    <header>
      <h1>
        <img src="icon.svg" alt="" /> Cepra <span>playground</span>
      </h1>
      <Select
        label="Example"
        value={current?.title}
        choices={examples.map(({ title }) => title)}
        none={current ? undefined : 'Your own'}
        onChange={(chosen) => playground.load(examples.find(({ title }) => title === chosen) as Example, false)}
      />
      {earlier && (
        <button type="button" class="link" onClick={() => playground.load(earlier, true)}>
          Back to what you had
        </button>
      )}
      <div class="running">
        {history.isPending.value && (
          <>
            Running…
            <button type="button" onClick={() => history.stop()}>
              Stop
            </button>
          </>
        )}
      </div>
      <Share playground={playground} />
    </header>
  );
}

function Share({ playground }: Pick<Props, 'playground'>): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [link, setLink] = useState({ address: '', isCopied: false });
  const share = async (): Promise<void> => {
    const address = new URL(await fragmentOf(playground.saved), location.href).href;
    const isCopied = await navigator.clipboard?.writeText(address).then(
      () => true,
      () => false,
    );
    setLink({ address, isCopied });
    dialog.current?.showModal();
  };
  return (
    <>
      <button type="button" class="primary" onClick={() => playground.attempt(share())}>
        Share
      </button>
      <dialog ref={dialog} aria-label="Share">
        <h2>{link.isCopied ? 'The link is copied' : 'Copy this link'}</h2>
        <p>
          It holds the rules, the events, the knowledge and your place in the run. Whoever has it can read them all.
        </p>
        <input
          type="text"
          aria-label="Link"
          readOnly
          value={link.address}
          onFocus={({ currentTarget }) => currentTarget.select()}
        />
        <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
      </dialog>
    </>
  );
}
