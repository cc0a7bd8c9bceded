import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Shards } from '../../cli/flink/worker/shards.js';
import { compile } from '../../index.js';

// The state has a1 and a2 in its engines and a3 and a B in a batch; b2 still waits in Flink.
const { rules, saved, waiting } = JSON.parse(readFileSync('test/fixtures/shard-1.json', 'utf8'));

function shardsWith(lines) {
  const answer = { add: (_, line) => lines.push(line), note: () => {} };
  const render = ({ rule, events }) => `${rule} ${events.join(' ')}`;
  return new Shards({ values: { drain: true } }, { program: compile(rules), startOptions: {} }, answer, render);
}

test('a shard goes on from the state and batches of format version 1', async () => {
  const lines = [];
  const shards = shardsWith(lines);
  shards.restore(0, JSON.stringify(saved));
  await shards.take(0, JSON.stringify(waiting));
  await shards.end(0);
  expect(lines.sort()).toEqual(['Alone a2', 'Pair a1 in.jsonl:4', 'Pair a2 b2', 'Pair a3 in.jsonl:4']);
});

test('the state of a later version is refused', () => {
  expect(() => shardsWith([]).restore(0, JSON.stringify({ ...saved, version: 2 }))).toThrow('a newer release');
});
