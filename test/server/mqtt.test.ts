import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import { connect } from 'mqtt';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually } from './harness.js';
import { BY_EVENTS, EACH, event, site } from './site.js';

const MOSQUITTO = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
  .map((folder) => join(folder, 'mosquitto'))
  .find((file) => existsSync(file));
if (!MOSQUITTO) console.warn('Skipping the MQTT tests, as mosquitto is not installed.');

async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** A site with a broker, which keeps its sessions when it is stopped, and a client of that broker. */
async function withBroker() {
  const port = await freePort();
  const configuration = `listener ${port} 127.0.0.1\nallow_anonymous true\npersistence true\nmax_queued_messages 0\nuser ${userInfo().username}\n`;
  const place = site(EACH, { 'mosquitto.conf': configuration });
  const startBroker = async () => {
    const child = spawn(MOSQUITTO, ['-c', 'mosquitto.conf'], { cwd: place.cwd, stdio: ['ignore', 'ignore', 'pipe'] });
    const ended = once(child, 'exit');
    const stop = async () => void (child.kill() && (await ended));
    onTestFinished(stop);
    let log = '';
    child.stderr.on('data', (chunk) => {
      log += chunk;
    });
    await eventually(() => log.includes(' running'));
    return stop;
  };
  const stopBroker = await startBroker();
  const url = `mqtt://127.0.0.1:${port}`;
  const client = connect(url, { clientId: 'test', clean: false, reconnectPeriod: 50 }).on('error', () => {});
  onTestFinished(() => client.endAsync(true));
  const received: string[] = [];
  client.on('message', (_, message) => received.push(JSON.parse(String(message)).events[0]));
  await client.subscribeAsync('site/found', { qos: 1 });
  return {
    received,
    startBroker,
    stopBroker,
    publish: (message: unknown, topic = 'site/in', retain = false) =>
      client.publishAsync(topic, JSON.stringify(message), { qos: 1, retain }),
    async start(more = '', filter = 'site/#') {
      const server = await place.start(
        `${BY_EVENTS} --mqtt ${url} --mqtt-subscribe ${filter} --mqtt-publish site/found ${more}`,
      );
      await eventually(() => server.stderr.includes('subscribed'));
      return server;
    },
  };
}

describe.skipIf(!MOSQUITTO)('MQTT', () => {
  test('events come in and detections go out, and a bad message costs only itself', async () => {
    const { start, publish, received } = await withBroker();
    const server = await start();
    await publish('rubbish');
    await publish([event('a1', 1), event('a2', 2)]);
    await publish({ id: 'typed by its topic', time: 3 }, 'site/A');
    await eventually(() => received.length === 3);
    expect(received).toEqual(['a1', 'a2', 'typed by its topic']);
    expect(await server.metric('cepra_rejections_total{cause="malformed"}')).toBe(1);
    expect(await server.metric('cepra_events_total')).toBe(3);
  });

  test('kills lose no message and count none twice, whether it came before, meanwhile or retained', async () => {
    const { start, publish, received } = await withBroker();
    const ids = Array.from({ length: 1201 }, (_, n) => `a${n}`);
    // With equal times, no repeat is kept out merely by being late.
    await publish(event(ids[0], 1), 'site/in', true);
    let server = await start();
    for (let from = 1; from < ids.length; from += 400) {
      await Promise.all(ids.slice(from, from + 300).map((id) => publish(event(id, 1))));
      await server.stop('SIGKILL');
      await Promise.all(ids.slice(from + 300, from + 400).map((id) => publish(event(id, 1))));
      server = await start('--max-backlog 15000');
    }
    await eventually(() => received.includes(ids.at(-1)));
    expect(await server.found()).toEqual(ids.map((id) => `each ${id}`));
    expect([...new Set(received)]).toEqual(ids);
  });

  test('a filter that is no longer given is taken out of the session', async () => {
    const { start, publish, received } = await withBroker();
    await (await start()).stop();
    await start('', 'other');
    await publish(event('a1', 1));
    await publish(event('a2', 2), 'other');
    await eventually(() => received.length > 0);
    expect(received).toEqual(['a2']);
  });

  test('while the broker is down detection goes on, and it gets all afterwards', async () => {
    const { start, publish, received, stopBroker, startBroker } = await withBroker();
    const server = await start();
    await stopBroker();
    await server.post([event('a1', 1)]);
    expect(await server.found()).toEqual(['each a1']);
    await eventually(async () => (await server.text('/status')).includes('broker cannot be reached'));
    await startBroker();
    await publish(event('a2', 1));
    await eventually(() => received.length === 2);
    expect(received).toEqual(['a1', 'a2']);
  });
});
