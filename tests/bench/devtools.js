// A Chromium process, driven through the DevTools protocol and no more of it than is asked for. Playwright holds each
// new worker until it has attached, and has the page keep copies of responses: both would be part of the results.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { removeTemporaryFolder } from '../../scripts/lib/shell.js';

const FLAGS = [
  '--remote-debugging-pipe',
  '--js-flags=--expose-gc',
  '--no-sandbox',
  '--no-first-run',
  '--no-startup-window',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--password-store=basic',
  '--use-mock-keychain',
  '--disable-background-networking',
  '--disable-backgrounding-occluded-windows',
  '--disable-component-extensions-with-background-pages',
  '--disable-component-update',
  '--disable-dev-shm-usage',
  '--disable-extensions',
  '--disable-field-trial-config',
  '--disable-sync',
];
/** A call that takes longer has hung. */
const PATIENCE_MS = 120_000;

/** The protocol over a process's pipes: JSON messages, each ended by a zero. */
class Connection {
  #input;
  #calls = new Map();
  #lastId = 0;
  #listeners = new Map();

  constructor(child) {
    this.#input = child.stdio[3].on('error', () => {});
    let unfinished = '';
    child.stdio[4].setEncoding('utf8').on('data', (text) => {
      const messages = text.split('\0');
      messages[0] = unfinished + messages[0];
      unfinished = messages.pop();
      for (const message of messages) this.#receive(JSON.parse(message));
    });
    child.on('exit', () => this.failAll('Chromium has ended'));
  }

  send(method, params = {}, sessionId = undefined) {
    const id = ++this.#lastId;
    this.#input.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const timer = setTimeout(() => this.#receive({ id, error: { message: 'no answer' } }), PATIENCE_MS);
    return new Promise((resolve, reject) => this.#calls.set(id, { method, resolve, reject })).finally(() =>
      clearTimeout(timer),
    );
  }

  /** An event has one listener at a time. */
  on(event, listener) {
    this.#listeners.set(event, listener);
  }

