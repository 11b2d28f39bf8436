// The packed tarball, with no configuration, in each place that people run it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { promisify } from 'node:util';
import * as vite from 'vite';
import { importPeer } from '../peers/index.js';
import { launchBrowser, needsBrowser } from '../support/browser.js';
import { root } from '../support/data.js';
import { writeFiles } from '../support/hosts/project.js';
import { assertShowsScene, serveScene } from '../support/hosts/scene.js';
import { installedPackage } from '../support/packed.js';
import { serve } from '../support/server.js';

const STRICT_CSP = { 'content-security-policy': "script-src 'self' 'wasm-unsafe-eval'" };
const CORS = { 'access-control-allow-origin': '*' };

const project = installedPackage();
const dist = join(project, 'node_modules/splatpack/dist');
cpSync(join(root, 'tests/support/hosts/app'), project, { recursive: true });

const node = (script) =>
  execFileSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: project,
    encoding: 'utf8',
    timeout: 120_000,
  });

const scene = await serveScene();
after(scene.close);

test('Node runs every feature on files from disk, and then exits by itself', () => {
  writeFiles(project, scene.files);
  const output = node("console.log(JSON.stringify(await (await import('./convert.js')).convertAll('./')))");
  assert.deepEqual(JSON.parse(output), scene.all);
});

test('importing any entry on a server compiles, fetches and starts nothing', () => {
  const output = node(`
    await Promise.all(['three', 'playcanvas'].map((engine) => import(engine)));
    const calls = [];
    for (const name of ['compile', 'instantiate', 'Module']) WebAssembly[name] = () => calls.push(name);
    for (const name of ['fetch', 'setTimeout', 'setInterval', 'MessageChannel']) globalThis[name] = () => calls.push(name);
    process.on('worker', () => calls.push('worker'));
    const globals = new Set(Object.keys(globalThis));
    for (const entry of ['', '/webgl2', '/webgpu', '/shaders', '/three', '/playcanvas', '/babylon']) await import('splatpack' + entry);
    process.on('exit', () => console.log(JSON.stringify([...calls, ...Object.keys(globalThis).filter((name) => !globals.has(name))])));`);
  assert.deepEqual(JSON.parse(output), []);
});

