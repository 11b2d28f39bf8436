// dist/cdn, on another origin than the page, with no bundler.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { needsBrowser } from '../support/browser.js';
import { root } from '../support/data.js';
import { assertPageWorks, assertShowsScene, runPage, useBrowserAndScene } from '../support/hosts/scene.js';
import { installedPackage } from '../support/packed.js';
import { serve } from '../support/server.js';

const modules = join(installedPackage(), 'node_modules');
const dist = join(modules, 'splatpack/dist');
const AS_A_CDN = { 'access-control-allow-origin': '*', 'cache-control': 'max-age=3600' };

/** The most files of ours that a page fetches before its first picture of a file on WebGL2. */
const MAX_REQUESTS = { ply: 8, sog: 10 };

describe('the entries for a CDN', needsBrowser(), () => {
  const shared = useBrowserAndScene();

  /** Serves a page of `script`, on which each entry's name resolves to the CDN. */
  async function servePage(t, script) {
    const cdn = await serve({ '/': dist }, { headers: AS_A_CDN });
    const imports = {
      splatpack: `${cdn.url}/cdn/splatpack.js`,
      ...Object.fromEntries(['webgl2', 'three'].map((name) => [`splatpack/${name}`, `${cdn.url}/cdn/${name}.js`])),
      three: '/three/build/three.module.js',
    };
    const html = `<!doctype html><link rel="icon" href="data:,">
      <script type="importmap">${JSON.stringify({ imports })}</script><script type="module">${script}</script>`;
    const site = await serve(
      { '/three/': join(modules, 'three'), '/': join(root, 'tests/support/hosts/app') },
      {
        intercept: ({ url }, response) =>
          url === '/' && response.writeHead(200, { 'content-type': 'text/html' }).end(html),
      },
    );
    t.after(() => Promise.all([cdn.close(), site.close()]));
    return { url: site.url, cdn };
  }

  for (const [type, max] of Object.entries(MAX_REQUESTS)) {
    test(`a first picture of a .${type} takes at most ${max} requests`, async (t) => {
      const { url, cdn } = await servePage(
        t,
        `import { createSplatRenderer } from 'splatpack/webgl2';
        import { draw } from './draw.js';
        globalThis.run = (url) => draw(createSplatRenderer, url);`,
      );
      assertShowsScene(await runPage(shared.browser, url, `${shared.scene.url}scene.${type}`));
      const bytes = cdn.requests.reduce((sum, path) => sum + gzipSync(readFileSync(join(dist, path))).length, 0);
      t.diagnostic(`${bytes} bytes gzipped: ${cdn.requests.join(' ')}`);
      assert.ok(cdn.requests.length <= max, cdn.requests.join(' '));
    });
  }

  test('they read, write and draw as the package does', async (t) => {
    const { url } = await servePage(t, "import './page.js';");
    await assertPageWorks(shared.browser, url, shared.scene);
  });

  test("an engine's entry shares its state and its errors with the others", async (t) => {
    const { url } = await servePage(
      t,
      `import { AssetError, configure } from 'splatpack';
      import { SplatLoader } from 'splatpack/three';
      globalThis.run = async (url) => {
        configure({ wasmBase: 'data:,' });
        const error = await new SplatLoader().loadAsync(url).catch((thrown) => thrown);
        configure({ wasmBase: undefined });
        const mesh = await new SplatLoader().loadAsync(url);
        return [error instanceof AssetError, error.code, (await mesh.select({ state: 'normal' })).length];
      };`,
    );
    const outcome = await runPage(shared.browser, url, `${shared.scene.url}scene.ply`);
    assert.deepEqual(outcome, [true, 'module-unavailable', shared.scene.converted.inspected]);
  });
});

test('each entry for a CDN exports what its entry of the package does', async () => {
  const { exports } = JSON.parse(readFileSync(join(dist, '../package.json'), 'utf8'));
  const namesIn = async (path) => Object.keys(await import(pathToFileURL(join(dist, path))));
  for (const [subpath, target] of Object.entries(exports).filter(([, target]) => target.default)) {
    const name = subpath.slice('./'.length) || 'splatpack';
    assert.deepEqual(await namesIn(`cdn/${name}.js`), await namesIn(`../${target.default}`), name);
  }
});
