// Runs in the browser, and carries out the orders of remote-browser.js.
import { fromWire, toWire } from './remote-wire.js';

const ask = async (path, message) =>
  fromWire(await (await fetch(`/.remote/${path}`, { method: 'POST', body: toWire(message) })).text());

/** By its number, each page's frame, and what the page has thrown or logged as an error since its last order. */
const pages = [];

function watch(window, errors) {
  window.addEventListener('error', ({ message }) => errors.push(message));
  window.addEventListener('unhandledrejection', ({ reason }) => errors.push(String(reason)));
  window.console.error = (...parts) => errors.push(parts.join(' '));
}

/** WebKitGTK has no WebGL on an OffscreenCanvas, which is where the tests draw. The package makes no canvas. */
function drawOnElements(window) {
  window.OffscreenCanvas = function OffscreenCanvas(width, height) {
    return Object.assign(window.document.createElement('canvas'), { width, height });
  };
}

const ACTIONS = {
  async goto({ page, url }) {
    pages[page]?.frame.remove();
    const frame = Object.assign(document.createElement('iframe'), { src: url });
    pages[page] = { frame, errors: [] };
    await new Promise((resolve) => document.body.appendChild(frame).addEventListener('load', resolve));
    frame.contentWindow.evaluated = {};
    watch(frame.contentWindow, pages[page].errors);
    if (/AppleWebKit/.test(navigator.userAgent)) drawOnElements(frame.contentWindow);
  },
  async evaluate({ page }, id) {
    const { contentWindow, contentDocument } = pages[page].frame;
    const run = await new Promise((resolve, reject) => {
      contentWindow.evaluated[id] = resolve;
      const script = Object.assign(contentDocument.createElement('script'), { src: `/.remote/code/${id}` });
      script.onload = script.onerror = () => reject(new Error('The code did not load or parse.'));
      contentDocument.head.append(script);
    });
    return run();
  },
  expose({ page, name }) {
    pages[page].frame.contentWindow[name] = (...args) => ask(`call/${page}`, { name, args });
  },
  close({ page }) {
    pages[page].frame.remove();
  },
};

async function carryOut(order, id) {
  const outcome = {};
  try {
    outcome.value = await ACTIONS[order.action](order, id);
  } catch (error) {
    outcome.thrown = `${error}\n${error?.stack}`;
  }
  await ask(`outcome/${id}`, { ...outcome, errors: pages[order.page].errors.splice(0) });
}

for (let id = 0; ; id++) void carryOut(await ask(`order/${id}`, null), id);
