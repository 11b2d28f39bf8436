import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { movedUrls } from './moved-urls.js';
import { root } from './shell.js';

const folder = join(root, 'dist/cli');
const CORE = /^(runtime|node|splat|convert|wasm.(splat|convert)\.js)/;

/** Replaces dist/cli with a few chunks. As sixty modules, it takes longer to start than a small file takes to convert. */
export async function bundleCli() {
  const { build } = await import('rolldown');
  const { output } = await build({
    input: join(folder, 'main.js'),
    platform: 'node',
    plugins: [movedUrls(folder)],
    checks: { ineffectiveDynamicImport: false },
    write: false,
    output: {
      format: 'esm',
      chunkFileNames: '[name].js',
      minify: true,
      // What nearly every command needs is one chunk. Codecs and the glue of other WASM modules stay lazy.
      codeSplitting: { groups: [{ name: 'core', test: (id) => CORE.test(relative(join(root, 'dist'), id)) }] },
    },
  });
  rmSync(folder, { recursive: true });
  mkdirSync(folder);
  for (const file of output) if (file.type === 'chunk') writeFileSync(join(folder, file.fileName), file.code);
  chmodSync(join(folder, 'main.js'), 0o755);
}
