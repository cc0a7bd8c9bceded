// Changes to the rules or the input that must change no detection.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from '../../grammar/parse.js';
import { printFile } from '../../grammar/print.js';
import { aggregateRuleSketch, patternRuleSketch, writeRule } from '../../tools/testing/arbitraries/rules.js';
import { histories, replay, ruleFiles, scenarios, similarRules } from '../../tools/testing/index.js';
import { anyStrategy, check, optionsFor, upkeep } from './support.js';

const fractions = fc.infiniteStream(fc.noBias(fc.constantFrom(0, 0.25, 0.5, 1)));

describe('keys are independent', () => {
  const twoKeys = histories({ maxLength: 24 }).map((events) => events.map((e) => ({ ...e, k: e.k === 1 ? 1 : 2 })));
  const partitioned = fc.oneof(patternRuleSketch(4), aggregateRuleSketch).map((rule) =>
    writeRule({
      ...rule,
      partition: 'PARTITION BY k',
      once: rule.once && { ...rule.once, per: null },
      latest: rule.latest && { ...rule.latest, by: null },
    }),
  );
  // An OR may leave a slot outside the equalities, and a counted window numbers the events of all keys.
  const joined = patternRuleSketch(4)
    .filter(({ pattern, wait }) => !JSON.stringify([pattern, wait]).includes('"OR"'))
    .map((rule) => ({ ...rule, window: rule.window && { ...rule.window, unit: 's' }, once: null, latest: null }))
    .map((rule) => writeRule({ ...rule, key: { shape: 'star', inGaps: true, odd: null } }))
    .filter((text) => / AS [er]\d.* AS [er]\d/.test(text));

  function expectIndependence(scenario, strategy, view) {
    const run = (events) => replay({ ...scenario, events, drain: true }, { strategy }).map(view);
    const together = run(scenario.events);
    const apart = [1, 2].map((key) => run(scenario.events.filter(({ k }) => k === key)));
    expect(together).toHaveLength(apart.flat().length);
    for (const alone of apart) expect(together.filter(({ id }) => alone.some((own) => own.id === id))).toEqual(alone);
  }

  test.each([
    ['PARTITION BY', partitioned],
    ['equalities', joined],
  ])('under %s, ids included', (_, rules) => {
    const property = fc.property(scenarios(rules, twoKeys), anyStrategy, (scenario, strategy) =>
      expectIndependence(scenario, strategy, (detection) => detection),
    );
    check(property, 50);
  });

  test('where events come without ids', () => {
    const nameless = twoKeys.map((events) => events.map(({ id: _, ...event }) => event));
    const rules = fc.oneof(partitioned, joined);
    const property = fc.property(scenarios(rules, nameless), anyStrategy, (scenario, strategy) =>
      expectIndependence(scenario, strategy, ({ id, time }) => ({ id, time })),
    );
    check(property, 50);
  });
});

test('no two detections have one id', () => {
  const property = fc.property(scenarios(), anyStrategy, (scenario, strategy) => {
    const ids = replay(scenario, { strategy }).map(({ id }) => id);
    expect(ids).toEqual([...new Set(ids)]);
  });
  check(property, 50);
});

test('shifting time by whole steps shifts the detections', () => {
  const EVERY_STEP = 360_000;
  /** Ids hold the time, so made events are named by their order. */
  function relativeTo(origin, detections) {
    const made = [];
    return JSON.stringify(detections, (key, value) => {
      if (key === 'id') return undefined;
      if (['time', 'start', 'end'].includes(key)) return Date.parse(value) - origin;
      if (typeof value !== 'string' || !value.startsWith('urn:')) return value;
      if (!made.includes(value)) made.push(value);
      return made.indexOf(value);
    });
  }
  const shifts = fc.integer({ min: -5e6, max: 5e6 }).map((steps) => steps * EVERY_STEP);
  const property = fc.property(scenarios(), anyStrategy, shifts, (scenario, strategy, shift) => {
    const events = scenario.events.map((event) => ({ ...event, time: event.time + shift }));
    const shifted = replay({ ...scenario, events }, { strategy });
    expect(relativeTo(shift, shifted)).toBe(relativeTo(0, replay(scenario, { strategy })));
  });
  check(property, 60);
});

test('other rules, however alike, change nothing for a rule', () => {
  const files = fc.tuple(similarRules(), ruleFiles(), fc.nat()).map(([family, others, at]) => {
    const lines = family.split('\n').map((rule, i, all) => (i === at % all.length ? `RULE Mine ${rule}` : rule));
    return [others, ...lines].join('\n');
  });
  const property = fc.property(scenarios(files), anyStrategy, upkeep, (scenario, strategy, care) => {
    const [rules] = scenario.rules.match(/^RULE Mine .*/m);
    const among = replay(scenario, optionsFor(strategy, care, scenario.rules));
    expect(among.filter(({ rule }) => rule === 'Mine')).toEqual(replay({ ...scenario, rules }, { strategy }));
  });
  check(property, 50);
});

test('events of a type that no rule names change nothing', () => {
  const rules = ruleFiles().filter((text) => !text.includes('ANY'));
  const property = fc.property(scenarios(rules), anyStrategy, fractions, (scenario, strategy, shares) => {
    const events = scenario.events.flatMap((event, i) => {
      const pause = (scenario.events[i + 1] ?? event).time - event.time;
      return [event, { ...event, id: `z${i}`, type: 'Z', time: event.time + Math.floor(pause * shares.next().value) }];
    });
    expect(replay({ ...scenario, events }, { strategy })).toEqual(replay(scenario, { strategy }));
  });
  check(property, 60);
});

test('arriving out of order within maxDelay changes nothing', () => {
  const delays = fc.constantFrom(1, 1000, 4000);
  const property = fc.property(
    scenarios(),
    anyStrategy,
    upkeep,
    delays,
    fractions,
    (scenario, strategy, care, maxDelay, shares) => {
      const arriving = scenario.events
        .map((event) => ({ event, arrival: event.time + maxDelay * shares.next().value }))
        .sort((one, other) => one.arrival - other.arrival)
        .map(({ event }) => event);
      const inOrder = arriving.toSorted((one, other) => one.time - other.time);
      const options = { ...optionsFor(strategy, care, scenario.rules), maxDelay };
      expect(replay({ ...scenario, events: arriving }, options)).toEqual(
        replay({ ...scenario, events: inOrder }, { strategy }),
      );
    },
  );
  check(property, 60);
});

test('a printed rule parses to the same rule, and detects the same', () => {
  const withoutSpans = (file) => JSON.stringify(file, (key, value) => (key === 'span' ? undefined : value));
  const property = fc.property(scenarios(), (scenario) => {
    const { file } = parse(scenario.rules);
    const rules = printFile(file);
    expect(withoutSpans(parse(rules).file)).toBe(withoutSpans(file));
    expect(replay({ ...scenario, rules })).toEqual(replay(scenario));
  });
  check(property, 60);
});
