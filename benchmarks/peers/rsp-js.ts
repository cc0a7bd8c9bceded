// The `avg` workload on rsp-js, from the folder RSP_JS_HOME in which `npm install rsp-js` was run.
import { type EventEmitter, once } from 'node:events';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import type { Quad } from 'n3';
import type { Figures, Workload } from '../experiment.js';
import { NAMESPACE } from '../workloads/streams.js';

interface RspEngine {
  register(): EventEmitter;
  getStream(name: string): { add(quad: Quad, time: number): void };
}

const WARM_UP_EVENTS = 500;
const [RANGE, STEP] = [60_000, 5000];

const QUERY = `PREFIX : <${NAMESPACE}>
  REGISTER RStream <output> AS
  SELECT ?key (AVG(?value) AS ?average)
  FROM NAMED WINDOW :window ON STREAM :stream [RANGE ${RANGE} STEP ${STEP}]
  WHERE {
    WINDOW :window { ?event :key ?key; :value ?value }
  } GROUP BY ?key HAVING (AVG(?value) > 60)`;

async function run(require: NodeJS.Require, workload: Workload, events: number): Promise<Figures> {
  const { namedNode, literal, quad }: typeof import('n3').DataFactory = require('n3').DataFactory;
  const name = (local: unknown): Quad['predicate'] => namedNode(`${NAMESPACE}${local}`);
  const engine: RspEngine = new (require('rsp-js').RSPEngine)(QUERY);
  const stream = engine.getStream(`${NAMESPACE}stream`);
  const eventAt = workload.stream(events);
  let detections = 0;
  engine.register().on('RStream', () => detections++);

  const began = performance.now();
  for (let time = 0; time < events; time++) {
    const { type, key, value } = eventAt(time);
    // Other types are dropped where that costs least, as in the Flink driver.
    if (type !== 'A') continue;
    const event = name(`e${time}`);
    stream.add(quad(event, name('key'), namedNode(String(key))), time);
    stream.add(quad(event, name('value'), literal(Number(value))), time);
  }
  // Only a later triple closes a window, and nothing but an idle process says that its query has finished.
  for (let end = Math.ceil(events / STEP) * STEP; end < events + RANGE; end += STEP) {
    stream.add(quad(name('clock'), name('tick'), literal(end)), end + 1);
  }
  await once(process, 'beforeExit');
  return { events, seconds: (performance.now() - began) / 1000, detections };
}

export async function measureRspJs(workload: Workload, events: number): Promise<Figures> {
  const require = createRequire(resolve(process.env.RSP_JS_HOME ?? '', 'package.json'));
  // It logs several lines for each triple, which is not the work to be timed.
  console.log = console.debug = console.error = (): void => {};
  await run(require, workload, WARM_UP_EVENTS);
  return run(require, workload, events);
}
