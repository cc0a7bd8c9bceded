import type { ServerResponse } from 'node:http';
import type { KnowledgeChange } from '../core/entries.js';
import { Refusal } from '../refusal.js';
import type { Service } from '../service.js';
import { plainOf } from '../text.js';
import { sendDetections } from './detections.js';
import { type Asked, send, sendJson } from './exchange.js';
import { searchDetections, sendDetail } from './monitoring.js';
import type { Uploads } from './uploads.js';

export interface Exchange {
  readonly asked: Asked;
  readonly response: ServerResponse;
  readonly service: Service;
  readonly uploads: Uploads;
}

type Handler = (exchange: Exchange) => void | Promise<void>;

/** By path and method. These need the token, and a server that has recovered. */
export const ROUTES: ReadonlyMap<string, Readonly<Record<string, Handler>>> = new Map(
  Object.entries<Record<string, Handler>>({
    '/events': { POST: postEvents },
    '/detections': {
      GET: ({ asked, response, service }) => sendDetections(asked, response, service.folder.detections),
    },
    '/detections/search': { GET: ({ asked, response, service }) => searchDetections(asked, response, service) },
    '/detections/detail': { GET: ({ asked, response, service }) => sendDetail(asked, response, service) },
    '/rejections': { GET: ({ response, service }) => sendJson(response, service.folder.rejections.read()) },
    '/rules': { GET: getRules, PUT: putRules },
    '/tables': { PUT: putTable },
    '/knowledge': { PUT: knowledge('replace'), POST: knowledge('add'), DELETE: knowledge('delete') },
    '/status': { GET: ({ response, service }) => sendJson(response, service.status.read()) },
    '/rates': { GET: ({ response, service }) => sendJson(response, service.rates.read()) },
    '/metrics': { GET: getMetrics },
  }),
);

async function postEvents({ asked, response, service: { pipeline }, uploads }: Exchange): Promise<void> {
  const name = asked.text('source', 'cepra-source');
  const source = name ?? `http:${asked.request.socket.remoteAddress}`;
  const given = asked.text('key', 'idempotency-key');
  // A retry may come from another address, so only a name sets a sender's keys apart.
  const key = given === undefined ? undefined : JSON.stringify(['http', name, given]);
  const declared = pipeline.declaredFor(source);
  const [format, type] = [asked.format(declared?.format), asked.text('type')];
  pipeline.checkRoom(source);
  await uploads.lend(asked.request, async (bytes) => {
    const arrival = { source, key, declared, format, type, bytes };
    await pipeline.checkRoomFor(arrival);
    // Node crashes if the next upload changes bytes while a thread decodes them.
    sendJson(response, await pipeline.ingest(arrival).finally(() => pipeline.messages.ahead.doneWith(bytes)));
  });
}

function getRules({ response, service }: Exchange): void {
  send(response, 'text/plain; charset=utf-8', service.pipeline.state.rules.setup.source);
}

async function putRules(exchange: Exchange): Promise<void> {
  const { changes, pipeline } = exchange.service;
  const source = await bodyOf(exchange);
  if (source.trim() === '') throw new Refusal(400, 'the body is empty; to run no rules, send a comment');
  await changes.setRules(source);
  const { plan, warnings } = pipeline.state.rules.program;
  sendJson(exchange.response, { rules: plan.rules.map(({ name }) => name), warnings });
}

async function putTable(exchange: Exchange): Promise<void> {
  const { changes, pipeline } = exchange.service;
  const name = exchange.asked.text('name');
  if (name === undefined) throw new Refusal(400, 'name the table, as in PUT /tables?name=hosts');
  await changes.setTable(name, await bodyOf(exchange));
  const { tables, program } = pipeline.state.rules;
  sendJson(exchange.response, {
    rows: tables.byName[name].size,
    isDeclared: program.plan.tables?.includes(name) ?? false,
  });
}

function knowledge(change: KnowledgeChange['change']): Handler {
  return async (exchange) => {
    const { changes, pipeline } = exchange.service;
    const format = exchange.asked.format();
    await changes.changeKnowledge(change, await bodyOf(exchange), format.name);
    sendJson(exchange.response, { triples: pipeline.state.rules.knowledge?.size ?? 0 });
  };
}

async function getMetrics({ response, service: { metrics, status } }: Exchange): Promise<void> {
  send(response, metrics.contentType, await metrics.render(status.read()));
}

async function bodyOf({ asked, uploads, service }: Exchange): Promise<string> {
  return String(await plainOf(await uploads.receive(asked.request), service.settings.maxBody));
}
