import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { chromium } from 'playwright-core';
import { findOnPath } from '../../scripts/lib/shell.js';
import { dataFolder, requires, root } from './data.js';
import { OTHER_BROWSERS } from './other-browsers.js';
import { RemoteBrowser } from './remote-browser.js';
import { serve } from './server.js';

// WebGL2 and WebGPU in software. With fewer flags, the first WebGPU frame on a canvas loses the device.
const FLAGS = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

const executablePath =
  process.env.CHROME_PATH ??
  findOnPath(['chromium', 'chromium-browser', 'google-chrome']) ??
  [chromium.executablePath()].find((path) => existsSync(path));

/** With SPLATPACK_BROWSER, `openHarness` opens another browser than Chromium. */
const chosen = process.env.SPLATPACK_BROWSER;
const other = OTHER_BROWSERS[chosen];
if (chosen && !other) throw new Error(`SPLATPACK_BROWSER is one of: ${Object.keys(OTHER_BROWSERS).join(', ')}`);

/** The back ends that the browser has. */
export const BACK_ENDS = other ? other.backEnds : ['webgl2', 'webgpu'];

/** `test`, in Chromium alone: for one that takes more of a page than remote-browser.js has. */
export const testWithPlaywright = (...args) => !other && test(...args);

/** `describe('…', needsBrowser(), () => …)` */
export const needsBrowser = () =>
  other
    ? requires(other.isInstalled(), other.hint)
    : requires(executablePath, 'no Chromium: set CHROME_PATH, or run "npx playwright-core install chromium"');

/** Its pages wait longer than Playwright's 30 seconds, which software rendering on a busy machine can exceed. */
export async function launchBrowser() {
  const browser = await chromium.launch({ executablePath, args: FLAGS });
  const newPage = browser.newPage.bind(browser);
  browser.newPage = async (options) => {
    const page = await newPage(options);
    page.setDefaultTimeout(240_000);
    return page;
  };
  return browser;
}

/** Where a test saves a picture for people to look at. */
export function screenshotPath(name) {
  mkdirSync(join(root, 'build/screenshots'), { recursive: true });
  return join(root, 'build/screenshots', `${name}.png`);
}

function packageImports() {
  const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const entries = Object.entries(exports).filter(([, target]) => target.default);
  return Object.fromEntries(entries.map(([path, target]) => [`splatpack${path.slice(1)}`, target.default.slice(1)]));
}

/**
 * A browser, and a server with the project at / and the sample files at /data/. `newPage()` opens an empty page on
 * which `import('splatpack')`, its subpaths and any further `imports` resolve. `page.errors` collects what the page
 * threw or logged as an error.
 */
export async function openHarness({ imports = {}, mounts = {}, intercept } = {}) {
  const importMap = JSON.stringify({ imports: { ...packageImports(), ...imports } });
  const html = `<!doctype html><link rel="icon" href="data:,"><script type="importmap">${importMap}</script>`;
  const remote = other && new RemoteBrowser(other);
  const server = await serve(
    { ...mounts, '/data/': dataFolder, '/': root },
    {
      intercept: (request, response) =>
        request.url === '/'
          ? response.writeHead(200, { 'content-type': 'text/html' }).end(html)
          : remote?.answer(request, response) || intercept?.(request, response),
    },
  );
  const browser = await (remote ? remote.launch(server.url) : launchBrowser());
  return {
    server,
    browser,
    async newPage(path = '/', options = {}) {
      const page = await browser.newPage(options);
      page.errors = [];
      page.on('pageerror', (error) => page.errors.push(error.message));
      page.on('console', (message) => message.type() === 'error' && page.errors.push(message.text()));
      await page.goto(server.url + path);
      return page;
    },
    close: () => Promise.all([browser.close(), server.close()]),
  };
}
