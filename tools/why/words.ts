import { TIME_UNITS } from '../../grammar/units.js';
import type { Reading } from './explanation.js';

/** Such as `1min 30s`. */
export function durationText(ms: number): string {
  let rest = ms;
  const parts = TIME_UNITS.flatMap((unit) => {
    const amount = unit.ms === 1 ? rest : Math.floor(rest / unit.ms);
    rest -= amount * unit.ms;
    return amount > 0 ? [`${amount}${unit.spellings[0]}`] : [];
  });
  return parts.join(' ') || '0s';
}

export function readingsText(readings: readonly Reading[]): string {
  return readings.map(({ text, value }) => `${text} is ${JSON.stringify(value)}`).join(', ');
}
