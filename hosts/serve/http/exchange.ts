import type { IncomingMessage, ServerResponse } from 'node:http';
import { formatNamed, formatOfContentType, INPUT_FORMATS, type InputFormat } from '../../../formats/table.js';
import { Refusal } from '../refusal.js';

const MAX_PARAMETER_LENGTH = 256;

/** A request's path and parameters. */
export class Asked {
  readonly path: string;
  private readonly query: URLSearchParams;

  constructor(readonly request: IncomingMessage) {
    const [path, ...query] = (request.url ?? '').split('?');
    this.path = path;
    this.query = new URLSearchParams(query.join('?'));
  }

  /** From the header, if one is named and given, or else from the query. */
  text(name: string, header = ''): string | undefined {
    const value = this.request.headers[header]?.toString() || this.query.get(name) || undefined;
    if (value === undefined || value.length <= MAX_PARAMETER_LENGTH) return value;
    throw new Refusal(400, `${header || name} has over ${MAX_PARAMETER_LENGTH} characters`);
  }

  count(name: string): number | undefined {
    const text = this.text(name);
    if (text !== undefined && !/^\d{1,15}$/.test(text)) throw new Refusal(400, `${name} must be a whole number`);
    return text === undefined ? undefined : Number(text);
  }

  /** `?format=` overrides a declared format, and that the content type. */
  format(declared?: string, contentType = this.request.headers['content-type'] ?? ''): InputFormat {
    const name = this.text('format') ?? declared;
    const format = name === undefined ? formatOfContentType(contentType) : formatNamed(name);
    if (format) return format;
    const known = INPUT_FORMATS.flatMap((one) => (name === undefined ? one.contentTypes.slice(0, 1) : one.name));
    throw new Refusal(415, `the ${name === undefined ? 'Content-Type' : 'format'} must be one of ${known.join(', ')}`);
  }
}

/** Fires when the answer is done, or its client has gone. */
export function closingOf(response: ServerResponse): AbortSignal {
  const closing = new AbortController();
  response.on('close', () => closing.abort());
  return closing.signal;
}

export function send(response: ServerResponse, type: string, body: string | Buffer, status = 200): void {
  response.writeHead(status, { 'content-type': type, 'content-length': Buffer.byteLength(body) }).end(body);
}

export function sendJson(response: ServerResponse, body: object, status = 200): void {
  send(response, 'application/json', `${JSON.stringify(body)}\n`, status);
}
