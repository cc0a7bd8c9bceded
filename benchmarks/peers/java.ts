import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Figures } from '../experiment.js';
import { reportedFigures, runProcess } from '../process.js';

export const JVM_OPTIONS = ['-XX:+UseParallelGC', '-Xms3g', '-Xmx3g'];

/** Compiles the driver into `classes`, unless it is there, and runs it. */
export function runJavaPeer(
  driver: 'EsperPeer' | 'FlinkPeer',
  libraries: string,
  classes: string,
  args: readonly (string | number)[],
): Figures {
  if (!existsSync(join(classes, `${driver}.class`))) {
    const source = fileURLToPath(new URL(`${driver}.java`, import.meta.url));
    runProcess('javac', ['-proc:none', '-cp', libraries, '-d', classes, source]);
  }
  const classPath = classes + delimiter + libraries;
  const finished = runProcess('java', [...JVM_OPTIONS, '-cp', classPath, driver, ...args.map(String)]);
  // The drivers round their seconds, but not their rate.
  const { events, detections, eventsPerSecond } = reportedFigures<Figures & { eventsPerSecond: number }>(finished);
  return { events, detections, seconds: events / eventsPerSecond };
}
