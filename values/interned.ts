/** The equal string of which V8 keeps only one, as it does for an object's keys. */
export function interned(text: string): string {
  const holder = Object.create(null);
  holder[text] = null;
  return Object.keys(holder)[0];
}
