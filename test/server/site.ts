import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type Launch, Server } from './harness.js';

export const PAIR =
  'RULE pair CONDITION (A AS a -> B AS b)[WindowSize:1h] PARTITION BY k ACTION call Notify(k = a.k)\n';
export const EACH = 'RULE each CONDITION A AS a ACTION call Notify(k = a.k)\n';
export const BY_EVENTS = '--clock events --max-delay 0';

export const event = (id: string, time: number, more = {}) => ({ id, type: id[0].toUpperCase(), time, k: 1, ...more });

/** A folder with `rules.cepra` and other files, whose servers keep their data in `data/`. All ends with the test. */
export function site(rules: string, files: Record<string, string> = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'cepra-serve-'));
  const servers: Server[] = [];
  onTestFinished(async () => {
    await Promise.all(servers.map((server) => server.stop('SIGKILL')));
    rmSync(cwd, { recursive: true });
  });
  const path = (name: string) => join(cwd, name);
  const write = (name: string, content: string | Uint8Array) => writeFileSync(path(name), content);
  for (const [name, content] of Object.entries({ 'rules.cepra': rules, ...files })) write(name, content);
  const launch = (options = BY_EVENTS, how: Launch = {}) => {
    servers.push(new Server(cwd, ['rules.cepra', '--data', 'data', ...options.split(' ').filter(Boolean)], how));
    return servers[servers.length - 1];
  };
  return { cwd, path, write, launch, start: (options?: string, how?: Launch) => launch(options, how).ready };
}
