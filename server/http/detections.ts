// `GET /detections`: what is stored as JSON Lines, or what comes as server-sent events.
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { type DetectionLog, idOf } from '../store/detections.js';
import type { Asked } from './exchange.js';

/** A comment this often keeps proxies from closing a quiet stream. */
const KEEP_ALIVE = 15_000;

/** Where the client asks to begin, if it does. */
export async function startOf(asked: Asked, detections: DetectionLog): Promise<number | undefined> {
  const after = asked.text('after', 'last-event-id');
  if (after !== undefined) return detections.positionAfter(after);
  const last = asked.count('last');
  return last === undefined ? undefined : Math.max(detections.start, detections.end - last);
}

export async function sendDetections(asked: Asked, response: ServerResponse, detections: DetectionLog): Promise<void> {
  const closing = new AbortController();
  const { signal } = closing;
  response.on('close', () => closing.abort());
  const write = async (text: string): Promise<void> => {
    if (!response.write(text)) await once(response, 'drain', { signal });
  };
  let left = asked.count('limit') ?? Number.POSITIVE_INFINITY;
  const start = await startOf(asked, detections);
  const isLive = asked.request.headers.accept?.includes('text/event-stream');
  const pages = isLive
    ? detections.follow(start ?? detections.end, signal)
    : detections.read(start ?? detections.start);
  response.writeHead(200, { 'content-type': isLive ? 'text/event-stream' : 'application/x-ndjson' });
  if (isLive) keepAlive(response);
  for await (const page of pages) {
    const lines = page.lines.slice(0, left);
    await write(lines.map((line) => (isLive ? `id: ${idOf(line)}\ndata: ${line}\n\n` : `${line}\n`)).join(''));
    left -= lines.length;
    if (left === 0) break;
  }
  response.end();
}

function keepAlive(response: ServerResponse): void {
  const comment = (): void => {
    if (!response.writableNeedDrain && !response.writableEnded) response.write(':\n\n');
  };
  const timer = setInterval(comment, KEEP_ALIVE);
  if (response.closed) clearInterval(timer);
  response.on('close', () => clearInterval(timer));
  comment();
}
