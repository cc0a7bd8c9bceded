import type { Log } from '../log.js';
import { messageOf } from '../refusal.js';
import type { Settings } from '../settings.js';
import type { Folder } from '../store/folder.js';
import { Clock } from './clock.js';
import { Rules, type Surroundings } from './rules.js';
import { State } from './state.js';

/** The state as it was after the last stored entry. It only reads the folder. A new folder has no rules yet. */
export async function recover(
  folder: Folder,
  settings: Settings,
  surroundings: Surroundings,
  log: Log,
): Promise<State> {
  const { snapshots, journal } = folder;
  const clock = new Clock(settings.clock);
  const damage: string[] = [];
  try {
    const saved = await snapshots.load((message) => damage.push(message));
    const state = saved
      ? await State.restore(saved, clock, surroundings)
      : new State(Rules.first({ ...settings.setup, source: '' }, surroundings), clock, surroundings);
    for await (const entry of journal.after(snapshots.position)) await state.replay(entry);
    for (const message of damage) log.error(`${message}. Nothing is lost: the journal was replayed from before it`);
    if (journal.length > 0) log.info({ entries: journal.length - snapshots.position }, 'recovered');
    return state;
  } catch (error) {
    const causes = [...damage, messageOf(error)].join('; ');
    const remedy = 'Nothing was deleted. Restore the folder from a backup, or start afresh with another --data';
    throw new Error(`cannot recover from the data folder ${settings.folder}: ${causes}. ${remedy}`, { cause: error });
  }
}
