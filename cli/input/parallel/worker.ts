// A worker thread's entry: reads blocks until none is left.
import { parentPort, workerData } from 'node:worker_threads';
import { BlockReader } from './blocks.js';

const reader = new BlockReader(workerData);
for (let block = reader.next(); block !== null; block = reader.next()) {
  const { texts, nodes, links, values, subjects } = block.graph;
  const buffers = [texts.entries, texts.words, nodes, links, values, subjects].map(
    ({ buffer }) => buffer as ArrayBuffer,
  );
  parentPort?.postMessage(block, buffers);
}
