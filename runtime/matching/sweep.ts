/** The most keys for each arrival at which a map keeps its empty keys. */
const KEYS_TO_STAY = 0.8;
/** A new map has met only some of its keys. At the same limit it would keep and drop them by turns, which costs most. */
const KEYS_TO_SETTLE = 0.6;

const lasting = new WeakSet<object>();

/**
 * Prunes what each key holds, and gives the keys that stay. `prune` hears whether a key stays even if empty, and
 * tells whether anything is left. `arrivals` counts what was added since the last sweep.
 */
export function sweptKeys<Key, Held>(
  byKey: Map<Key, Held>,
  arrivals: number,
  prune: (held: Held, stays: boolean, key: Key) => boolean,
): Map<Key, Held> {
  // While the same keys keep coming back, what is empty costs less to keep than to make anew.
  if (byKey.size <= (lasting.has(byKey) ? KEYS_TO_STAY : KEYS_TO_SETTLE) * arrivals) {
    lasting.add(byKey);
    byKey.forEach((held, key) => void prune(held, true, key));
    return byKey;
  }
  // Where they do not, most are gone, and a new map costs less than deleting each.
  const kept = new Map<Key, Held>();
  byKey.forEach((held, key) => {
    if (prune(held, false, key)) kept.set(key, held);
  });
  return kept;
}
