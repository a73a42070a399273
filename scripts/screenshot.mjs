// Writes the README's picture of the HTML report, from the demo: npm run screenshot
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { ROOT, findOnPath, installConda, pathWithTools } from './tools.mjs';

const DEMO =
  'diff shop-1.4.0 shop-2.0.0 --release shop -n team --kube-version 1.34.3 -f values.yaml --objects cart.yaml';

installConda('helm4');
const PATH = pathWithTools();
const { stdout: html, stderr } = spawnSync(join(ROOT, 'bin/hermes-check'), [...DEMO.split(' '), '-o', 'html'], {
  cwd: join(ROOT, 'fixtures/demo'),
  env: { ...process.env, PATH },
  encoding: 'utf8',
});
if (!html) throw new Error(stderr);

const browser = await chromium.launch({ executablePath: findOnPath('chromium'), args: ['--disable-quic'] });
const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
await page.setContent(html);
await page.$$eval('.finding[open]', (findings) => findings.slice(1).forEach((finding) => (finding.open = false)));
await page.screenshot({ path: join(ROOT, 'docs/report.png'), fullPage: true });
await browser.close();