  #receive({ id, result, error, method, params }) {
    if (method === 'Inspector.targetCrashed') this.failAll('the page has crashed');
    if (method) return this.#listeners.get(method)?.(params);
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (error) call?.reject(new Error(`${call.method}: ${error.message}`));
    else call?.resolve(result);
  }

  failAll(message) {
    for (const id of [...this.#calls.keys()]) this.#receive({ id, error: { message } });
  }
}

/** The one page of a Chromium process of its own. Whatever it throws or logs as an error fails its calls. */
export class Page {
  #error;
  #child;
  #connection;
  #profile = mkdtempSync(join(tmpdir(), 'splatpack-bench-'));
  #session;

  /** Starts Chromium, and resolves when `url` has loaded. `screen` is `{ width, height, deviceScaleFactor, mobile }`. */
  static async open({ executable, flags }, url, screen) {
    const page = new Page();
    try {
      await page.#start(executable, flags);
      if (screen) await page.#send('Emulation.setDeviceMetricsOverride', screen);
      if (screen?.mobile) await page.#send('Emulation.setTouchEmulationEnabled', { enabled: true });
      await page.#navigate(url);
    } catch (error) {
      await page.close();
      throw error;
    }
    return page;
  }

  /** Calls an export of a module in the page. The argument and the result travel as JSON. */
  async call(moduleUrl, name, argument) {
    const expression = `import('${moduleUrl}').then((module) => module.${name}(${JSON.stringify(argument)}))`;
    const options = { expression, awaitPromise: true, returnByValue: true };
    if (this.#error) throw new Error(this.#error);
    const { result, exceptionDetails } = await this.#send('Runtime.evaluate', options);
    if (exceptionDetails) throw new Error(describeException(exceptionDetails));
    return result.value;
  }

  /** All that the page shows, as a PNG. */
  async screenshot() {
    return Buffer.from((await this.#send('Page.captureScreenshot', { optimizeForSpeed: true })).data, 'base64');
  }

  /** In the page and in each of its workers. */
  async collectGarbage() {
    const { targetInfos } = await this.#connection.send('Target.getTargets');
    const inWorker = async ({ targetId }) =>
      this.#connection.send('Runtime.evaluate', { expression: 'gc()' }, await this.#attach(targetId));
    // A worker that ends meanwhile fails or never answers, and has nothing left to collect.
    await Promise.race([
      Promise.allSettled(targetInfos.filter(({ type }) => type === 'worker').map(inWorker)),
      sleep(2000),
    ]);
    await this.#send('HeapProfiler.collectGarbage');
  }

  /** The resident size of the page's process, now and at its peak. Only Linux tells. */
  async processBytes() {
    const status = readFileSync(`/proc/${await this.#processId()}/status`, 'utf8');
    const field = (name) => 1024 * new RegExp(`^${name}:\\s*(\\d+) kB`, 'm').exec(status)[1];
    return { held: field('VmRSS'), peak: field('VmHWM') };
  }

  /** The process of the page and its workers. Chromium has others of its type, so it is told by making it work. */
  async #processId() {
    const processes = async () => (await this.#connection.send('SystemInfo.getProcessInfo')).processInfo;
    const before = new Map((await processes()).map(({ id, cpuTime }) => [id, cpuTime]));
    await this.#send('Runtime.evaluate', { expression: 'for (const end = Date.now() + 200; Date.now() < end; );' });
    const worked = ({ id, cpuTime }) => cpuTime - (before.get(id) ?? cpuTime);
    return (await processes()).filter(({ type }) => type === 'renderer').sort((a, b) => worked(b) - worked(a))[0].id;
  }

  async version() {
    return (await this.#connection.send('Browser.getVersion')).product;
  }

  async close() {
    if (this.#child?.pid && this.#child.exitCode === null && this.#child.signalCode === null) {
      const ended = once(this.#child, 'exit');
      this.#connection.send('Browser.close').catch(() => this.#child.kill('SIGKILL'));
      await ended;
    }
    removeTemporaryFolder(this.#profile);
  }

  async #start(executable, flags) {
    const stdio = ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'];
    this.#child = spawn(executable, [...FLAGS, `--user-data-dir=${this.#profile}`, ...flags], { stdio });
    await once(this.#child, 'spawn');
    this.#connection = new Connection(this.#child);
    // A context of its own has its cache in memory, which keeps the disk out of the times.
    const context = await this.#connection.send('Target.createBrowserContext');
    const { targetId } = await this.#connection.send('Target.createTarget', { url: 'about:blank', ...context });
    this.#session = await this.#attach(targetId);
  }

  async #navigate(url) {
    this.#connection.on('Runtime.exceptionThrown', ({ exceptionDetails }) => {
      this.#fail(describeException(exceptionDetails));
    });
    this.#connection.on('Runtime.consoleAPICalled', ({ type, args }) => {
      if (type === 'error') this.#fail(args.map(({ value, description }) => description ?? value).join(' '));
    });
    // The browser's own complaints about WebGL and WebGPU calls are only warnings.
    this.#connection.on('Log.entryAdded', ({ entry }) => {
      if (/error|invalid/i.test(entry.level + entry.text)) this.#fail(entry.text);
    });
    await Promise.all(['Page', 'Runtime', 'Log'].map((domain) => this.#send(`${domain}.enable`)));
    await this.#send('Page.navigate', { url });
    const expression = `document.readyState === 'complete' || new Promise((resolve) => { onload = resolve; })`;
    await this.#send('Runtime.evaluate', { expression, awaitPromise: true });
  }

  #fail(message) {
    this.#error ??= message;
    this.#connection.failAll(message);
  }

  async #attach(targetId) {
    return (await this.#connection.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
  }

  #send(method, params) {
    return this.#connection.send(method, params, this.#session);
  }
}

const describeException = ({ exception, text }) => exception?.description ?? exception?.value ?? text;
