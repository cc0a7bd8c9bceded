// Preloaded into a process to report its peak resident size on descriptor 3.
// It samples, since the system's own peak starts at that of the parent process.
import { writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  const samples: number[] = [];
  setInterval(() => samples.push(process.memoryUsage.rss()), 10).unref();
  process.on('exit', () => writeSync(3, String(Math.max(process.memoryUsage.rss(), ...samples))));
}
