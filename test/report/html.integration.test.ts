import { once } from 'node:events';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { findOnPath } from '../../scripts/tools.mjs';
import { temporaryFolder } from '../support/files';
import {
  AWKWARD,
  AWKWARD_EVERYWHERE,
  FAILING,
  INCOMPLETE,
  PASSING,
  WAIVED,
  WITH_CHANGES,
  fleetReport,
  reportWith,
} from './reports';

// From the bundle, since vitest empties imported style sheets.
const { FORMATS } = createRequire(import.meta.url)('../../dist/hermes-check.js');
const FLEET = fleetReport(7, 4);
const troubles = [];
let browser;

beforeAll(async () => {
  browser = await chromium.launch({ executablePath: findOnPath('chromium'), args: ['--disable-quic'] });
});
afterAll(() => browser.close());

// No page may load anything, break its own content policy or throw.
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  expect(troubles.splice(0)).toEqual([]);
});

function open(report, options) {
  const folder = temporaryFolder({ 'report.html': FORMATS.html(report) });
  return visit(pathToFileURL(join(folder, 'report.html')).href, options);
}

/** The report's address on a web server, as CI shows it. */
async function serve(report) {
  const server = createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end(FORMATS.html(report)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/`;
}

async function visit(url, { hash = '', ...settings } = {}) {
  const page = await browser.newPage(settings);
  page.setDefaultTimeout(120_000);
  page.on('request', (request) => request.url().startsWith(url) || troubles.push(request.url()));
  page.on('console', (message) => troubles.push(message.text()));
  page.on('pageerror', (error) => troubles.push(error.message));
  await page.goto(url + hash);
  return page;
}

const textsOf = (page, selector) => page.locator(selector).allInnerTexts();
const countShown = (page) => page.$$eval('.finding:not([hidden], .on-later-page)', (shown) => shown.length);
const isInView = (page, selector) =>
  page.$eval(selector, (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom <= globalThis.innerHeight;
  });
const focusedId = (page) => page.evaluate('document.activeElement.id');

test('a failing upgrade shows the verdict, and the old and new side by side', async () => {
  const page = await open(FAILING);
  expect(await page.innerText('h1')).toBe('FAIL This upgrade would be rejected.');
  expect(
    await page.$$eval('.change tr', (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))),
  ).toEqual([
    ['Old', 'New'],
    ['matchLabels:', 'matchLabels:'],
    ['  app: shop', '  app: shop'],
    ['  old: x', '  tier: web'],
    ['', '  zone: a'],
  ]);
  expect(await page.innerText('pre')).toBe('kubectl -n team delete deployment.apps/shop --cascade=orphan');
});

test('an open question and a waiver do not look like a clean pass', async () => {
  const colorOf = (page) => page.evaluate('getComputedStyle(document.querySelector(".stamp")).backgroundColor');
  const [passing, incomplete, waived] = await Promise.all([PASSING, INCOMPLETE, WAIVED].map((report) => open(report)));
  expect(await colorOf(incomplete)).not.toBe(await colorOf(passing));
  expect(await incomplete.innerText('main')).toMatch(/^INCOMPLETE.*its repository is unreachable/s);
  await waived.click('summary');
  expect(await waived.innerText('.finding')).toContain('Waived until 2027-01-01: planned downtime');
});

test('the fleet gives each pin, its highest passing version and its verdict, and leads to its blocker', async () => {
  const page = await open(FLEET, { viewport: { width: 1280, height: 500 } });
  expect((await textsOf(page, '#fleet tbody tr:first-child td')).slice(0, 6)).toEqual([
    'prod/app-1',
    'fail',
    'app-1',
    '1.4.0',
    '1.9.2',
    '3.1.0',
  ]);
  const { fingerprint } = FLEET.findings.find(({ target, effect }) => target === 'prod/app-4' && effect === 'rejected');
  await page.$eval(`[id="${fingerprint}"]`, (summary) => (summary.parentElement.open = false));
  await page.click('tr[data-target="prod/app-4"] .blocker a');
  await expect.poll(() => focusedId(page)).toBe(fingerprint);
  expect(await isInView(page, `[open] > [id="${fingerprint}"]`)).toBe(true);
});

test.each([390, 800, 1440])('at %i px, each row shows its release, verdict, version and blocker', async (width) => {
  const page = await open(fleetReport(19, 1), { viewport: { width, height: 900 } });
  const cells = await page.$$eval('#fleet td:is(.name, .verdict, .version, .blocker):not(:empty)', (all) =>
    all.map((cell) => cell.getBoundingClientRect().toJSON()),
  );
  const table = await page.locator('#fleet .table').boundingBox();
  expect(cells).toHaveLength(19 * 5 + 6);
  expect(
    cells.filter(({ width: own, right, bottom }) => own === 0 || right > width || bottom > table.y + table.height),
  ).toEqual([]);
});

test('one set of filters holds for every list, lives in the address, and says when nothing matches', async () => {
  const page = await open(FLEET);
  const counts = () => textsOf(page, 'h2 output');
  await page.selectOption('[name=verdict]', 'fail');
  expect(await counts()).toEqual(['2 of 7', '8 of 24']);
  await page.selectOption('[name=effect]', 'rejected');
  await page.reload();
  expect(await counts()).toEqual(['2 of 7', '2 of 24']);
  await page.goBack();
  await expect.poll(counts).toEqual(['2 of 7', '8 of 24']);
  await page.click('[type=reset]');
  expect(await counts()).toEqual(['7 of 7', '24 of 24']);

  await page.fill('[name=q]', '2.0.0');
  expect(await counts()).toEqual(['2 of 7', '8 of 24']);
  await page.fill('[name=q]', 'absent');
  expect(await page.locator('.nothing:visible').count()).toBe(2);
});

test('a menu has room for its longest name', async () => {
  const name = 'team/prometheus-elasticsearch-exporter';
  const page = await open(reportWith({ targets: [{ name }, { name: 'shop' }] }));
  expect((await page.locator('[name=target]').boundingBox()).width).toBeGreaterThan(name.length * 5.5);
});

test('a link says when its finding is gone, or was filtered out', async () => {
  const page = await open(FLEET, { hash: '#0123456789abcdef' });
  expect(await page.innerText('#notice')).toContain('0123456789abcdef');
  await page.selectOption('[name=status]', 'warning');
  expect(await page.isVisible('#notice')).toBe(false);
  const { fingerprint } = FLEET.findings[0];
  await page.evaluate((hash) => (globalThis.location.hash = hash), fingerprint);
  await expect.poll(() => page.isVisible('#notice')).toBe(true);
  expect(await isInView(page, `[id="${fingerprint}"]`)).toBe(true);
});

test('a fix wraps on a phone, and the keyboard copies all of it', async () => {
  const page = await open(FAILING, {
    viewport: { width: 390, height: 800 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  expect(await page.$eval('.fix pre', (lines) => lines.scrollWidth <= lines.clientWidth)).toBe(true);
  await page.press('.copy', 'Enter');
  await expect.poll(() => page.evaluate('navigator.clipboard.readText()')).toBe(FAILING.findings[0].fix.split('\n')[1]);
});

test('print has every row, every finding and the folded fixes', async () => {
  const page = await open(fleetReport(19, 6), { viewport: { width: 720, height: 900 } });
  await page.emulateMedia({ media: 'print' });
  const printed = (selector) =>
    page.$$eval(selector, (all) => all.filter((element) => element.checkVisibility()).length);
  expect(await Promise.all(['#fleet .name', '.blocker a', '.finding', '.fix pre'].map(printed))).toEqual([
    19, 6, 108, 108,
  ]);
});

test("the changes and the chart's notes show, and the search covers them", async () => {
  const page = await open(WITH_CHANGES);
  expect(await page.innerText('#changes table')).toContain('shop:1 → 2');
  await page.fill('[name=q]', 'app.ini');
  expect(await textsOf(page, '#changes summary:visible code')).toEqual(['ConfigMap team/shop']);
  expect(await page.textContent('.chart-text')).toContain(AWKWARD.split('\n')[0]);
  expect(await page.locator('img').count()).toBe(0);
});

test('the timeline orders removals by version, and leads to their findings', async () => {
  const page = await open(FLEET);
  expect(await textsOf(page, '.lane h3, .lane a')).toEqual([
    'hermes-operator',
    '0.3.0',
    'kubernetes',
    '1.9',
    '1.40',
    'Not scheduled',
  ]);
  await page.click('.lane a:text("1.40")');
  expect(await countShown(page)).toBe(4);
});

test('search and filters add up, and the keyboard alone works them', async () => {
  const page = await open(FLEET);
  await page.keyboard.press('/');
  await page.keyboard.type('FIELD2 app-');
  expect(await countShown(page)).toBe(6);
  await page.selectOption('[name=target]', 'prod/app-2');
  expect(await countShown(page)).toBe(1);
  await page.keyboard.press('Escape');
  expect(await countShown(page)).toBe(24);

  for (const key of ['ArrowDown', 'j', 'j', 'j', 'k', 'Enter']) await page.keyboard.press(key);
  expect(await focusedId(page)).toBe(FLEET.findings[2].fingerprint);
  expect(await page.locator('.finding[open]').count()).toBe(3);
});

test("it follows the system's theme until the button says otherwise, and keeps that choice", async () => {
  const background = (page) => page.evaluate('getComputedStyle(document.body).backgroundColor');
  // Browsers promise nothing of the storage of a file: address, and Chromium now and then shows a reloaded page none.
  const url = await serve(FAILING);
  const [light, dark] = await Promise.all(['light', 'dark'].map((colorScheme) => visit(url, { colorScheme })));
  expect(await background(dark)).not.toBe(await background(light));
  await dark.click('#theme');
  await dark.reload();
  expect(await background(dark)).toBe(await background(light));
});

test('it is complete without scripts, and fits a phone', async () => {
  const page = await open(FLEET, { javaScriptEnabled: false, viewport: { width: 380, height: 800 } });
  expect(await page.locator('.finding:visible').count()).toBe(24);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(380);
});

test("others' text stays text", async () => {
  const page = await open(AWKWARD_EVERYWHERE);
  expect(await page.locator('img, body script').count()).toBe(0);
  for (const place of ['.message', '.gaps', '#fleet td', '.lane h3', 'pre'])
    expect(await page.textContent(place)).toContain(AWKWARD.split('\n')[0]);
});

test('of 5,000 findings it lays out a page at a time, and a link reaches any of them', async () => {
  const report = fleetReport(501, 10);
  const { fingerprint } = report.findings[250];
  const page = await open(report, { hash: `#${fingerprint}`, viewport: { width: 1920, height: 950 } });
  expect([await focusedId(page), await isInView(page, ':focus')]).toEqual([fingerprint, true]);
  await page.fill('[name=q]', 'deprecated');
  expect([await countShown(page), await page.innerText('#findings output')]).toEqual([100, '4833 of 5000']);
  await page.click('#findings .more');
  expect(await countShown(page)).toBe(600);
});
