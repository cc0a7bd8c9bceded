import type { JSX } from 'preact';

const ICONS = {
  previous: 'M4 3v10M12 3.5 6.5 8l5.5 4.5z',
  next: 'M12 3v10M4 3.5 9.5 8 4 12.5z',
  back: 'M10 3 5 8l5 5',
  forward: 'm6 3 5 5-5 5',
  play: 'M5 3v10l8-5z',
  pause: 'M5.5 3v10M10.5 3v10',
  plus: 'M3 8h10M8 3v10',
  minus: 'M3 8h10',
  grow: 'M9.5 2.5h4v4M6.5 13.5h-4v-4M13.5 2.5l-4 4M2.5 13.5l4-4',
  close: 'm4 4 8 8M12 4l-8 8',
} as const;

interface IconButtonProps {
  readonly icon: keyof typeof ICONS;
  readonly label: string;
  /** Without it the button is greyed, but keeps the focus. */
  readonly onClick: (() => void) | false;
}

export function IconButton({ icon, label, onClick }: IconButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class="icon"
      title={label}
      aria-label={label}
      aria-disabled={!onClick}
      onClick={onClick || undefined}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

interface SelectProps<Value extends string> {
  readonly label: string;
  readonly value: Value | undefined;
  readonly choices: readonly Value[];
  /** What to call the choice of none, whose value is empty. */
  readonly none?: string;
  onChange(value: Value): void;
}

export function Select<Value extends string>({
  label,
  value,
  choices,
  none,
  onChange,
}: SelectProps<Value>): JSX.Element {
  return (
    <label class="field">
      <span>{label}</span>
      <select
        aria-label={label}
        value={value ?? ''}
        onChange={({ currentTarget }) => onChange(currentTarget.value as Value)}
      >
        {none !== undefined && <option value="">{none}</option>}
        {choices.map((choice) => (
          <option key={choice} value={choice}>
            {choice}
          </option>
        ))}
      </select>
    </label>
  );
}

interface TabsProps<Tab extends string> {
  readonly labels: Readonly<Record<Tab, string>>;
  readonly current: Tab;
  onChange(tab: Tab): void;
}

export function Tabs<Tab extends string>({ labels, current, onChange }: TabsProps<Tab>): JSX.Element {
  const tabs = Object.keys(labels) as Tab[];
  const onKeyDown = ({ key, currentTarget }: KeyboardEvent): void => {
    if (key !== 'ArrowLeft' && key !== 'ArrowRight') return;
    const index = (tabs.indexOf(current) + (key === 'ArrowLeft' ? tabs.length - 1 : 1)) % tabs.length;
    onChange(tabs[index]);
    (currentTarget as HTMLElement).querySelectorAll('button')[index].focus();
  };
  return (
    <div class="tabs" role="tablist" onKeyDown={onKeyDown}>
      {tabs.map((tab) => (
        <button
          key={tab}
          type="button"
          role="tab"
          aria-selected={tab === current}
          tabIndex={tab === current ? 0 : -1}
          onClick={() => onChange(tab)}
        >
          {labels[tab]}
        </button>
      ))}
    </div>
  );
}
