/** V8 copies a shorter slice anyway. */
const SHORTEST_SHARED_SLICE = 13;
const EXCERPT_LENGTH = 60;

/** A copy of a slice that does not keep the whole chunk alive. */
export function detached(slice: string): string {
  return slice.length < SHORTEST_SHARED_SLICE ? slice : ` ${slice}`.slice(1);
}

/** A piece of the input in quotes, short enough for a message. */
export function quoted(text: string): string {
  return `"${text.length > EXCERPT_LENGTH ? `${text.slice(0, EXCERPT_LENGTH)}…` : text}"`;
}
