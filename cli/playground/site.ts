// The built page, and a server for it.
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Asked, send } from '../../server/http/exchange.js';
import { attempt, reasonOf, UsageError } from '../errors.js';

/** The build puts it beside this module's code. It has no folders. */
export const SITE = fileURLToPath(new URL('./playground', import.meta.url));

const HOST = '127.0.0.1';
const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};
/** The page has a stricter policy of its own. This one also binds its workers, which compile rules to code. */
const POLICY = "default-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data:";

type Files = ReadonlyMap<string, Buffer>;

/** The files are read once, so that an open page outlasts a new build. */
export async function serveSite(port: number): Promise<{ address: string; closed: Promise<unknown> }> {
  const files: Files = new Map(readdirSync(SITE).map((name) => [`/${name}`, readFileSync(join(SITE, name))]));
  const server = createServer((request, response) => answer(files, request, response));
  try {
    await once(server.listen(port, HOST), 'listening');
  } catch (error) {
    throw new Error(`cannot listen on port ${port}: ${reasonOf(error)}; choose another with --port`);
  }
  return { address: `http://${HOST}:${(server.address() as AddressInfo).port}/`, closed: once(server, 'close') };
}

function answer(files: Files, request: IncomingMessage, response: ServerResponse): void {
  const path = new Asked(request).path.replace(/^\/$/, '/index.html');
  const body = files.get(path);
  response.setHeader('content-security-policy', POLICY);
  if (body) send(response, TYPES[extname(path)], body);
  else send(response, 'text/plain', 'There is no such file.\n', 404);
}

/** An earlier copy of the page may be written over, but not another site's files. */
export function checkVacant(folder: string): void {
  const there = existsSync(folder) ? attempt(`read ${folder}`, () => readdirSync(folder)) : [];
  const page = join(folder, 'index.html');
  const isCopy = there.includes('index.html') && readFileSync(page, 'utf8').includes('<title>Cepra playground</title>');
  const clash = readdirSync(SITE).find((name) => there.includes(name));
  if (clash && !isCopy) throw new UsageError(`${join(folder, clash)} would be written over; choose an empty folder`);
}
