import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { jsonLines } from './harness.js';
import { BY_EVENTS, EACH, event, site } from './site.js';

const CHROMIUM = '/usr/bin/chromium';
if (!existsSync(CHROMIUM)) console.warn('Skipping the dashboard test, as Chromium is not installed.');

test.skipIf(!existsSync(CHROMIUM))(
  'the dashboard asks for the token, follows the server and shows text as text',
  async () => {
    const server = await site(EACH).start(`${BY_EVENTS} --token sesame`);
    const browser = await chromium.launch({ executablePath: CHROMIUM });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.getByLabel('token').fill('sesame');
    await page.getByRole('button', { name: 'Connect' }).click();
    await page.getByText('No rule has fired yet').waitFor();
    const markup = '<em>loud</em>';
    const body = jsonLines([event(`a${markup}`, 1, { k: markup })]);
    await server.send('POST', `/events?source=${markup}`, body, { authorization: 'Bearer sesame' });
    await page.getByText(`call Notify(k = "${markup}")`).waitFor();
    await page.locator('#sources').getByText(markup).waitFor();
    expect(await page.locator('em').count()).toBe(0);
    expect(await page.locator('#rules').innerText()).toMatch(/each\s+running/);
    await server.stop();
    await page.getByText('offline').waitFor();
  },
);
