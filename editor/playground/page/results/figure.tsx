import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

interface Props {
  /** As Graphviz writes it. */
  readonly svg: string;
  readonly label: string;
  readonly badges: readonly { readonly node: string; readonly badge: string }[];
}

/** In percent of the picture, so that it holds at any size. */
type Spot = { readonly left: string; readonly top: string };

/** A drawing, with badges on some of its nodes. They are no part of it, and so stay readable when it is small. */
export function Figure({ svg, label, badges }: Props): JSX.Element {
  const picture = useRef<HTMLDivElement>(null);
  const [layout, setLayout] = useState({ width: 0, height: 0, spots: new Map<string, Spot>() });

  useLayoutEffect(() => {
    const root = parsed(svg);
    picture.current?.replaceChildren(root);
    const { width, height } = root.viewBox.baseVal;
    setLayout({
      width,
      height,
      spots: new Map(nodesIn(root).map((node) => [node.dataset.node ?? '', spotOf(node, root)])),
    });
  }, [svg]);

  useLayoutEffect(() => {
    for (const element of nodesIn(picture.current as HTMLElement)) {
      element.classList.toggle(
        'holding',
        badges.some(({ node }) => node === element.dataset.node),
      );
    }
  });

  return (
    <div class="figure" role="img" aria-label={label} style={{ '--width': layout.width, '--height': layout.height }}>
      <div ref={picture} />
      {badges.map(({ node, badge }) => (
        <span key={node} class="badge" data-node={node} style={layout.spots.get(node)}>
          {badge}
        </span>
      ))}
    </div>
  );
}

/** Three drawings have the same ids, which one page must not. */
function parsed(svg: string): SVGSVGElement {
  const root = new DOMParser().parseFromString(svg, 'image/svg+xml').querySelector('svg') as SVGSVGElement;
  for (const node of nodesIn(root)) node.dataset.node = node.id;
  for (const element of root.querySelectorAll('[id]')) element.removeAttribute('id');
  for (const title of root.querySelectorAll('title')) title.remove();
  return root;
}

function nodesIn(parent: Element): SVGGElement[] {
  return [...parent.querySelectorAll<SVGGElement>('g.node')];
}

/** The middle of the node's lower edge. Graphviz draws upwards from the bottom, and moves the whole into view. */
function spotOf(node: SVGGElement, root: SVGSVGElement): Spot {
  const { x, y, width, height } = node.getBBox();
  const move = root.querySelector<SVGGElement>('g.graph')?.transform.baseVal.consolidate()?.matrix;
  const point = new DOMPoint(x + width / 2, y + height).matrixTransform(move);
  const whole = root.viewBox.baseVal;
  return { left: `${(100 * point.x) / whole.width}%`, top: `${(100 * point.y) / whole.height}%` };
}
