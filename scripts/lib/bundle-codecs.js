import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename, join } from 'node:path';
import { fail, root } from './shell.js';

/** zstddec has its module only as base64 in a script, which it starts from a data: URL that a strict policy refuses. */
const ZSTD_DECODER = 'zstddec/zstd_decoder.wasm';

/** @param {string} path */
function readWasm(path) {
  if (!path.endsWith(ZSTD_DECODER)) return readFileSync(path);
  const script = readFileSync(new URL(import.meta.resolve('zstddec/stream')), 'utf8');
  return Buffer.from(
    /AGFzbQ[\w+/=]+/.exec(script)?.[0] ?? fail('zstddec no longer holds its module as base64.'),
    'base64',
  );
}

/**
 * Turns an imported `.wasm` into a file in dist/wasm, and Node's own modules, which codecs name only for a file access
 * that we never let them make, into empty ones.
 * @type {import('rolldown').Plugin}
 */
const codecFiles = {
  name: 'codec-files',
  resolveId(id) {
    if (id === ZSTD_DECODER) return join(root, 'node_modules', id);
    return isBuiltin(id) ? '\0builtin' : null;
  },
  // A codec names its own `.wasm`, though we hand it the module. A user's bundler would look for that file.
  transform: (code, id) => (id.endsWith('.wasm') ? null : code.replace(/(new URL\(["'])(\w+\.wasm)/g, '$1../wasm/$2')),
  load(id) {
    if (id === '\0builtin') return 'export default {};';
    if (!id.endsWith('.wasm')) return null;
    const file = basename(id);
    writeFileSync(join(root, 'dist/wasm', file), readWasm(id));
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
      external: (id, importer) => id.startsWith('../runtime/') && !importer?.includes('node_modules'),
      makeAbsoluteExternalsRelative: false,
      platform: 'browser',
      // Emscripten's CommonJS glue reads these in Node, to find a file that we hand it compiled.
      transform: { define: { __dirname: '""', __filename: 'undefined' } },
      plugins: [codecFiles],
      output: { file: join(root, 'dist/codecs', name), format: 'esm', minify: true },
    });
    modules.push(...output[0].moduleIds);
  }
  return modules.flatMap((id) => /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(id)?.[1] ?? []);
}