describe('in a browser', needsBrowser(), () => {
  let browser;
  const servers = [];
  const host = async (mounts, options) => servers[servers.push(await serve(mounts, options)) - 1];
  before(async () => {
    browser = await launchBrowser();
  });
  after(() => Promise.all([browser.close(), ...servers.map((server) => server.close())]));

  async function withPage(url, use) {
    const page = await browser.newPage();
    try {
      await page.goto(url);
      return await use(page);
    } finally {
      await page.close();
    }
  }

  async function assertWorks(url, run = (folder) => globalThis.run(folder)) {
    const { converted, colors } = await withPage(url, (page) => page.evaluate(run, scene.url));
    assert.deepEqual(converted, scene.all);
    assertShowsScene(colors);
  }

  function writeImportMapPage(name, folder) {
    const imports = { splatpack: `${folder}/index.js`, 'splatpack/webgl2': `${folder}/render/webgl2/index.js` };
    const map = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
    writeFileSync(
      join(project, name),
      readFileSync(join(project, 'index.html'), 'utf8').replace('<head>', `<head>${map}`),
    );
  }

  test('Vite in development', async () => {
    const server = await vite.createServer({
      root: project,
      configFile: false,
      logLevel: 'error',
      server: { host: '127.0.0.1', port: 0 },
    });
    try {
      await assertWorks((await server.listen()).resolvedUrls.local[0]);
    } finally {
      await server.close();
    }
  });

  test("Vite's build, without warnings, under a strict Content Security Policy", async () => {
    const warnings = [];
    const customLogger = {
      ...vite.createLogger('silent'),
      warn: (text) => warnings.push(text),
      warnOnce: (text) => warnings.push(text),
    };
    await vite.build({ root: project, configFile: false, customLogger, build: { outDir: 'vite' } });
    assert.deepEqual(warnings, []);
    await assertWorks((await host({ '/': join(project, 'vite') }, { headers: STRICT_CSP })).url);
  });

  test('webpack 5, under the same policy, and with its output on another origin', async () => {
    const { default: webpack } = await importPeer('webpack');
    const stats = await promisify(webpack)({
      mode: 'production',
      context: project,
      entry: './page.js',
      output: { path: join(project, 'webpack') },
    });
    const { errors, warnings } = stats.compilation;
    assert.deepEqual([...errors, ...warnings.filter(({ name }) => !/SizeLimit/.test(name))].map(String), []);
    const server = await host(
      { '/assets/': join(project, 'webpack'), '/': project },
      { headers: { ...STRICT_CSP, ...CORS } },
    );
    writeFileSync(join(project, 'webpack.html'), `<!doctype html><script src="${server.url}/assets/main.js"></script>`);
    await assertWorks(`${server.url}/webpack.html`);
    await assertWorks(`${(await host({ '/': project })).url}/webpack.html`);
  });

  test('a page with only an import map', async () => {
    writeImportMapPage('map.html', '/node_modules/splatpack/dist');
    await assertWorks(`${(await host({ '/': project })).url}/map.html`);
  });

  test('the package on another origin, as from a CDN', async () => {
    writeImportMapPage('cdn.html', (await host({ '/': dist }, { headers: CORS })).url);
    await assertWorks(`${(await host({ '/': project })).url}/cdn.html`);
  });

  test("inside the user's own module worker", async () => {
    const worker =
      "import './page.js'; onmessage = ({ data }) => run(data).then(postMessage, (error) => postMessage({ error: String(error) }));";
    writeFileSync(join(project, 'own-worker.js'), worker);
    writeFileSync(
      join(project, 'own.html'),
      "<script type=module>globalThis.own = new Worker(new URL('./own-worker.js', import.meta.url), { type: 'module' })</script>",
    );
    const rolldownOptions = { input: join(project, 'own.html') };
    await vite.build({
      root: project,
      configFile: false,
      logLevel: 'error',
      build: { outDir: 'own', rolldownOptions },
    });
    await assertWorks(
      `${(await host({ '/': join(project, 'own') }, { headers: STRICT_CSP })).url}/own.html`,
      (folder) => {
        own.postMessage(folder);
        return new Promise((resolve) => own.addEventListener('message', (event) => resolve(event.data)));
      },
    );
  });

  test('files that were moved give errors that say how to find them, and configure() then does', async () => {
    writeImportMapPage('moved.html', '/lib');
    const intercept = ({ url }, response) => {
      if (url.startsWith('/lib/wasm/splat.wasm')) return response.end('<!doctype html><title>Home</title>');
      return url.startsWith('/lib/web-worker/start.js') && response.writeHead(404).end();
    };
    const server = await host({ '/lib/': dist, '/static/': dist, '/': project }, { intercept });
    const outcomes = await withPage(`${server.url}/moved.html`, (page) =>
      page.evaluate(async (url) => {
        const { configure, loadSplats } = await import('splatpack');
        const attempt = (worker) =>
          loadSplats(url, { worker }).then(
            ({ count }) => count,
            ({ code, message }) => `${code}: ${message}`,
          );
        const failures = [await attempt(false), await attempt(true)];
        configure({ wasmBase: '/static/wasm', workerBase: 'static/web-worker/' });
        return [...failures, await attempt(true), await attempt(false)];
      }, `${scene.url}scene.ply`),
    );
    assert.match(outcomes[0], /^module-unavailable: .*splat\.wasm.*HTML.*configure\(\{ wasmBase \}\)/);
    assert.match(outcomes[1], /^worker-failed: .*start\.js.*configure\(\{ workerBase \}\)/);
    assert.deepEqual(outcomes.slice(2), Array(2).fill(scene.all.inspected));
  });
});
