// What each mode promises, worked out from the matches that `unrestricted` lists.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { patternRuleSketch, writeRule } from '../../tools/testing/arbitraries/rules.js';
import { replay, scenarios } from '../../tools/testing/index.js';
import { anyStrategy, check } from './support.js';

const rules = patternRuleSketch(4).map((rule) => writeRule({ ...rule, mode: null, once: null }));
/** What a collector holds depends on what was consumed, so its matches cannot be listed beforehand. */
const withoutCollectors = rules.filter((text) => !/ AS c\d/.test(text));

const places = ({ events }) => events.map((id) => Number(id.slice(1)));

function atFirstDifference(one, other, direction) {
  const at = one.findIndex((place, i) => i < other.length && place !== other[i]);
  return at < 0 ? other.length - one.length : direction * (one[at] - other[at]);
}

const oldestFirst = (one, other) => atFirstDifference(one, other, 1);
const newestFirst = (one, other) => atFirstDifference(one.toReversed(), other.toReversed(), -1);
const union = (matches) => [...new Set(matches.flat())].sort((a, b) => a - b);

const PROMISES = {
  recent: {
    fires: (matches) => matches.toSorted(newestFirst).slice(0, 1),
    consumes: () => [],
  },
  chronicle: {
    fires: (matches) => matches.toSorted(oldestFirst).slice(0, 1),
    consumes: (fired) => fired.flat(),
  },
  continuous: {
    fires: (matches) => matches.toSorted(oldestFirst).filter(([first], i, all) => first !== all[i - 1]?.[0]),
    consumes: (fired) => fired.map(([first]) => first),
  },
  cumulative: {
    fires: (matches) => (matches.length > 0 ? [union(matches)] : []),
    consumes: (fired) => fired.flat(),
  },
};

/** The matches of `unrestricted`, in one list for each trigger. */
function byTrigger(scenario) {
  const triggers = new Map();
  for (const detection of replay({ ...scenario, mode: 'unrestricted' }, { strategy: 'reference' })) {
    const match = places(detection);
    const hasWaited = Date.parse(detection.time) > scenario.events[match.at(-1) - 1].time;
    const anchor = hasWaited && !scenario.rules.includes(' FOR ') ? match[0] : match.at(-1);
    const trigger = `${detection.time} ${anchor}`;
    triggers.set(trigger, [...(triggers.get(trigger) ?? []), match]);
  }
  return [...triggers.values()];
}

test.each(Object.keys(PROMISES))('%s fires and consumes what it promises', (mode) => {
  const { fires, consumes } = PROMISES[mode];
  const property = fc.property(scenarios(withoutCollectors), anyStrategy, (scenario, strategy) => {
    const consumed = new Set();
    const expected = byTrigger(scenario).flatMap((matches) => {
      const fired = fires(matches.filter((match) => !match.some((place) => consumed.has(place))));
      for (const place of consumes(fired)) consumed.add(place);
      return fired;
    });
    expect(replay({ ...scenario, mode }, { strategy }).map(places)).toEqual(expected);
  });
  check(property, 60);
});

test('unrestricted fires on every increasing choice of events that fits the window, oldest first', () => {
  const sequence = fc.array(fc.constantFrom('A', 'B', 'C'), { minLength: 1, maxLength: 3 });
  const cases = scenarios(sequence.map((types) => `CONDITION (${types.join(' -> ')})[WindowSize:4s] ACTION`));
  const property = fc.property(cases, anyStrategy, ({ rules, events }, strategy) => {
    let matches = [[]];
    for (const type of rules.match(/\b[ABC]\b/g)) {
      const suited = events.flatMap((event, i) => ([event.type].flat().includes(type) ? [i + 1] : []));
      matches = matches.flatMap((match) => suited.filter((at) => at > (match.at(-1) ?? 0)).map((at) => [...match, at]));
    }
    const expected = matches
      .filter((match) => events[match.at(-1) - 1].time - events[match[0] - 1].time < 4000)
      .sort((one, other) => one.at(-1) - other.at(-1) || oldestFirst(one, other));
    expect(replay({ rules, events }, { strategy }).map(places)).toEqual(expected);
  });
  check(property, 60);
});

test.each(['chronicle', 'cumulative'])('%s uses no event twice, collected or not', (mode) => {
  const property = fc.property(scenarios(rules), anyStrategy, (scenario, strategy) => {
    const used = replay({ ...scenario, mode }, { strategy }).flatMap(({ events }) => events);
    expect(used).toEqual([...new Set(used)]);
  });
  check(property, 60);
});
