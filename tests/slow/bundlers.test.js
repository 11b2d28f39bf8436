// Bundlers other than those of tests/package/hosts.test.js. Each works as it comes, or says what to do, and then works.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { nodeResolve } from '@rollup/plugin-node-resolve';
import { rspack } from '@rspack/core';
import { importMetaAssets } from '@web/rollup-plugin-import-meta-assets';
import * as esbuild from 'esbuild';
import { rollup } from 'rollup';
import { toolScript } from '../../scripts/lib/shell.js';
import { needsBrowser } from '../support/browser.js';
import { makeProject, runIn, writeFiles } from '../support/hosts/project.js';
import { assertPageWorks, useBrowserAndScene } from '../support/hosts/scene.js';
import { serve } from '../support/server.js';

const ENTRY = `
  import { configure, loadSplats } from 'splatpack';
  import { run } from './shared/main.js';
  Object.assign(globalThis, { configure, loadSplats, run });
  if (location.search) configure({ wasmBase: '/static/wasm/', workerBase: '/static/web-worker/' });`;

const pageOf = (script, type = 'module') =>
  `<!doctype html><link rel="icon" href="data:,"><script type="${type}" src="${script}"></script>`;

async function withRollup(project, plugins) {
  const bundle = await rollup({ input: join(project, 'entry.js'), plugins: [nodeResolve(), ...plugins] });
  await bundle.write({ dir: join(project, 'site/assets') });
  writeFiles(project, { 'site/index.html': pageOf('/assets/entry.js') });
}

async function withEsbuild(project, options, type) {
  const outdir = join(project, 'site/assets');
  await esbuild.build({
    entryPoints: [join(project, 'entry.js')],
    bundle: true,
    outdir,
    logLevel: 'error',
    ...options,
  });
  writeFiles(project, { 'site/index.html': pageOf('/assets/entry.js', type) });
}

/** Each builds the project's `site` folder. */
const AS_THEY_COME = {
  async Rspack(project) {
    const output = { path: join(project, 'site') };
    const stats = await promisify(rspack)({
      mode: 'production',
      context: project,
      entry: './entry.js',
      output,
      performance: false,
    });
    assert.deepEqual([...stats.compilation.errors, ...stats.compilation.warnings].map(String), []);
    writeFiles(project, { 'site/index.html': pageOf('/main.js') });
  },
  async Parcel(project) {
    writeFiles(project, { 'index.html': pageOf('./entry.js'), 'package-lock.json': '{}' });
    const parcel = toolScript('parcel', 'parcel', 'tests/slow');
    await runIn(project, process.execPath, [parcel, 'build', 'index.html', '--dist-dir', 'site', '--no-autoinstall']);
  },
};

const LEAVING_FILES_BEHIND = {
  Rollup: (project) => withRollup(project, []),
  'Rollup with a plugin for assets': (project) =>
    withRollup(project, [importMetaAssets({ exclude: '**/splatpack/**' })]),
  'esbuild, as modules': (project) => withEsbuild(project, { format: 'esm', splitting: true }),
  'esbuild, as a classic script': (project) => withEsbuild(project, { format: 'iife' }, 'text/javascript'),
};

describe('bundlers', needsBrowser(), () => {
  const shared = useBrowserAndScene();

  async function publish(t, build) {
    const project = makeProject('tests/slow');
    writeFiles(project, { 'entry.js': ENTRY });
    await build(project);
    const server = await serve({ '/': join(project, 'site') });
    t.after(server.close);
    return { project, url: server.url };
  }

  for (const [name, build] of Object.entries(AS_THEY_COME)) {
    test(`${name} needs nothing more`, async (t) => {
      await assertPageWorks(shared.browser, (await publish(t, build)).url, shared.scene);
    });
  }

  for (const [name, build] of Object.entries(LEAVING_FILES_BEHIND)) {
    test(`${name} gives errors that name configure(), which then works`, async (t) => {
      const { project, url } = await publish(t, build);
      const page = await shared.browser.newPage();
      await page.goto(url);
      const failureWith = (worker) =>
        page.evaluate(
          ([url, worker]) => loadSplats(url, { worker }).catch(({ code, message }) => `${code}: ${message}`),
          [`${shared.scene.url}scene.ply`, worker],
        );
      assert.match(await failureWith(false), /^module-unavailable: .*dist\/wasm.*configure\(\{ wasmBase \}\)/);
      assert.match(await failureWith(true), /^worker-failed: .*dist\/web-worker.*configure\(\{ workerBase \}\)/);

      for (const folder of ['wasm', 'web-worker'])
        cpSync(join(project, 'node_modules/splatpack/dist', folder), join(project, 'site/static', folder), {
          recursive: true,
        });
      await assertPageWorks(shared.browser, `${url}/?configured`, shared.scene);
    });
  }

  test('esbuild, for Node', async () => {
    const project = makeProject('tests/slow');
    const script = `import { convertAll } from './shared/convert.js';
      console.log(JSON.stringify(await convertAll('${shared.scene.url}')));`;
    writeFiles(project, { 'server.js': script });
    await esbuild.build({
      absWorkingDir: project,
      entryPoints: ['server.js'],
      bundle: true,
      platform: 'node',
      format: 'esm',
      outdir: 'out',
    });
    const { stdout } = await runIn(project, process.execPath, ['out/server.js']);
    assert.deepEqual(JSON.parse(stdout), shared.scene.all);
  });
});
