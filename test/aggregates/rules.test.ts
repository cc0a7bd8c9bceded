import { describe, expect, test } from 'vitest';
import { AGGREGATE_FUNCTIONS } from '../../compiler/plan.js';
import { compile } from '../../index.js';

describe.each(['auto', 'reference'])('under %s', (strategy) => {
  /** The time and the values of each detection, drained. */
  function run(rules, events) {
    const found = [];
    const engine = compile(rules, { strategy }).start({
      onWarning() {},
      onDetection: (detection) => found.push(detection),
    });
    for (const [at, event] of events.entries()) engine.push({ type: 'A', time: at, ...event });
    engine.drain();
    return JSON.parse(JSON.stringify(found)).map(({ time, actions }) => ({
      at: Date.parse(time),
      ...actions[0].values,
    }));
  }

  function lastResult(aggregate, window, values) {
    const events = values.map((v) => ({ v }));
    return run(`CONDITION (A AS a)${window} ACTION call Out(result = ${aggregate})`, events).at(-1).result;
  }

  test.each([
    ['COUNT(a.v)', [1, false, null, 0], 2],
    ['SUM(a.v)', [1, '2', 'n/a', null], 3],
    ['SUM(a.v)', [0.1, 0.2, 0.3], 0.6],
    ['AVG(a.v)', [null], undefined],
    ['STDDEV(a.v)', [1e12 + 1, 1e12 + 2, 1e12 + 3], 1],
    ['STDDEV(a.v)', [0.1, 0.1, 0.1], 0],
    ['COUNT_DISTINCT(a.v)', [42, '42', '042'], 2],
    ['PERCENTILE(a.v, 50)', [4, 1, 3, 2], 2],
    ['PERCENTILE(a.v, 1.1)', Array.from({ length: 1000 }, (_, at) => at + 1), 11],
    ['MAX(a.v)', [new Date(5), new Date(2)], '1970-01-01T00:00:00.005Z'],
    ['MIN(a.v)', [new Date(5), 2], undefined],
    ['MAX_BY(TIME(a), a.v)', [1, 7, 7], '1970-01-01T00:00:00.001Z'],
    ['RISING(a.v)', [1, null, 2, 2], false],
  ])('%s, case %#', (aggregate, values, expected) => {
    const window = `[WindowSize:${values.length} events, StepSize:${values.length} events]`;
    expect(lastResult(aggregate, window, values)).toBe(expected);
  });

  test.each(['[WindowSize:3ms]', '[WindowSize:3 events]'])('a value that has left %s leaves no trace', (window) => {
    expect(lastResult('SUM(a.v)', window, [1e300, 1e16, 1, 1, 1])).toBe(3);
  });

  test('a group that stops is noticed once, and years without events are skipped', () => {
    const rule = 'CONDITION (A AS a)[WindowSize:2ms, StepSize:1ms] AND COUNT(a) < 1 ACTION call Out(v = a.v)';
    expect(run(rule, [{ v: 1 }, { v: 2, time: 1e12 }])).toEqual([
      { at: 2, v: 1 },
      { at: 1e12 + 2, v: 2 },
    ]);
  });

  test('rules over one stream give together what each gives alone', () => {
    const rules = [
      ['4ms', 'SUM(a.v)', ''],
      ['7ms', 'SUM(a.v)', ''],
      ['7ms', 'SUM(a.w)', ''],
      ['6ms', 'MAX(a.v)', ''],
      ['6ms', 'MAX(a.v)', 'AND a.v < 3'],
      ['6ms', 'MAX(a.v)', 'PARTITION BY w'],
      ['6ms', 'PERCENTILE(a.v, 20)', ''],
      ['9ms', 'PERCENTILE(a.v, 80)', ''],
    ].map(
      ([size, value, more], rule) =>
        `CONDITION (A AS a)[WindowSize:${size}, StepSize:3ms] ${more} ACTION call Out(rule = ${rule}, v = ${value})`,
    );
    const events = Array.from({ length: 40 }, (_, at) => ({
      time: at < 20 ? at : at + 50,
      v: (at * 7) % 5,
      w: at % 3,
    }));
    const together = run(rules.join('\n'), events).sort((a, b) => a.rule - b.rule);
    expect(together).toEqual(rules.flatMap((rule) => run(rule, events)));
  });
});

test.each([
  '',
  '[WindowSize:7ms]',
  '[WindowSize:7ms, StepSize:3ms]',
  '[WindowSize:7 events]',
  '[WindowSize:7 events, StepSize:3 events]',
])('every function goes on unchanged from a snapshot stored as JSON, with the window %j', (window) => {
  const second = (fn) => (fn === 'PERCENTILE' ? ', 50' : fn.endsWith('_BY') ? ', TIME(a)' : '');
  const values = AGGREGATE_FUNCTIONS.map((fn) => `v${fn} = ${fn}(a.v${second(fn)})`);
  const program = compile(`CONDITION (A AS a)${window} ACTION call Out(${values})`);
  const given = [1, 0.1, 2n ** 60n, 1e300, 7, 'text', 5, 5, 3, 8, 2, new Date(3), 4, 4, 9, 1, 7, 6, 2, 0.3];
  // A snapshot ends a pane, which may change the order of additions.
  const rounded = (name, value) => (name === 'vSTDDEV' ? value.toPrecision(12) : value);
  function detections(isRestarted) {
    const found = [];
    const options = { onWarning() {}, onDetection: (detection) => found.push(JSON.stringify(detection, rounded)) };
    let engine = program.start(options);
    for (const [time, v] of given.entries()) {
      engine.push({ type: 'A', time, v });
      if (isRestarted) engine = program.start({ ...options, snapshot: JSON.parse(JSON.stringify(engine.snapshot())) });
    }
    engine.drain();
    return found;
  }
  expect(detections(false).length).toBeGreaterThan(4);
  expect(detections(true)).toEqual(detections(false));
});

test('a value that an aggregate cannot use is reported for each rule that shares the panes', () => {
  const warnings = [];
  const rules = ['2ms', '4ms'].map(
    (size) => `CONDITION (A AS a)[WindowSize:${size}, StepSize:2ms] AND SUM(a.v) > 1 ACTION`,
  );
  const engine = compile(rules.join('\n')).start({ onWarning: (warning) => warnings.push(warning.message) });
  engine.push({ type: 'A', time: 0, v: 'n/a' });
  expect(warnings).toEqual([1, 2].map((n) => `Rule rule${n}: cannot take SUM of a string, so it is left out`));
});
