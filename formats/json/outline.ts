// The constant text of JSON objects: all but their arrays and plain values.

/** An object's text, in which a member stands for its value. */
export type Outline = readonly (string | OutlineMember)[];

export interface OutlineMember {
  readonly key: string;
  /** Null unless the value is an object. */
  readonly object: Outline | null;
  /** Whether the first of the objects had a string without escapes here. */
  readonly isText: boolean;
}

/** Trying an outline that fewer records have costs the others more than it saves. */
const LEAST_SHARE = 1 / 5;
/** A matcher for more would be too large for the optimiser. */
const MAX_MEMBERS = 200;
const MAX_CONSTANT_LENGTH = 5000;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]:,]|\s+|[^\s"{}[\]:,]+/g;

/** The outlines that many of these objects share, the commonest first. The texts are valid JSON. */
export function commonOutlines(texts: readonly string[]): Outline[] {
  const groups = new Map<string, Outline[]>();
  for (const outline of texts.map((text) => outlineOf(text.trim()))) {
    const likeness = JSON.stringify(outline, ['key', 'object']);
    if (outline !== undefined && !groups.get(likeness)?.push(outline)) groups.set(likeness, [outline]);
  }
  const common = [...groups.values()].filter(({ length }) => length >= LEAST_SHARE * texts.length);
  const outlines = common.sort((a, b) => b.length - a.length).map(([first]) => first);
  let members = 0;
  let length = 0;
  return outlines.filter((outline) => {
    members += keysIn(outline).length;
    length += lengthOf(outline);
    return members <= MAX_MEMBERS && length <= MAX_CONSTANT_LENGTH;
  });
}

export function keysIn(outline: Outline): string[] {
  return outline.flatMap((part) => (typeof part === 'string' ? [] : [part.key, ...keysIn(part.object ?? [])]));
}

export function depthOf(outline: Outline): number {
  return (
    1 + Math.max(0, ...outline.map((part) => (typeof part === 'string' || !part.object ? 0 : depthOf(part.object))))
  );
}

function lengthOf(outline: Outline): number {
  return outline.reduce((sum, part) => sum + (typeof part === 'string' ? part.length : lengthOf(part.object ?? [])), 0);
}

/** Undefined if an object has a key twice, or there are too many. */
function outlineOf(text: string): Outline | undefined {
  const tokens = text.match(TOKEN) ?? [];
  let next = 0;
  let members = 0;
  const object = (): Outline | undefined => {
    const parts: (string | OutlineMember)[] = [];
    const keys = new Set<string>();
    let constant = '';
    for (;;) {
      const token = tokens[next++];
      constant += token;
      if (token === '}') return [...parts, constant];
      if (token[0] !== '"') continue;
      const key: string = JSON.parse(token);
      if (keys.has(key) || ++members > MAX_MEMBERS) return undefined;
      keys.add(key);
      while (/^[\s:]/.test(tokens[next])) constant += tokens[next++];
      const isText = /^"[^\\]*$/.test(tokens[next]);
      const value = tokens[next] === '{' ? object() : skipValue();
      if (value === undefined) return undefined;
      parts.push(constant, { key, object: value, isText });
      constant = '';
    }
  };
  const skipValue = (): null => {
    let depth = 0;
    do {
      const token = tokens[next++];
      depth += +(token === '[') - +(token === ']');
    } while (depth > 0);
    return null;
  };
  return object();
}
