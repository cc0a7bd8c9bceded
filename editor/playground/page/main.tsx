// The page's entry. It starts from a link, else from where this tab was, else from the first example.
import { render } from 'preact';
import { App } from './app.js';
import { Playground } from './state/playground.js';
import { type Example, savedIn, savedOf, store, stored } from './state/saved.js';

async function loadExamples(): Promise<Example[]> {
  const listed: Pick<Example, 'title'>[] = await (await fetch('examples.json')).json();
  return listed.map((example) => ({ title: example.title, ...savedOf(example) }));
}

/** The address then loses the link, or a reload would undo all later edits. */
async function followLink(playground: Playground): Promise<void> {
  const saved = await savedIn(location.hash);
  if (saved === undefined) return;
  playground.load(saved, true);
  history.replaceState(null, '', location.pathname);
}

/** Stores the user's own work, if there is any. False if it could not. */
function keep({ isOwn, saved, setAside }: Playground): boolean {
  const own = isOwn ? saved : setAside.value;
  return own === undefined || store(own);
}

const examples = await loadExamples();
const kept = stored();
const playground = new Playground(kept ?? examples[0], kept !== undefined);
await playground.attempt(followLink(playground));
addEventListener('hashchange', () => playground.attempt(followLink(playground)));
// A phone may close a hidden tab without notice.
addEventListener('visibilitychange', () => keep(playground));
addEventListener('beforeunload', (event) => {
  if (!keep(playground)) event.preventDefault();
});
document.body.replaceChildren();
render(<App playground={playground} examples={examples} />, document.body);
