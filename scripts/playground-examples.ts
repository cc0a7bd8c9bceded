// The playground's examples, as its page reads them. It opens with the first.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { auctions } from '../examples/auctions/simulator.js';
import { lateDelivery } from '../examples/late-delivery/simulator.js';
import { type Scenario, Simulation } from '../examples/simulation.js';

interface File {
  readonly name: string;
  readonly text: string;
}

const OWN = 'editor/playground/examples';

function read(path: string): File {
  return { name: basename(path), text: readFileSync(path, 'utf8') };
}

function simulated(scenario: Scenario, size: number): File[] {
  const simulation = new Simulation(1);
  scenario.simulate(simulation, size);
  return Object.entries(scenario.files(simulation)).map(([name, text]) => ({ name, text }));
}

export const EXAMPLES = [
  {
    title: 'A first rule',
    project: { rules: read(`${OWN}/rolling-away.cepra`).text, events: [read(`${OWN}/cars.csv`)] },
  },
  {
    title: 'The five modes',
    project: { rules: read(`${OWN}/pairs.cepra`).text, events: [read(`${OWN}/pairs.jsonl`)] },
    tab: 'modes',
  },
  {
    title: 'Car rental',
    project: {
      rules: read('examples/car-rental/rules.cepra').text,
      events: [read('examples/car-rental/telemetry.ttl'), read('examples/car-rental/rentals.ttl')],
      knowledge: read('examples/car-rental/fleet.rdf'),
    },
  },
  {
    title: 'Auctions',
    project: {
      rules: read('examples/auctions/rules.cepra').text,
      events: simulated(auctions, 5),
      knowledge: read('examples/auctions/items.ttl'),
      drain: true,
    },
  },
  {
    title: 'Late delivery',
    project: {
      rules: read('examples/late-delivery/rules.cepra').text,
      events: simulated(lateDelivery, 12),
      knowledge: read('examples/late-delivery/carriers.ttl'),
      drain: true,
    },
  },
];
