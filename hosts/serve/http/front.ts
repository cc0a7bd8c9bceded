import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { WebSocketServer } from 'ws';
import { ASSETS, readAsset } from '../assets.js';
import type { Log } from '../log.js';
import { asRefusal, messageOf, RETRY_AFTER_MS, Refusal } from '../refusal.js';
import type { Service } from '../service.js';
import type { Settings } from '../settings.js';
import type { DetectionLog } from '../store/detections.js';
import { asksForEventStream, sendDetections } from './detections.js';
import { Asked, send, sendJson } from './exchange.js';
import { checkOrigin, checkToken } from './guard.js';
import { ROUTES } from './routes.js';
import { sessionFor } from './sockets.js';
import { Uploads } from './uploads.js';

const HEADERS = new Map([
  ['cache-control', 'no-store'],
  [
    'content-security-policy',
    "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  ],
  ['cross-origin-resource-policy', 'same-origin'],
  ['x-content-type-options', 'nosniff'],
]);
/** A client that dawdles or has vanished must not keep one of the limited connections. */
const SOCKET_OPTIONS = {
  headersTimeout: 10_000,
  requestTimeout: 120_000,
  connectionsCheckingInterval: 2000,
  keepAlive: true,
  keepAliveInitialDelay: 60_000,
};
/** Java's client and curl offer HTTP/2 in an `Upgrade` header. Node before 22.21 and 24.9 lacks this option. */
const UPGRADE_OPTIONS = { shouldUpgradeCallback: asksForWebSocket };
/** Time for the last answers to leave before the connections are cut. */
const LAST_ANSWERS = 100;
const GOING_AWAY = 1001;

/** The HTTP server. It listens during recovery already, to say that it is alive and not ready. */
export class HttpFront {
  private readonly server: Server;
  private readonly sockets: WebSocketServer;
  private readonly uploads: Uploads;
  private service: Service | Refusal = new Refusal(503, 'the server is recovering');

  constructor(
    private readonly settings: Settings,
    private readonly detections: DetectionLog,
    private readonly log: Log,
  ) {
    this.uploads = new Uploads(settings.maxBody, settings.maxBacklog);
    this.sockets = new WebSocketServer({ noServer: true, maxPayload: settings.maxBody });
    this.server = createServer({ ...SOCKET_OPTIONS, ...UPGRADE_OPTIONS }, (request, response) => {
      this.answer(new Asked(request), response).catch((error) => this.refuse(request, response, error));
    });
    this.server.maxConnections = settings.maxConnections;
    this.server.on('upgrade', (request, socket, head) => {
      if (!asksForWebSocket(request)) return this.ignoreUpgrade(request, socket, head);
      socket.on('error', () => socket.destroy());
      this.upgrade(new Asked(request), socket, head).catch((error) => refuseUpgrade(socket, asRefusal(error)));
    });
  }

  /** Gives the server's address. */
  async listen(): Promise<string> {
    const { host, port } = this.settings;
    await once(this.server.listen(port, host), 'listening').catch((error) => {
      const cause = error.code === 'EADDRINUSE' ? 'the port is in use; choose another with --port' : messageOf(error);
      throw new Error(`cannot listen on ${host} port ${port}: ${cause}`);
    });
    return `http://${host.includes(':') ? `[${host}]` : host}:${(this.server.address() as AddressInfo).port}`;
  }

  open(service: Service): void {
    this.service = service;
  }

  /** Refuses new requests, and lets those that have begun go on. */
  drain(): void {
    this.service = new Refusal(503, 'the server is shutting down');
  }

  async close(): Promise<void> {
    this.server.close();
    for (const socket of this.sockets.clients) socket.close(GOING_AWAY);
    await setTimeout(LAST_ANSWERS);
    this.server.closeAllConnections();
  }

  private ready(): Service {
    if (this.service instanceof Refusal) throw this.service;
    return this.service;
  }

  private async answer(asked: Asked, response: ServerResponse): Promise<void> {
    const { request, path } = asked;
    response.setHeaders(HEADERS);
    checkOrigin(request, this.settings.token, path === '/');
    const method = request.method === 'HEAD' ? 'GET' : (request.method ?? '');
    if (method === 'GET' && (await this.answerOpenly(path, response))) return;
    checkToken(request, this.settings, method !== 'GET' && path !== '/events');
    // A 503 would close an EventSource for good, and the detections can be read during a recovery or a shutdown too.
    if (method === 'GET' && path === '/detections' && asksForEventStream(asked)) {
      return sendDetections(asked, response, this.detections);
    }
    const handlers = ROUTES.get(path);
    if (handlers === undefined) throw new Refusal(404, 'there is nothing at this path; see /openapi.json');
    if (!Object.hasOwn(handlers, method)) {
      response.setHeader('allow', Object.keys(handlers).join(', '));
      throw new Refusal(405, `${path} takes ${Object.keys(handlers).join(' or ')}`);
    }
    await handlers[method]({ asked, response, service: this.ready(), uploads: this.uploads });
  }

  /** What tells nothing of the rules or the events needs no token. */
  private async answerOpenly(path: string, response: ServerResponse): Promise<boolean> {
    const asset = ASSETS.get(path);
    if (asset) send(response, asset.type, await readAsset(asset.file));
    else if (path === '/health') sendJson(response, { status: 'alive' });
    else if (path === '/ready' && this.ready()) sendJson(response, { status: 'ready' });
    return response.headersSent;
  }

  private refuse(request: IncomingMessage, response: ServerResponse, error: unknown): void {
    if (error instanceof Refusal && error.status === 500 && response.headersSent) this.log.error(error.message);
    // Cutting the connection tells the client that what it has got is not all.
    if (response.headersSent || request.socket.destroyed) {
      response.destroy();
      return;
    }
    const refusal = asRefusal(error);
    if (refusal.status === 500) this.log.error({ path: request.url }, refusal.message);
    if (refusal.isTemporary) response.setHeader('retry-after', RETRY_AFTER_MS / 1000);
    if (refusal.status === 401) response.setHeader('www-authenticate', 'Bearer');
    request.resume();
    sendJson(response, refusal, refusal.status);
  }

  private async upgrade(asked: Asked, socket: Duplex, head: Buffer): Promise<void> {
    checkOrigin(asked.request, this.settings.token, false);
    checkToken(asked.request, this.settings);
    const session = await sessionFor(asked, this.ready());
    this.sockets.handleUpgrade(asked.request, socket, head, (webSocket) => {
      webSocket.on('error', (error) => this.log.warn(`a WebSocket was closed: ${error.message}`));
      session(webSocket);
    });
  }

  /** Where Node takes any offer for an upgrade, the request is read again without it. */
  private ignoreUpgrade({ method, url, headers }: IncomingMessage, socket: Duplex, head: Buffer): void {
    const fields = Object.entries(headers).flatMap(([name, value]) => (name === 'upgrade' ? [] : `${name}: ${value}`));
    const request = [`${method} ${url} HTTP/1.1`, ...fields, '', ''].join('\r\n');
    socket.unshift(Buffer.concat([Buffer.from(request, 'latin1'), head]));
    this.server.emit('connection', socket);
  }
}

function asksForWebSocket({ headers }: IncomingMessage): boolean {
  return headers.upgrade?.toLowerCase() === 'websocket';
}

function refuseUpgrade(socket: Duplex, refusal: Refusal): void {
  const head = `HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}\r\nConnection: close\r\n`;
  socket.end(`${head}Content-Type: application/json\r\n\r\n${JSON.stringify(refusal)}\n`, () => socket.destroy());
}
