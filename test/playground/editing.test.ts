import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, it, onTestFinished } from 'vitest';
import {
  button,
  describeInBrowser,
  detections,
  drop,
  eventually,
  fill,
  notices,
  PAIRS,
  region,
  rows,
} from './harness.js';

const EX = 'http://example.org/';
const TIME = '2027-01-01T08:00:00Z';
const TEXTS = {
  csv: `type;time;n\r\nA;${TIME};1`,
  jsonl: `{"type":"A","time":"${TIME}","n":2}`,
  json: `[\n{"type":"A","time":"${TIME}","n":3}]`,
  turtle: `@prefix : <${EX}> . :e a :A; :time "${TIME}"; :n 4 .`,
  jsonld: `{"@context":{"@vocab":"${EX}"},"@type":"A","time":"${TIME}","n":5}`,
  rdfxml: `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="${EX}"><A><time>${TIME}</time><n>6</n></A></rdf:RDF>`,
  history: 'B A@5s{n: 7}',
};
const SEEN = 'RULE Seen CONDITION A AS a ACTION new Seen(n = NUMBER(a.n))';

describeInBrowser('the playground takes rules and data', (open) => {
  it('highlights, marks an error, fixes it and completes from the events', async () => {
    const page = await open({ rules: SEEN, events: { text: 'type,time,n,celsius\nA,0,1,20' } });
    await eventually(() => page.locator('.token-keyword').allTextContents()).toContain('CONDITION');
    await fill(page, 'Rules', 'CONDITION A AS reading ACTION new T(c = raeding.n)');
    await eventually(() => notices(page)).toContain('Line 1 of the rules');
    await page.locator('.cm-lintRange-error').first().hover();
    await page.locator('.cm-diagnosticAction').click();
    await eventually(() => detections(page)).toEqual(['T(c = 1)']);
    await fill(page, 'Rules', 'CONDITION A AS a ACTION new T(c = a');
    await page.keyboard.type('.ce');
    await page.getByRole('option', { name: 'celsius', exact: false }).and(page.locator('li')).click();
    await page.keyboard.type(')');
    await eventually(() => detections(page)).toEqual(['T(c = 20)']);
    await button(page, 'Format').click();
    await eventually(() => page.locator('.rules .cm-line').first().innerText()).toBe('CONDITION A AS a');
  });

  it('leaves a very long line uncoloured', async () => {
    const page = await open({ rules: `RULE R\nCONDITION ${'('.repeat(5000)}` });
    await eventually(() => notices(page)).toContain('nested more than');
    expect(await page.locator('[class^=token-]').allTextContents()).toEqual(['RULE', 'R']);
  });

  it('reads each kind of pasted text', async () => {
    const page = await open({ rules: SEEN });
    for (const [index, text] of Object.values(TEXTS).entries()) {
      await fill(page, 'Events', text);
      await eventually(() => detections(page)).toEqual([`Seen(n = ${index + 1})`]);
    }
    await fill(page, 'Events', 'A@5s\nA@soon');
    await eventually(() => notices(page)).toContain('events:2: expected a time');
  });

  it('takes dropped rules, events and knowledge, and runs SPARQL on that', async () => {
    const page = await open(PAIRS);
    await drop(page, {
      'cars.cepra': `PREFIX : <${EX}> LOOKUP limit(?car) { SELECT ?n WHERE { ?car :limit ?n } }
        CONDITION Reading AS r ACTION new Limit(n = lookup(limit, r.car))`,
      'Speed.csv': `\uFEFFtime,car\n0,${EX}car1`,
      'knowledge.ttl': `@prefix : <${EX}> . :car1 :limit 90 . :Speed <http://www.w3.org/2000/01/rdf-schema#subClassOf> :Reading .`,
    });
    await eventually(() => detections(page)).toEqual(['Limit(n = 90)']);
  });

  it('merges several files of events, and edits each', async () => {
    const page = await open(PAIRS);
    await drop(page, { 'A.csv': 'id,time\nfirst,0', 'B.jsonl': '{"time":5}' });
    await eventually(() => detections(page)).toEqual(['P(a = "first", b = "B.jsonl:1")']);
    await page.getByRole('combobox', { name: 'File' }).selectOption('B.jsonl');
    await fill(page, 'Events', '{"id":"second","time":9}');
    await eventually(() => detections(page)).toEqual(['P(a = "first", b = "second")']);
  });

  it('opens a gzipped file, and refuses one that is not UTF-8', async () => {
    const page = await open({ rules: SEEN });
    const choose = (name: string, buffer: Buffer) =>
      page.locator('[type=file]').setInputFiles({ name, buffer, mimeType: '' });
    await choose('events.jsonl.gz', gzipSync(TEXTS.jsonl));
    await eventually(() => detections(page)).toEqual(['Seen(n = 2)']);
    await choose('old.csv', Buffer.from('time,straße', 'latin1'));
    await eventually(() => page.getByRole('alert').innerText()).toContain('old.csv cannot be read as UTF-8');
  });

  it('names a rejected row, and has the option that mends it', async () => {
    const page = await open({ rules: SEEN, events: { text: 'type,time,n\nA,3/4/2027,1' } });
    await eventually(() => notices(page)).toMatch(/events:2: rejected .*--date-order/);
    await page.getByRole('tab', { name: 'Options' }).click();
    await page.getByRole('combobox', { name: '--date-order' }).selectOption('dmy');
    await eventually(() => detections(page)).toEqual(['Seen(n = 1)']);
  });

  it('shows markup as text, and fetches nothing that the text names', async () => {
    let requests = 0;
    const elsewhere = createServer((_, response) => response.end(String(++requests))).listen(0, '127.0.0.1');
    onTestFinished(() => void elsewhere.close());
    await once(elsewhere, 'listening');
    const address = `http://127.0.0.1:${(elsewhere.address() as AddressInfo).port}/`;
    const markup = `<img src=${address}>`;
    const page = await open({
      rules: `RULE R CONDITION \`${markup}\` AS a -> B AND a.n != "${markup}!" ACTION new T(n = a.n)`,
      events: { text: `id,type,time,n\n${markup},${markup},0,${markup}\nb,B,1,` },
    });
    await eventually(() => detections(page)).toEqual([`T(n = "${markup}")`]);
    await eventually(() => region(page, 'Why').innerText()).toContain(markup);
    await eventually(() => region(page, 'Petri net').locator('.figure').textContent()).toContain('<img');
    expect(await page.locator('main img[src], main image').count()).toBe(0);
    await fill(page, 'Events', `{"@context":"${address}terms.jsonld","@type":"B"}`);
    await eventually(() => notices(page)).toContain('never fetched');
    expect(requests).toBe(0);
  });

  it('runs every example, and gives back what the user had', async () => {
    const page = await open(PAIRS);
    const menu = page.getByRole('combobox', { name: 'Example' });
    const [, ...titles] = await menu.getByRole('option').allTextContents();
    expect(titles).toEqual(expect.arrayContaining(['Car rental', 'Auctions', 'Late delivery']));
    for (const title of titles) {
      await menu.selectOption(title);
      await eventually(() => rows(page, 'Detection list').count()).toBeGreaterThan(0);
      await eventually(() => region(page, 'Why').innerText()).toContain('Detection at');
      expect(await page.locator('.notice.error').allTextContents()).toEqual([]);
    }
    await button(page, 'Back to what you had').click();
    await eventually(() => detections(page)).toContain('P(a = "a1", b = "b1")');
  });
});
