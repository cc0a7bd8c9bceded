// The car-rental example as users run it: nine rules in stages, with knowledge and reasoning, on RDF.
import { readFileSync } from 'node:fs';
import { carRental, NAMESPACE as RENTAL } from '../../examples/car-rental/simulator.js';
import { Simulation, START } from '../../examples/simulation.js';
import type { Experiment, Row, Workload } from '../experiment.js';
import { NAMESPACE } from '../workloads/streams.js';

/** There are a few more, so that the simulation is long enough. */
const EVENTS_PER_HOUR = 190;

/** A file of the example, moved to the namespace that the benchmarks' inputs have. */
function exampleFile(name: string): string {
  return readFileSync(`examples/car-rental/${name}`, 'utf8').replaceAll(RENTAL, NAMESPACE);
}

const workload: Workload = {
  name: 'car-rental',
  get rules() {
    return exampleFile('rules.cepra');
  },
  get knowledge() {
    return exampleFile('fleet.rdf');
  },
  knowledgeExtension: 'rdf',
  events: 100_000,
  stream(count) {
    const simulation = new Simulation(1);
    carRental.simulate(simulation, Math.ceil(count / EVENTS_PER_HOUR));
    const events = simulation.events().map(({ id, time, ...rest }) => ({ ...rest, time: time - START }));
    return (position) => events[position];
  },
};

const againstParser = (['ttl', 'trig'] as const).map(
  (input): Row => ({
    name: `car-rental-${input}`,
    trials: { 'cepra run': { kind: 'command', workload, input }, parser: { kind: 'parser', workload, input } },
    ratios: [{ measure: 'speed', of: 'cepra run', over: ['parser'] }],
  }),
);

/** The start-up and the optimiser's work weigh less in this. */
const longer: Row = {
  name: 'car-rental-ttl-1000k',
  trials: { 'cepra run': { kind: 'command', workload: { ...workload, events: 1_000_000 }, input: 'ttl' } },
  ratios: [],
};

export const scenarios: Experiment = {
  name: 'scenarios',
  title: 'The command on the car-rental example, against the parser alone',
  rows: [...againstParser, longer],
};
