/**
 * Prunes what each key holds, and gives the keys that stay. `prune` tells whether anything is left, and `arrivals`
 * counts what was added since the last sweep.
 */
export function sweptKeys<Key, Held>(
  byKey: Map<Key, Held>,
  arrivals: number,
  prune: (held: Held) => boolean,
): Map<Key, Held> {
  // While the same keys keep coming back, what is empty costs less to keep than to make anew.
  if (byKey.size <= 0.8 * arrivals) {
    byKey.forEach(prune);
    return byKey;
  }
  // Where they do not, most are gone, and a new map costs less than deleting each.
  const kept = new Map<Key, Held>();
  byKey.forEach((held, key) => {
    if (prune(held)) kept.set(key, held);
  });
  return kept;
}
