// A worker thread's entry: reads blocks until none is left.
import { parentPort, workerData } from 'node:worker_threads';
import { readingsOf } from './job.js';

for (const reading of await readingsOf(workerData)) {
  parentPort?.postMessage(reading, reading.block?.buffers as ArrayBuffer[] | undefined);
}
