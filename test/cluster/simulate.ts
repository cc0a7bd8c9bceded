// Sharded runs without Flink: all that Flink does for them is to sort batches by when they are due.
import { groupsOf } from '../../cluster/groups.js';
import { Router } from '../../cluster/router.js';
import { Shard } from '../../cluster/shard.js';
import { DocumentSlicer, StreamSlicer } from '../../cluster/slicer.js';
import { createJsonLinesReader } from '../../formats/json/readers.js';
import { compile } from '../../index.js';

const quiet = () => {};
const viaJson = (value) => JSON.parse(JSON.stringify(value));

function read(program, events, firstLine, knowledge, add) {
  const options = { file: 'in.jsonl', stream: false, needs: program.needs, firstLine, knowledge };
  const reader = createJsonLinesReader(options, { event: add, reject: quiet });
  reader.write(events.map((event) => `${JSON.stringify(event)}\n`).join(''));
}

function outcome(detections, rejectedLines) {
  return { detections: detections.map((it) => JSON.stringify(it)).sort(), rejected: rejectedLines.sort() };
}

/** A stream if `maxDelay` is given, else a document. */
export function runSingle({ rules, events, mode, drain }, { maxDelay, knowledge } = {}) {
  const program = compile(rules, { mode });
  const [detections, rejected, input] = [[], [], []];
  const engine = program.start({
    maxDelay,
    knowledge,
    onWarning: quiet,
    onDetection: (detection) => detections.push(viaJson(detection)),
    onReject: ({ event }) => rejected.push(event.line),
  });
  read(program, events, 1, knowledge, (event) => input.push(event));
  if (maxDelay === undefined) input.sort((a, b) => a.time - b.time);
  for (const event of input) engine.pushSource(event);
  if (drain) engine.drain();
  else engine.end();
  return outcome(detections, rejected);
}

export function runSharded({ rules, events, mode, drain }, layout = {}) {
  const {
    shards = 3,
    pieceSize = 5,
    sizes = { run: 4, slice: 2, share: 1 },
    savesEvery = 0,
    maxDelay,
    knowledge,
  } = layout;
  const program = compile(rules, { mode });
  const [detections, rejected, slices] = [[], [], []];
  const reject = ({ line }) => rejected.push(line);
  const sink = { slice: (batches, due) => slices.push({ batches: viaJson(batches), due }), reject };
  const router = new Router(program, shards, { knowledge, onWarning: quiet });
  // The last piece first, as parsers finish in any order.
  for (let piece = Math.ceil(events.length / pieceSize) - 1; piece >= 0; piece--) {
    const slicer =
      maxDelay === undefined
        ? new DocumentSlicer(router, piece, sink, sizes)
        : new StreamSlicer(router, { piece, maxDelay, preamble: quiet }, sink, sizes);
    const start = piece * pieceSize;
    read(program, events.slice(start, start + pieceSize), start + 1, knowledge, (event) => slicer.add(event));
    slicer.end();
  }
  slices.sort((a, b) => a.due - b.due);
  const setup = {
    groups: groupsOf(program, knowledge),
    ownPaths: program.plan.paths.length,
    maxDelay,
    startOptions: { knowledge, onWarning: quiet, onDetection: (detection) => detections.push(viaJson(detection)) },
    reject,
  };
  for (let index = 0; index < shards; index++) {
    let shard = new Shard(index, setup);
    for (const [taken, { batches }] of slices.entries()) {
      shard.take(batches[index]);
      layout.inspect?.(shard);
      if ((taken + 1) % savesEvery === 0) shard = new Shard(index, setup, viaJson(shard.save()));
    }
    shard.end(drain);
  }
  return outcome(detections, rejected);
}
