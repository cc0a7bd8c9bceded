import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replay, scenarios, similarRules } from '../../tools/testing/index.js';
import { check, DETECTORS, optionsFor, upkeep } from './support.js';

function agreement(cases, strategies) {
  return fc.property(cases, upkeep, (scenario, care) => {
    const expected = replay(scenario, { strategy: 'reference' });
    for (const strategy of strategies) {
      expect(replay(scenario, optionsFor(strategy, care, scenario.rules)), strategy).toEqual(expected);
    }
  });
}

test('every detector gives the detections of the reference, ids included, in every mode', () => {
  check(agreement(scenarios(), DETECTORS), 600, 100_000);
});

test('so does auto, which may mix detectors in one file', () => {
  check(agreement(scenarios(), ['auto']), 150);
});

test('the reference itself is not changed by sweeps and restarts', () => {
  check(agreement(scenarios(), ['reference']), 100);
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
