// Pages of the tests' own, with <splat-viewer> from its one script.
import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { importPeer } from '../../peers/index.js';
import { openHarness } from '../../support/browser.js';
import { sampleUrl } from '../../support/samples.js';

export const { PNG } = await importPeer('pngjs');

export const TOY = sampleUrl('toy.sog');
export const STREAMED = sampleUrl('streamed/lod-meta.json');
export const FRONT = 'camera-position="0 0.4 3" camera-target="0 0.4 0"';
export const STRICT_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
export const TOUCH = { hasTouch: true, isMobile: true };

const HEAD = `<!doctype html><meta name="viewport" content="width=device-width">
  <link rel="icon" href="/page.css"><link rel="stylesheet" href="/page.css">
  <script type="module" src="/dist/splat-viewer.js"></script>`;
const STYLE = 'body { margin: 0 } splat-viewer { width: 240px; height: 180px }';

export const tag = (attributes, children = '') => `<splat-viewer ${attributes}>${children}</splat-viewer>`;
export const first = (page) => page.locator('splat-viewer').first();
export const inViewer = (page, code, argument) => first(page).evaluate(code, argument);
export const settled = (page) => inViewer(page, (viewer) => viewer.settled());
export const poseOf = (page) => inViewer(page, (viewer) => viewer.pose);
export const distanceOf = ({ position, target }) => Math.hypot(...position.map((value, i) => value - target[i]));
/** A pose's six numbers, to three decimals. */
export const rounded = ({ position, target }) => [...position, ...target].map((value) => +value.toFixed(3) + 0);

export const status = (code) => (response) => response.writeHead(code).end();
export const hang = () => {};
export const waitingMessage = (page) => page.getByText('The server does not answer');
export const sourceOnShow = (page) => inViewer(page, (viewer) => viewer.loaded.then(() => viewer.placement.source));

/** Moves the page's clock on by less than ten seconds, and expects a text. */
export async function withinTenSeconds(page, text) {
  await page.clock.runFor(7000);
  assert.ok(await text.isVisible());
}

export async function shown(page) {
  await settled(page);
  const style = '::part(buttons), [slot=hotspot] { display: none }';
  return PNG.sync.read(await first(page).screenshot({ omitBackground: true, style }));
}

/** The frames that it draws in half a second. */
export const framesDrawn = (page) =>
  inViewer(page, async (viewer) => {
    let frames = 0;
    viewer.addEventListener('draw', () => frames++);
    await new Promise((resolve) => setTimeout(resolve, 500));
    return frames;
  });

export async function swipe(page, dx, dy) {
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send('Input.dispatchTouchEvent', { type, touchPoints });
  await touch('touchStart', { x: 60, y: 120 });
  for (let i = 1; i <= 5; i++) await touch('touchMove', { x: 60 + (dx * i) / 5, y: 120 + (dy * i) / 5 });
  await touch('touchEnd');
}

export async function drag(page, dx, dy, button = 'left') {
  await page.mouse.move(60, 60);
  await page.mouse.down({ button });
  await page.mouse.move(60 + dx, 60 + dy, { steps: 2 });
  await page.mouse.up({ button });
}

/** Call it in a `describe`. It starts a browser and a server for that suite. */
export function usePages(mounts) {
  let harness;
  let served = { body: '', headers: {} };
  const faults = new Set();
  before(async () => {
    harness = await openHarness({
      mounts,
      intercept(request, response) {
        for (const { pattern, answer } of faults) if (pattern.test(request.url)) return answer(response) ?? true;
        if (request.url === '/page.css') return response.end(STYLE);
        if (request.url !== '/page.html') return false;
        return response.writeHead(200, { 'content-type': 'text/html', ...served.headers }).end(HEAD + served.body);
      },
    });
  });
  after(() => harness.close());

  const pages = {
    async open(t, body, { headers = {}, init, path = '/page.html', ...options } = {}) {
      served = { body, headers };
      const page = await harness.newPage('/', { viewport: { width: 500, height: 400 }, ...options });
      t.after(() => page.close());
      if (init) await page.addInitScript(init);
      harness.server.requests.length = 0;
      await page.goto(new URL(path, harness.server.url).href);
      return page;
    },
    /** The paths that the last page has asked for. */
    requests: () => harness.server.requests,
    timesAsked: (path) => harness.server.requests.filter((one) => one === path).length,
    /** Has `answer` answer the requests that match, unless it returns false. Returns a function that ends that. */
    intercept(t, pattern, answer) {
      const fault = { pattern, answer };
      const end = () => faults.delete(fault);
      faults.add(fault);
      t.after(end);
      return end;
    },
    /** Has `answer` answer the next request that matches, and no later one. Resolves with that response. */
    interceptOnce(t, pattern, answer) {
      return new Promise((resolve) => {
        const end = pages.intercept(t, pattern, (response) => void [answer(response), end(), resolve(response)]);
      });
    },
  };
  return pages;
}
