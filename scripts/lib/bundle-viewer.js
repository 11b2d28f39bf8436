import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eagerEntry } from './eager-entry.js';
import { movedUrls } from './moved-urls.js';
import { root } from './shell.js';

const dist = join(root, 'dist');

/** Each further file is a round trip, and one that fails cannot be asked for again. So the first can show a scene by itself. */
const FIRST = [
  'element/script.js',
  'element/base/webgl2-canvas.js',
  'element/settings/read.js',
  'stream/index.js',
  'runtime/remote-companions.js',
  'wasm/lod.js',
];

/** The glue of modules that the viewer names, but runs only in workers, which have their own. */
const RUNS_IN_WORKERS = /^splat-viewer-(splat|splat_readers|webp_reader|point_size|sort)-/;

/** What a site needs beside the viewer's scripts to show a streamed SOG and walk in it, or to say why it cannot. */
const FOR_A_SITE = {
  wasm: /^(collision|lod|sort|splat_readers|webp_reader)\.wasm$/,
  'web-worker': /^(start|sog|sort|foreign-types|unknown|misnamed|option-advice|tight-drift|matrix)\.js$/,
};

/** What its viewer needs besides for any other splat file that a page gives it, unless that is compressed with Draco. */
const FOR_OTHER_FILES = {
  wasm: /^(splat|point_size|zstd_decoder|gltf|sparse|survey)\.wasm$/,
  // The bundler decides how the readers are split, so this names the chunks that are not needed.
  'web-worker': /^(?!convert|draco|files\.|picture|simplify|survey|write-glb|\w+-encode).*\.js$/,
};

/** @param {Record<string, RegExp>} patterns the names to take from each folder of dist */
const filesIn = (patterns) =>
  Object.entries(patterns).flatMap(([folder, names]) =>
    readdirSync(join(dist, folder)).flatMap((name) => (names.test(name) ? `${folder}/${name}` : [])),
  );

/** Writes dist/splat-viewer.js, for one script tag, and the archive that `publishSplats` takes a site's code from. */
export async function bundleViewer() {
  const [{ build }, { zipSync }] = await Promise.all([import('rolldown'), import('fflate')]);
  const { output } = await build({
    input: { 'splat-viewer': 'first' },
    platform: 'browser',
    plugins: [eagerEntry('first', FIRST), movedUrls(dist)],
    preserveEntrySignatures: 'allow-extension',
    checks: { ineffectiveDynamicImport: false },
    output: { dir: dist, format: 'esm', minify: true, chunkFileNames: 'splat-viewer-[name]-[hash].js' },
  });
  const paths = [
    ...output.flatMap(({ fileName }) => (RUNS_IN_WORKERS.test(fileName) ? [] : fileName)),
    ...filesIn(FOR_A_SITE),
    ...filesIn(FOR_OTHER_FILES),
    'THIRD-PARTY-NOTICES.txt',
  ];
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(dist, path))]));
  // js/element/script.ts asks for these where a host refuses the ending ".wasm".
  for (const path of filesIn({ wasm: FOR_A_SITE.wasm })) files[`${path}.bin`] = files[path];
  files.LICENSE = readFileSync(join(root, 'LICENSE'));
  // A cache never mixes the files of two versions, since each version has a folder of its own.
  const hash = createHash('sha256');
  for (const bytes of Object.values(files)) hash.update(bytes);
  const folder = hash.digest('hex').slice(0, 10);
  const site = { [folder]: files, 'splat-viewer.js': Buffer.from(`export * from './${folder}/splat-viewer.js';\n`) };
  writeFileSync(join(dist, 'publish/viewer.zip'), zipSync(site, { mtime: new Date(1980, 0, 1, 12) }));
}
