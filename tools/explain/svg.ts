/** Lays out DOT. Graphviz loads on first use. */
export async function svgOf(dot: string): Promise<string> {
  const { instance } = await import('@viz-js/viz');
  return (await instance()).renderString(dot, { format: 'svg' }).trimEnd();
}
