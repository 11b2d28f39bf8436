// Cloudflare's runtime, which compiles no WASM at run time, and gives a module no URL.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join, posix } from 'node:path';
import { test } from 'node:test';
import { build } from 'rolldown';
import { fetchJson, makeProject, startServer, writeFiles } from '../support/hosts/project.js';
import { serveScene } from '../support/hosts/scene.js';

const workerd = createRequire(import.meta.url)('workerd').default;

/** The least that docs/installing.md states. */
const COMPATIBILITY_DATE = '2025-08-15';

const SCRIPT = `
  import { configure, inspect, loadGltf, loadSplats } from 'splatpack';
  import { convert } from './shared/convert.js';
  import { wasmModules } from 'splatpack/wasm/modules.js';

  const ROUTES = {
    '/inspect': async (files) => inspect(await (await fetch(files + 'scene.ply')).arrayBuffer()),
    '/configure': async () => configure({ wasmModules }),
    '/convert': convert,
    '/worker': (files) => loadSplats(files + 'scene.ply', { worker: true }),
    '/meshopt': (files) => loadGltf(files + 'meshopt.glb'),
    '/globals': async () => Object.keys(globalThis),
  };
  export default {
    async fetch(request) {
      const { pathname, searchParams } = new URL(request.url);
      const result = await ROUTES[pathname]?.(searchParams.get('files')).catch((error) => (error.code ?? error.name) + ': ' + error.message);
      return Response.json(result ?? null);
    },
  };`;

/** Every request that the worker makes goes to the scene's server. */
const configuration = ({ wasmFiles, flags, port, scene }) => `
  using Workerd = import "/workerd/workerd.capnp";
  const config :Workerd.Config = (
    services = [
      (name = "main", worker = (
        modules = [
          (name = "bundle.js", esModule = embed "bundle.js"),
          ${wasmFiles.map((file) => `(name = "${file}", wasm = embed "${file}")`)}
        ],
        compatibilityDate = "${COMPATIBILITY_DATE}",
        compatibilityFlags = ${JSON.stringify(flags)},
        globalOutbound = "scene",
      )),
      (name = "scene", external = (address = "${new URL(scene.url).host}", http = ())),
    ],
    sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")],
  );`;

const project = makeProject('tests/hosts');
writeFiles(project, { 'worker.js': SCRIPT });
// As Wrangler bundles: one script, with each imported .wasm as a module beside it.
const { output } = await build({
  input: join(project, 'worker.js'),
  external: /\.wasm$/,
  resolve: { conditionNames: ['workerd', 'worker', 'browser', 'import', 'default'] },
  output: { file: join(project, 'bundle.js'), codeSplitting: false },
  logLevel: 'silent',
});
const wasmFiles = output[0].imports.map((path) => posix.normalize(path));

for (const flags of [[], ['nodejs_compat']]) {
  test(`workerd, with the flags [${flags}]`, async (t) => {
    const scene = await serveScene();
    t.after(scene.close);
    const url = await startServer(t, project, (port) => {
      writeFiles(project, { 'config.capnp': configuration({ wasmFiles, flags, port, scene }) });
      return [workerd, ['serve', 'config.capnp']];
    });
    const ask = (route) => fetchJson(`${url}/${route}?files=${scene.url}`);
    const globals = await ask('globals');

    await t.test('names the module that it lacks, and how to pass it', async () => {
      const [{ code, message }] = (await ask('inspect')).problems;
      assert.match(
        `${code}: ${message}`,
        /^module-unavailable: .*splat\w*\.wasm.*modules\.js.*configure\(\{ wasmModules/,
      );
    });
    await t.test('reads and converts to the bytes that Node gives, in requests at once', async () => {
      assert.equal(await ask('configure'), null);
      assert.deepEqual(await Promise.all([ask('convert'), ask('convert')]), [scene.converted, scene.converted]);
      assert.equal((await ask('inspect')).splats.count, scene.converted.inspected);
      assert.deepEqual(await ask('globals'), globals);
    });
    await t.test('says what cannot work there', async () => {
      assert.match(await ask('worker'), /^worker-failed: .*worker: false/);
      assert.match(await ask('meshopt'), /^module-unavailable: .*without meshopt/);
    });
  });
}
