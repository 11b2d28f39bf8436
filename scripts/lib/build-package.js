import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buildViewer } from './build-demo.js';
import { bundleCdn } from './bundle-cdn.js';
import { bundleCli } from './bundle-cli.js';
import { bundleCodecs } from './bundle-codecs.js';
import { bundleViewer } from './bundle-viewer.js';
import { bundleWorker } from './bundle-worker.js';
import { buildTargets } from './cmake.js';
import { installDependencies } from './dependencies.js';
import { writeWasmModules } from './list-wasm.js';
import { writeNotices } from './notices.js';
import { root, runTool } from './shell.js';
import { stripShaders } from './strip-shaders.js';
import { compileZstd } from './zstd.js';

/** @param {string} path */
const at = (path) => join(root, path);

/** Builds dist/: the WASM modules, then the TypeScript that is checked against their declarations. */
export async function buildPackage() {
  installDependencies();
  // It shares no file with our own modules, so the two builds run together.
  const compilingZstd = compileZstd();
  const modules = readdirSync(at('bindings')).flatMap((file) => file.match(/^(.*)\.cpp$/)?.[1] ?? []);
  const built = join(buildTargets('wasm', modules), 'bindings');
  for (const name of modules) cpSync(join(built, `${name}.d.ts`), at(`build/types/wasm/${name}.d.ts`));
  runTool('tsc', []);

  rmSync(at('dist'), { recursive: true, force: true });
  // An incremental compiler leaves behind the output of sources that are gone.
  /** @param {string} path */
  const hasSource = (path) => existsSync(path.replace(at('build/js'), at('js')).replace(/\.(js|d\.ts)$/, '.ts'));
  cpSync(at('build/js'), at('dist'), { recursive: true, filter: hasSource });
  for (const file of modules.flatMap((name) => [`${name}.js`, `${name}.wasm`, `${name}.d.ts`])) {
    cpSync(join(built, file), at(`dist/wasm/${file}`));
  }
  for (const file of await compilingZstd) cpSync(file, at(`dist/wasm/${basename(file)}`));
  await stripShaders();
  writeNotices(await bundleCodecs());
  writeWasmModules();
  await bundleWorker();
  await bundleCdn();
  await bundleViewer();
  await buildViewer();
  await bundleCli();
}
