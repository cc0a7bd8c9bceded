const GAP = 12;

/** Lays out each graph by itself, and stacks them. Graphviz loads on first use. */
export async function svgOf(graphs: readonly string[]): Promise<string> {
  const viz = await (await import('@viz-js/viz')).instance();
  const pictures = graphs.map((dot) => viz.renderString(dot, { format: 'svg' }).trimEnd());
  return pictures.length === 1 ? pictures[0] : stacked(pictures);
}

function stacked(pictures: readonly string[]): string {
  let [width, height] = [0, 0];
  const groups = pictures.map((picture) => {
    const [, ownWidth, ownHeight, content] =
      /<svg width="(\d+)pt" height="(\d+)pt"[^>]*>(.*)<\/svg>/s.exec(picture) ?? [];
    const rule = height > 0 ? `<line x2="100%" y1="${-GAP / 2}" y2="${-GAP / 2}" stroke="#cccccc"/>` : '';
    const group = `<g transform="translate(0 ${height})">${rule}${content}</g>`;
    width = Math.max(width, Number(ownWidth));
    height += Number(ownHeight) + GAP;
    return group;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}pt" height="${height}pt" viewBox="0 0 ${width} ${height}">`,
    '<rect width="100%" height="100%" fill="white"/>',
    ...groups,
    '</svg>',
  ].join('\n');
}
