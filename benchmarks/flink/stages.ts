// What each of Node's stages costs for one event, without Flink.
import { groupsOf } from '../../cluster/groups.js';
import { Router } from '../../cluster/router.js';
import { Shard } from '../../cluster/shard.js';
import { DocumentSlicer } from '../../cluster/slicer.js';
import { createJsonLinesReader } from '../../formats/json/readers.js';
import type { InputEvent } from '../../formats/reader.js';
import { compile, type Detection } from '../../index.js';

/** Nanoseconds of processor time for an input event. */
export interface StageCosts {
  readonly parse: number;
  /** Sorting, routing and writing batches. */
  readonly route: number;
  /** Reading batches, matching and writing detections. */
  readonly detect: number;
  /** What crosses the network for an input event. */
  readonly bytes: number;
}

const ignore = (): void => {};

/** `chunks` is JSON Lines in order of time. */
export function stageCosts(rules: string, chunks: readonly string[], events: number, shards: number): StageCosts {
  const program = compile(rules);
  const read = (event: (event: InputEvent) => void): void => {
    const reader = createJsonLinesReader(
      { file: 'in', stream: false, needs: program.needs },
      { event, reject: ignore },
    );
    for (const chunk of chunks) reader.write(chunk);
  };
  const costOf = (work: () => void): number => Math.min(cpuNanoseconds(work), cpuNanoseconds(work)) / events;
  let slices: string[][] = [];
  const parse = costOf(() => read(ignore));
  const parseAndRoute = costOf(() => {
    slices = [];
    const slicer = new DocumentSlicer(new Router(program, shards, {}), 0, {
      slice: (batches) => slices.push(batches.map((batch) => JSON.stringify(batch))),
      reject: ignore,
    });
    read((event) => slicer.add(event));
    slicer.end();
  });
  const setup = {
    groups: groupsOf(program),
    ownPaths: program.plan.paths.length,
    maxDelay: 0,
    startOptions: { onDetection: (detection: Detection) => JSON.stringify(detection) },
    reject: ignore,
  };
  const detect = costOf(() => {
    const all = Array.from({ length: shards }, (_, index) => new Shard(index, setup));
    for (const batches of slices) for (const [index, shard] of all.entries()) shard.take(JSON.parse(batches[index]));
    for (const shard of all) shard.end(true);
  });
  const bytes = slices.flat().reduce((sum, { length }) => sum + length, 0) / events;
  return { parse, route: parseAndRoute - parse, detect, bytes };
}

function cpuNanoseconds(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) * 1000;
}
