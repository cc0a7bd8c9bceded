import type { JSX } from 'preact';
import { DataCard, RulesCard } from './editors/editors.js';
import { Header } from './header.js';
import { Results } from './results/results.js';
import type { Playground } from './state/playground.js';
import type { Example } from './state/saved.js';
import { IconButton } from './widgets/controls.js';

export function App({ playground, examples }: { playground: Playground; examples: readonly Example[] }): JSX.Element {
  const { alert } = playground;
  const dismiss = (): void => {
    alert.value = undefined;
  };
  return (
    <>
      <Header playground={playground} examples={examples} />
      {alert.value && (
        <p role="alert" class="notice error">
          {alert.value} <IconButton icon="close" label="Dismiss" onClick={dismiss} />
        </p>
      )}
      <main>
        <div class="sources">
          <RulesCard playground={playground} />
          <DataCard playground={playground} />
        </div>
        <Results playground={playground} />
      </main>
    </>
  );
}
