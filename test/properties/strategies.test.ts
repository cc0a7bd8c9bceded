import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replay, scenarios, similarRules } from '../../tools/testing/index.js';
import { agreement, cases } from './agreement.js';
import { check, DETECTORS } from './support.js';

test('every detector gives the detections of the reference, ids included, in every mode', () => {
  check(agreement(cases, DETECTORS), 400);
});

test('so does auto, which may mix detectors in one file', () => {
  check(agreement(cases, ['auto']), 150);
});

test('the reference itself is not changed by sweeps and restarts', () => {
  check(agreement(cases, ['reference']), 100);
});

test('sharing and pruning change no result', () => {
  const alone = { sharing: { filters: false, leaves: false, panes: false }, pruning: false };
  const property = fc.property(scenarios(similarRules()), (scenario) => {
    expect(replay(scenario, { strategy: 'tree', sweep: true })).toEqual(
      replay(scenario, { strategy: 'tree', ...alone }),
    );
  });
  check(property, 80);
});
