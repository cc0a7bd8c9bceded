import type { CompileOptions } from '../../index.js';
import type { Experiment, Row, Workload } from '../experiment.js';
import { numberedRules, pairRules } from '../workloads/rules.js';
import { randomStream } from '../workloads/streams.js';

function gainRow(
  name: string,
  rules: string,
  sharing: CompileOptions['sharing'],
  strategy: CompileOptions['strategy'],
): Row {
  const workload: Workload = { name, rules, stream: randomStream(), events: 200_000 };
  return {
    name,
    trials: {
      shared: { kind: 'library', workload, options: { strategy } },
      apart: { kind: 'library', workload, options: { strategy, sharing } },
    },
    ratios: [{ measure: 'speed', of: 'shared', over: ['apart'] }],
  };
}

const commonPrefix = numberedRules(
  50,
  (n) => `(A AS a -> B AS b -> C AS c)[WindowSize:5s] AND b.value > a.value AND c.value = ${n} PARTITION BY key`,
);

const commonStream = numberedRules(
  50,
  (n) => `(A AS a)[WindowSize:${30 + 5 * (n % 5)}s, StepSize:5s] AND AGGREGATE(a, 'value', {a.type}, AVG) > ${n + 25}`,
);

export const sharing: Experiment = {
  name: 'sharing',
  title: 'What rules gain by sharing work',
  rows: [
    gainRow('filter-index', pairRules(100), { filters: false }, 'auto'),
    gainRow('shared-leaves', commonPrefix, { leaves: false }, 'tree'),
    gainRow('shared-panes', commonStream, { panes: false }, 'auto'),
  ],
};
