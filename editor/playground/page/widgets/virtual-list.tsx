import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useSize } from './size.js';

interface Props {
  readonly label: string;
  readonly count: number;
  readonly selected: number | undefined;
  /** Rows from here on have not happened yet. */
  readonly future: number;
  readonly empty: string;
  row(index: number): ComponentChildren;
  onSelect(index: number): void;
}

const ROW_HEIGHT = 42;
const SPARE_ROWS = 4;

/** A list of any length, of which only the rows in sight exist. */
export function VirtualList({ label, count, selected, future, empty, row, onSelect }: Props): JSX.Element {
  const id = useId();
  const box = useRef<HTMLDivElement>(null);
  const { height } = useSize(box);
  const [scrolled, setScrolled] = useState(0);
  const page = Math.max(1, Math.floor(height / ROW_HEIGHT));
  const followed = selected ?? Math.max(0, future - 1);

  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const top = followed * ROW_HEIGHT;
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + ROW_HEIGHT - element.clientHeight));
    setScrolled(element.scrollTop);
  }, [followed, count]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const moves = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -count, End: count };
    const move = moves[event.key as keyof typeof moves];
    if (move === undefined || count === 0) return;
    event.preventDefault();
    onSelect(Math.max(0, Math.min(count - 1, (selected ?? (move > 0 ? future - 1 : future)) + move)));
  };

  const first = Math.max(0, Math.min(count, Math.floor(scrolled / ROW_HEIGHT)) - SPARE_ROWS);
  const shown = Array.from({ length: Math.min(count - first, page + 2 * SPARE_ROWS) }, (_, offset) => first + offset);
  return (
    <div
      ref={box}
      class="list"
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={selected !== undefined && shown.includes(selected) ? `${id}-${selected}` : undefined}
      data-empty={count === 0 ? empty : undefined}
      onScroll={({ currentTarget }) => setScrolled(currentTarget.scrollTop)}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: `${count * ROW_HEIGHT}px` }}>
        {shown.map((index) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list has the focus and the keys
          <div
            key={index}
            id={`${id}-${index}`}
            role="option"
            class={index >= future ? 'row future' : 'row'}
            style={{ top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` }}
            aria-selected={index === selected}
            aria-posinset={index + 1}
            aria-setsize={count}
            onClick={() => onSelect(index)}
          >
            {row(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
