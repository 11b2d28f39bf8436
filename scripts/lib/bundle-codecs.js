import { cpSync, readdirSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename, join } from 'node:path';
import { root, slashed } from './shell.js';

/** @param {string | undefined} id */
const isThirdParty = (id) => id?.includes('node_modules');

/**
 * Emscripten's glue looks for its `.wasm` by what kind of host it finds itself in, though we hand it the module. These
 * take the host out of its sight, and with it code that would write to globals.
 */
const NO_HOST = {
  __dirname: '""',
  __filename: 'undefined',
  process: 'undefined',
  importScripts: 'undefined',
  WorkerGlobalScope: 'undefined',
  'globalThis.process': 'undefined',
  'globalThis.WorkerGlobalScope': 'undefined',
  'globalThis.ServiceWorkerGlobalScope': 'undefined',
};

/**
 * Turns an imported `.wasm` into a file in dist/wasm, and Node's own modules, which codecs name only for a file access
 * that we never let them make, into empty ones.
 * @type {import('rolldown').Plugin}
 */
const codecFiles = {
  name: 'codec-files',
  resolveId: (id) => (isBuiltin(id) ? '\0builtin' : null),
  // A user's bundler would follow a codec's own `import.meta.url`, and refuse an assignment to it.
  transform(code, id) {
    if (!isThirdParty(id) || id.endsWith('.wasm') || !code.includes('import.meta.url')) return null;
    return `let unusedUrl = 'file:///';\n${code.replaceAll('import.meta.url', 'unusedUrl')}`;
  },
  load(id) {
    if (id === '\0builtin') return 'export default {};';
    if (!id.endsWith('.wasm')) return null;
    const file = basename(id);
    cpSync(id, join(root, 'dist/wasm', file));
    const code = `export default { file: '${file}', url: () => new URL('../wasm/${file}', import.meta.url) };`;
    return { code, moduleType: 'js' };
  },
};

/**
 * Bundles each file of js/codecs with the third-party code that it imports. The package then has no dependencies, and
 * works where a bare import cannot be resolved, as in a worker on a page with only an import map.
 * Gives the names of the packages that it took in.
 */
export async function bundleCodecs() {
  const { build } = await import('rolldown');
  const sources = readdirSync(join(root, 'js/codecs')).filter((name) => !name.endsWith('.d.ts'));
  const modules = [];
  for (const name of sources.map((source) => source.replace(/\.ts$/, '.js'))) {
    const { output } = await build({
      input: join(root, 'build/js/codecs', name),
      external: (id, importer) => id.startsWith('../runtime/') && !isThirdParty(importer),
      makeAbsoluteExternalsRelative: false,
      platform: 'browser',
      transform: { define: NO_HOST },
      plugins: [codecFiles],
      output: { file: join(root, 'dist/codecs', name), format: 'esm', minify: true },
    });
    modules.push(...output[0].moduleIds);
  }
  return modules.flatMap((id) => /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(slashed(id))?.[1] ?? []);
}
