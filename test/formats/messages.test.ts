// A service's messages share what their tokens mean. None may read otherwise for what came before it.
import { expect, test } from 'vitest';
import { Rows } from '../../events/row.js';
import { eventsIn } from '../../hosts/files/threads/messages.js';
import { compile } from '../../index.js';

const CELLS = ['m-1', 'true', '007', '01,5', '15', '1.50', 'north side', '2027-01-04'];
const lines = (line: (cell: string, row: number) => string) =>
  Array.from({ length: 3000 }, (_, row) => line(CELLS[row % CELLS.length], row)).join('\n');
const time = (row: number) => new Date(row).toISOString();
const csv = `time,type,k\n${lines((cell, row) => `${time(row)},A,"${cell}"`)}`;
const turtle = (prefix: string, term: (cell: string) => string) =>
  `@prefix : <${prefix}> .\n${lines((cell, row) => `:e${row} a :A ; :time "${time(row)}" ; :k ${term(cell)} .`)}\n`;
const name = (cell: string) => cell.replace(/\W/g, '');

const MESSAGES: [format: string, text: string, options?: object][] = [
  ['csv', csv, { decimal: 'point' }],
  ['csv', csv, { decimal: 'comma' }],
  ['csv', csv, { text: ['k'] }],
  ['jsonl', lines((k, row) => JSON.stringify({ time: time(row), type: 'A', k }))],
  ['turtle', turtle('urn:x#', (cell) => `:${name(cell)}`)],
  ['turtle', turtle('urn:y#', (cell) => `:${name(cell)}`)],
  ['turtle', turtle('urn:x#', (cell) => `_:${name(cell)}`)],
  ['turtle', turtle('urn:x#', (cell) => `"${name(cell)}"`)],
  ['turtle', turtle('urn:x#', (cell) => `"${cell.length}"^^<http://www.w3.org/2001/XMLSchema#integer>`)],
  ['turtle', turtle('urn:x#', (cell) => `"${cell.length}"`)],
];

test.each(['a.k > 0', 'a.k = "true"', 'a.k = "15"', 'a.k.site = 1'])('with %s', async (condition) => {
  const [rules, plain] = [0, 1].map(() => compile(`CONDITION A AS a AND ${condition} ACTION`).needs);
  let number = 0;
  for (const [format, text, choices] of [...MESSAGES, ...MESSAGES]) {
    const task = { name: `batch${++number}`, format, bytes: Buffer.from(text), keepsRejections: false };
    const read = async (needs: typeof rules, size: number, isInBackground: boolean) => {
      const { batches, rejections } = await eventsIn(
        { ...task, options: { ...choices, size }, isInBackground },
        { needs },
      );
      const rows = batches.flatMap((batch) => [...new Rows(needs.paths).of({ batch, from: 0, to: batch.length })]);
      return JSON.stringify([rejections, rows.map((row) => [String(row.id), row.read(needs.paths[0])])]);
    };
    expect(await read(rules, 2 ** 30, false)).toBe(await read(plain, 0, true));
  }
});
