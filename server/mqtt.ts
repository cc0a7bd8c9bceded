import { createHash } from 'node:crypto';
import { Socket } from 'node:net';
import { connect, type IPublishPacket, type MqttClient } from 'mqtt';
import type { Pipeline } from './core/pipeline.js';
import type { Log } from './log.js';
import type { Target } from './outlets/outlet.js';
import { asRefusal, messageOf } from './refusal.js';
import type { MqttSettings } from './settings.js';
import type { Folder } from './store/folder.js';

const SOURCE = 'mqtt';
const FILTERS_KEY = 'mqtt/filters';
const NOT_YET = new Error('to be acknowledged once it is stored');

/** Subscribes and publishes on connections of their own, so that pausing the one does not hold up the other. */
export class Mqtt {
  private readonly clients: MqttClient[] = [];
  private subscriber: MqttClient | undefined;

  constructor(
    private readonly settings: MqttSettings,
    private readonly folder: Folder,
    private readonly log: Log,
  ) {}

  get isConnected(): boolean {
    return this.clients.every((client) => client.connected);
  }

  /** While the broker is out of reach, nobody knows whether these are quiet. */
  get unreachableSources(): string[] {
    return this.subscriber?.connected ? [] : this.settings.subscribe.map((filter) => `${SOURCE}:${filter}`);
  }

  target(topic: string): Target {
    const client = this.connect(`cepra-${this.folder.id}-o`, true);
    const publish = (line: string): Promise<unknown> => client.publishAsync(topic, line, { qos: 1 });
    return {
      name: 'mqtt',
      isOwed: true,
      deliveries: (lines) => [{ count: lines.length, send: () => Promise.all(lines.map(publish)) }],
    };
  }

  /** The broker keeps the session, and sends again whatever has not been acknowledged. */
  subscribe(pipeline: Pipeline): void {
    const client = this.connect(`cepra-${this.folder.id}`, false);
    this.subscriber = client;
    client.handleMessage = this.receiver(client, pipeline);
    client.on('connect', ({ sessionPresent }) => {
      this.updateSession(client, sessionPresent).catch((error) =>
        this.log.error(`cannot subscribe: ${messageOf(error)}`),
      );
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.clients.map((client) => client.endAsync(true)));
  }

  /** Subscribing again to what the session has would bring its retained messages a second time. */
  private async updateSession(client: MqttClient, hasSession: boolean): Promise<void> {
    const { store } = this.folder;
    const wanted = this.settings.subscribe;
    const present: string[] = hasSession ? JSON.parse(store.database.getSync(FILTERS_KEY)?.toString() ?? '[]') : [];
    const added = wanted.filter((filter) => !present.includes(filter));
    const removed = present.filter((filter) => !wanted.includes(filter));
    if (added.length > 0) await client.subscribeAsync(added, { qos: 1 });
    if (removed.length > 0) await client.unsubscribeAsync(removed);
    store.put(FILTERS_KEY, Buffer.from(JSON.stringify(wanted)));
    await store.commit();
    this.log.info({ topics: wanted }, 'subscribed');
  }

  private connect(clientId: string, clean: boolean): MqttClient {
    const client = connect(this.settings.url, { clientId, clean, resubscribe: false, reconnectOnConnackError: true });
    let lastProblem = '';
    client.on('connect', () => {
      // The broker sends more only once it has the acknowledgements, which are too small to leave at once by themselves.
      if (client.stream instanceof Socket) client.stream.setNoDelay();
      lastProblem = '';
    });
    client.on('error', (error) => {
      if (messageOf(error) !== lastProblem) this.log.error(`the MQTT broker cannot be reached: ${messageOf(error)}`);
      lastProblem = messageOf(error);
    });
    client.on('offline', () => this.log.warn('the MQTT broker is offline'));
    this.clients.push(client);
    return client;
  }

  /**
   * mqtt.js reads the next message only once it has acknowledged the last, which would cost a flush to disk for each.
   * Given an error it reads on and acknowledges nothing, so that is done here, in order, as messages are stored.
   */
  private receiver(client: MqttClient, pipeline: Pipeline): MqttClient['handleMessage'] {
    let acknowledged: Promise<void> = Promise.resolve();
    return (packet, readOn) => {
      const { stream } = client;
      const source = this.sourceOf(packet.topic);
      const room = pipeline.waitForRoom(source);
      const stored = room.then(() => this.store(packet, source, pipeline));
      room.then(() => readOn(NOT_YET), ignore);
      acknowledged = Promise.all([stored, acknowledged]).then(() => {
        if (packet.messageId !== undefined && stream.writable) stream.write(acknowledgementOf(packet.messageId));
      });
      // Only a server that is ending fails to store, and the broker has the message for the next.
      acknowledged.catch(ignore);
    };
  }

  private sourceOf(topic: string): string {
    return `${SOURCE}:${this.settings.subscribe.find((filter) => matches(filter, topic)) ?? topic}`;
  }

  /** A message that can never be read counts as stored, or it would come back for ever. */
  private async store(packet: IPublishPacket, source: string, pipeline: Pipeline): Promise<void> {
    const { topic, payload, messageId, dup } = packet;
    const { publish, format } = this.settings;
    // A filter may cover the topic of the detections, which are no input.
    if (topic === publish) return;
    const digest = createHash('sha256').update(`${topic}\0`).update(payload).digest('base64');
    // The broker uses its message ids again, so only a message that is marked as a repeat is looked up.
    const key = messageId === undefined ? undefined : `${SOURCE} ${messageId} ${digest}`;
    const message = { source, format, bytes: Buffer.from(payload), type: topic.split('/').at(-1) };
    await pipeline.ingest({ ...message, key, isFirstTry: !dup }).catch((error) => {
      if (asRefusal(error).isTemporary) throw error;
    });
  }
}

function ignore(): void {}

/** MQTT 3.1.1's PUBACK. */
function acknowledgementOf(messageId: number): Buffer {
  return Buffer.of(0x40, 2, messageId >> 8, messageId & 0xff);
}

function matches(filter: string, topic: string): boolean {
  const wanted = filter.replace(/^\$share\/[^/]+\//, '').split('/');
  const levels = topic.split('/');
  const fits = wanted.every((level, index) => level === '#' || level === '+' || level === levels[index]);
  return fits && (wanted.at(-1) === '#' || wanted.length === levels.length);
}
