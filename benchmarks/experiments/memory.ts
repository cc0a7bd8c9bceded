import type { EventAt, Experiment, Trial, Workload } from '../experiment.js';
import { randomBelow } from '../workloads/streams.js';
import { thousandKeys } from './scaling.js';

const EVENTS = 10_000_000;
const EVENTS_PER_KEY = 10;

function passing(events: number): Trial {
  return { kind: 'memory', workload: { ...thousandKeys, events } };
}

/** All but the last event wait in the window. The last matches the others of its key, which proves that they did. */
const held: Workload = {
  name: 'held',
  rules: `CONDITION (A AS a -> B AS b)[WindowSize:1d] AND b.value >= a.value AND b.level >= a.level
    PARTITION BY key ACTION`,
  events: EVENTS,
  stream:
    (events): EventAt =>
    (time) => {
      const key = time % (events / EVENTS_PER_KEY);
      if (time === events - 1) return { type: 'B', time, key, value: 100, level: 10 };
      return { type: 'A', time, key, value: randomBelow(100, time, 0), level: randomBelow(10, time, 1) };
    },
  expected: () => EVENTS_PER_KEY - 1,
};

export const memory: Experiment = {
  name: 'memory',
  title: 'Memory as events pass through a window, and as they pile up in one',
  rows: [
    {
      name: 'flat-memory',
      trials: { short: passing(EVENTS / 10), long: passing(EVENTS) },
      ratios: [{ measure: 'memoryBytes', of: 'long', over: ['short'], target: 'flatMemory' }],
    },
    {
      name: 'held-events',
      trials: { auto: { kind: 'memory', workload: held } },
      ratios: [{ measure: 'bytesPerEvent', of: 'auto', over: [], target: 'heldEvent' }],
    },
  ],
};
