import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { movedUrls } from './moved-urls.js';
import { root } from './shell.js';

const dist = join(root, 'dist');

/** What a site needs to show a streamed SOG, or to say why it cannot. */
const FOR_A_SITE = {
  wasm: /^(lod|sort|splat_readers|webp_reader)\.wasm$/,
  'web-worker': /^(start|sog|sort|foreign-types|unknown|misnamed|option-advice|target|tight-drift|matrix)\.js$/,
};

/**
 * Writes dist/splat-viewer.js for one script tag, as one file since each further one is a round trip. Then
 * writes the archive that `publishSplats` takes a site's code from.
 */
export async function bundleViewer() {
  const [{ build }, { zipSync }] = await Promise.all([import('rolldown'), import('fflate')]);
  const { output } = await build({
    input: { 'splat-viewer': join(dist, 'element/index.js') },
    platform: 'browser',
    plugins: [movedUrls(dist)],
    checks: { ineffectiveDynamicImport: false },
    output: { dir: dist, format: 'esm', minify: true, codeSplitting: false },
  });
  const paths = [
    ...output.map(({ fileName }) => fileName),
    ...Object.entries(FOR_A_SITE).flatMap(([folder, names]) =>
      readdirSync(join(dist, folder)).flatMap((name) => (names.test(name) ? `${folder}/${name}` : [])),
    ),
    'THIRD-PARTY-NOTICES.txt',
  ];
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(dist, path))]));
  const archive = zipSync(
    { ...files, LICENSE: readFileSync(join(root, 'LICENSE')) },
    { mtime: new Date(1980, 0, 1, 12) },
  );
  writeFileSync(join(dist, 'publish/viewer.zip'), archive);
}
