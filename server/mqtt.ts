import { createHash } from 'node:crypto';
import { connect, type IPublishPacket, type MqttClient } from 'mqtt';
import type { Pipeline } from './core/pipeline.js';
import type { Log } from './log.js';
import type { Target } from './outlets/outlet.js';
import { asRefusal, messageOf } from './refusal.js';
import type { MqttSettings } from './settings.js';

const SOURCE = 'mqtt';

/** Subscribes and publishes on connections of their own, so that pausing the one does not hold up the other. */
export class Mqtt {
  private readonly clients: MqttClient[] = [];
  private subscriber: MqttClient | undefined;
  private hadSession = false;

  constructor(
    private readonly settings: MqttSettings,
    private readonly folderId: string,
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
    const client = this.connect(`cepra-${this.folderId}-o`, true);
    const publish = (line: string): Promise<unknown> => client.publishAsync(topic, line, { qos: 1 });
    return {
      name: 'mqtt',
      isOwed: true,
      deliveries: (lines) => [{ count: lines.length, send: () => Promise.all(lines.map(publish)) }],
    };
  }

  /** The broker keeps the session, and sends again whatever has not been acknowledged. */
  subscribe(pipeline: Pipeline): void {
    const client = this.connect(`cepra-${this.folderId}`, false);
    this.subscriber = client;
    // The acknowledgement is sent, and the next message read, only when `done` is called without an error.
    client.handleMessage = (packet, done) => {
      const { stream } = client;
      const finish = (error?: Error): void => done(client.stream === stream ? error : new Error('reconnected'));
      this.take(packet, pipeline).then(() => finish(), finish);
    };
    client.on('packetreceive', (packet) => {
      if (packet.cmd === 'connack') this.hadSession = packet.sessionPresent;
    });
    client.on('connect', () => {
      client.subscribeAsync([...this.settings.subscribe], { qos: 1 }).then(
        () => this.log.info({ topics: this.settings.subscribe }, 'subscribed'),
        (error) => this.log.error(`cannot subscribe: ${messageOf(error)}`),
      );
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.clients.map((client) => client.endAsync(true)));
  }

  private connect(clientId: string, clean: boolean): MqttClient {
    const client = connect(this.settings.url, { clientId, clean, resubscribe: false, reconnectOnConnackError: true });
    let lastProblem = '';
    client.on('connect', () => {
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

  /** A message that can never be read is acknowledged too, or it would come back for ever. */
  private async take(packet: IPublishPacket, pipeline: Pipeline): Promise<void> {
    const { topic, payload, messageId, dup, retain } = packet;
    const { subscribe, publish, format } = this.settings;
    // Each subscribing brings the retained messages again, which an earlier session has had.
    if (topic === publish || (retain && this.hadSession)) return;
    const source = `${SOURCE}:${subscribe.find((filter) => matches(filter, topic)) ?? topic}`;
    // The broker uses its message ids again, so only a message that is marked as a repeat is looked up.
    const digest = createHash('sha256').update(`${topic}\0`).update(payload).digest('base64');
    const key = messageId === undefined ? undefined : `${SOURCE} ${messageId} ${digest}`;
    try {
      await pipeline.waitForRoom(source);
      await pipeline.ingest({
        source,
        format,
        bytes: Buffer.from(payload),
        type: topic.split('/').at(-1),
        key,
        isFirstTry: !dup,
      });
    } catch (error) {
      if (asRefusal(error).isTemporary) throw error;
    }
  }
}

function matches(filter: string, topic: string): boolean {
  const wanted = filter.replace(/^\$share\/[^/]+\//, '').split('/');
  const levels = topic.split('/');
  const fits = wanted.every((level, index) => level === '#' || level === '+' || level === levels[index]);
  return fits && (wanted.at(-1) === '#' || wanted.length === levels.length);
}
