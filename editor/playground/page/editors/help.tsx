import { render } from 'preact';
import type { Hover } from '../../../service/index.js';

/** The only markup in the service's help: an escaped character, or code in backticks. */
const MARKUP = /(\\.|`[^`]+`)/;

export function helpElement({ code, help }: Pick<Hover, 'code' | 'help'>): HTMLElement {
  const element = document.createElement('div');
  const pieces = help.split(MARKUP).map((piece, index) => {
    if (index % 2 === 0) return piece;
    return piece.startsWith('`') ? <code key={index}>{piece.slice(1, -1)}</code> : piece.slice(1);
  });
  render(
    <div class="help">
      {code && <pre>{code}</pre>}
      {pieces}
    </div>,
    element,
  );
  return element;
}
