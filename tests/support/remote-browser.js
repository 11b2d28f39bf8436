// Drives a browser that Playwright cannot, with the little of Playwright's `Page` that most tests use. The browser opens
// remote-page.js, which asks the test's own server for orders, and shows each page in a frame.
import { EventEmitter, once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { startProcessTree } from '../../scripts/lib/process-tree.js';
import { findOnPath, removeTemporaryFolder } from '../../scripts/lib/shell.js';
import { fromWire, toWire } from './remote-wire.js';

const CONTROL_PAGE = '<!doctype html><script type="module" src="/tests/support/remote-page.js"></script>';
/** A browser that has lost a page says nothing. */
const MAX_ORDER_MS = 300_000;
/** Mesa would write this cache from threads of its own, into a profile that is used only once. */
const NO_SHADER_CACHE = { MESA_SHADER_CACHE_DISABLE: 'true' };

/** On Linux, WebGL needs an X server, and tests should open no windows on the user's. */
async function startDisplay() {
  const xvfb = findOnPath(['Xvfb']);
  if (!xvfb) return { env: {} };
  const args = ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', '800x600x24'];
  const server = startProcessTree(xvfb, args);
  const ended = once(server.child, 'exit').then(() => Promise.reject(new Error(`Xvfb has ended. ${server.log()}`)));
  const [number] = await Promise.race([once(server.child.stdout, 'data'), ended]);
  return { server, env: { DISPLAY: `:${Number(number)}`, GDK_BACKEND: 'x11', MOZ_ENABLE_WAYLAND: '0' } };
}

class RemotePage extends EventEmitter {
  functions = {};
  #order;

  constructor(order) {
    super();
    this.#order = order;
  }

  goto(url) {
    return this.#order({ action: 'goto', url });
  }

  evaluate(code, argument) {
    const expression = typeof code === 'function' ? `(${code})(${JSON.stringify(argument)})` : code;
    return this.#order({ action: 'evaluate' }, `() => (${expression})`);
  }

  exposeFunction(name, callback) {
    this.functions[name] = callback;
    return this.#order({ action: 'expose', name });
  }

  close() {
    return this.#order({ action: 'close' });
  }
}

export class RemoteBrowser {
  #kind;
  #pages = [];
  /** Every order so far, with the functions that settle it. */
  #orders = [];
  #events = new EventEmitter();
  #running = [];
  #profile;

  /** `kind` is one of `OTHER_BROWSERS`. */
  constructor(kind) {
    this.#kind = kind;
  }

  async launch(serverUrl) {
    this.#profile = mkdtempSync(join(tmpdir(), 'splatpack-browser-'));
    const display = await startDisplay();
    const { program, args, env } = this.#kind.prepare(this.#profile, `${serverUrl}/.remote/control`);
    const home = { HOME: this.#profile, XDG_CACHE_HOME: this.#profile, XDG_DATA_HOME: this.#profile };
    const variables = { ...process.env, ...home, ...NO_SHADER_CACHE, ...display.env, ...env };
    const browser = startProcessTree(program, args, { env: variables });
    browser.child.on('exit', () => {
      for (const { reject } of this.#orders) reject(new Error(`${program} has ended. ${browser.log().slice(-2000)}`));
    });
    this.#running = [browser, display.server];
    return this;
  }

  async newPage() {
    const page = this.#pages.length;
    this.#pages.push(new RemotePage((order, code) => this.#order({ ...order, page }, code)));
    return this.#pages[page];
  }

  async close() {
    for (const tree of this.#running) await tree?.stop();
    removeTemporaryFolder(this.#profile);
  }

  #order(order, code) {
    let timer;
    return new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error(`The browser did not answer "${order.action}".`)), MAX_ORDER_MS);
      this.#orders.push({ order, code, resolve, reject });
      this.#events.emit('order');
    }).finally(() => clearTimeout(timer));
  }

  /** What the browser may ask for at /.remote/NAME/NUMBER. Each gives a media type and a body. */
  #routes = {
    control: () => ['text/html', CONTROL_PAGE],
    order: async (id) => {
      while (!this.#orders[id]) await once(this.#events, 'order');
      return ['application/json', toWire(this.#orders[id].order)];
    },
    // As a script of the page's own origin, it runs under a Content Security Policy that forbids eval.
    code: (id) => ['text/javascript', `globalThis.evaluated[${id}](${this.#orders[id].code});`],
    outcome: (id, { value, thrown, errors }) => {
      const { order, resolve, reject } = this.#orders[id];
      for (const message of errors) this.#pages[order.page].emit('pageerror', { message });
      if (thrown === undefined) resolve(value);
      else reject(new Error(thrown));
      return ['application/json', toWire(null)];
    },
    call: async (page, { name, args }) => [
      'application/json',
      toWire((await this.#pages[page].functions[name](...args)) ?? null),
    ],
  };

  /** Answers a request of remote-page.js. False for any other. */
  answer(request, response) {
    const [, prefix, route, number] = request.url.split('/');
    if (prefix !== '.remote') return false;
    text(request)
      .then((body) => this.#routes[route](Number(number), body && fromWire(body)))
      .then(([type, body]) => response.writeHead(200, { 'content-type': type }).end(body))
      .catch((error) => response.destroy(error));
    return true;
  }
}
