import { EventEmitter } from 'node:events';
import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { Parser, Store, StreamParser } from 'n3';
import { describe, expect, it } from 'vitest';
import { compile, type Detection, quadsOf } from '../../index.js';
import { PREFIXES } from './read.js';

const PAIRS = compile(
  'CONDITION (A AS a -> A AS b)[WindowSize:1min] AND a.k = b.k MODE chronicle ACTION new P(v = b.r.v)',
);
const EACH = compile('CONDITION A AS a ACTION call S(v = a.v)');
const TEXT = `${PREFIXES} :a a :A; :time 1; :k _:k . :b a :A; :time 2; :k _:other . [] :r [ :v 7 ]; a :A; :time 3; :k _:k .`;
const parse = (text: string) => new Parser().parse(text);

async function pushed(source: never, options = {}) {
  const found: Detection[] = [];
  const engine = PAIRS.start({ onDetection: (detection) => found.push(detection) });
  await engine.pushQuads(source, options);
  engine.end();
  return found;
}

async function all<Item>(items: AsyncIterable<Item>) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

function bareStream(quads: unknown[]) {
  const stream = Object.assign(new EventEmitter(), {
    buffer: [] as unknown[],
    read: () => stream.buffer.shift() ?? null,
  });
  (async () => {
    for (const quad of quads) {
      await setImmediate();
      stream.buffer.push(quad);
      stream.emit('readable');
    }
    stream.emit('end');
  })();
  return stream;
}

describe('pushQuads', () => {
  it.each([
    ['an n3 stream', () => Readable.from([TEXT]).pipe(new StreamParser())],
    ['an array', () => parse(TEXT)],
    ['a stream that is not iterable', () => bareStream(parse(TEXT))],
    [
      'an async iterable',
      async function* () {
        yield* parse(TEXT);
      },
    ],
  ])('takes %s, with ids that no parser has a part in', async (_, source) => {
    const found = await pushed(source() as never);
    expect(found).toMatchObject([{ events: ['http://e/a', '_:anon.3'], actions: [{ values: { v: 7 } }] }]);
  });

  it('sorts a document', async () => {
    const found = await pushed(new Store(parse(TEXT).reverse()) as never, { document: true });
    expect(found.map(({ timeMs }) => timeMs)).toEqual([3]);
  });

  it('reports late and untimed events, or fails without onReject', async () => {
    const quads = parse(`${PREFIXES} :a a :A; :at 5 . :b a :A; :at 1 . :c a :A .`);
    const causes: string[] = [];
    await EACH.start({ onReject: ({ cause }) => causes.push(cause) }).pushQuads(quads, { time: 'at' });
    expect(causes).toEqual(['late', 'no-time']);
    await expect(EACH.start().pushQuads(quads, { time: 'at' })).rejects.toThrow('late');
  });

  it('fails with its source, and for what is no source of quads', async () => {
    await expect(pushed(Readable.from([':a :b']).pipe(new StreamParser()) as never)).rejects.toThrow(
      'Undefined prefix',
    );
    await expect(pushed(TEXT as never)).rejects.toThrow('stream or an iterable');
    await expect(pushed([{ time: 1 }] as never)).rejects.toThrow('no RDF/JS quad');
  });

  it('takes the quads of made events', async () => {
    const [detection] = await pushed(parse(TEXT) as never);
    const next = compile('CONDITION P AS p ACTION call S(v = p.v)').detect(quadsOf(detection));
    expect(await all(next)).toMatchObject([
      { timeMs: 3, events: [detection.made[0].id], actions: [{ values: { v: 7 } }] },
    ]);
  });
});

describe('detect', () => {
  it('takes no more than the consumer asks for, and releases the source', async () => {
    let taken = 0;
    let isReleased = false;
    function* events() {
      try {
        for (;;) yield { type: 'A', time: taken++ };
      } finally {
        isReleased = true;
      }
    }
    for await (const { timeMs } of EACH.detect(events())) {
      await setImmediate();
      expect(taken).toBe(timeMs + 1);
      if (timeMs === 3) break;
    }
    expect(isReleased).toBe(true);
  });

  it('destroys a stream that is left early', async () => {
    const stream = Readable.from(Array.from({ length: 100 }, (_, time) => ({ type: 'A', time })));
    for await (const _ of EACH.detect(stream)) break;
    expect(stream.destroyed).toBe(true);
  });

  it('puts quads that are slightly out of order in order', async () => {
    const found = await all(EACH.detect(parse(`${PREFIXES} :a a :A; :time 3000 . :b a :A; :time 1000 .`)));
    expect(found.map(({ timeMs }) => timeMs)).toEqual([1000, 3000]);
  });

  it('drains only when told to', async () => {
    const program = compile('CONDITION (A -> NOT B)[WindowSize:1s] ACTION');
    const events = [{ type: 'A', time: 0 }];
    expect([await all(program.detect(events)), await all(program.detect([], { drain: true }))]).toEqual([[], []]);
    expect(await all(program.detect(events, { drain: true }))).toHaveLength(1);
  });

  it('bounds and awaits the calls of async services', async () => {
    let [running, most, done] = [0, 0, 0];
    const S = async () => {
      most = Math.max(most, ++running);
      await setImmediate();
      running--;
      done++;
    };
    await all(
      EACH.detect(
        Array.from({ length: 1000 }, (_, time) => ({ type: 'A', time })),
        { services: { S } },
      ),
    );
    expect([done, most]).toEqual([1000, 256]);
  });

  it('fails with a service, after giving what was found', async () => {
    const detections = EACH.detect([{ type: 'A', time: 0 }], {
      services: { S: () => Promise.reject(new Error('down')) },
    });
    expect((await detections.next()).done).toBe(false);
    await expect(detections.next()).rejects.toThrow('down');
  });
});
