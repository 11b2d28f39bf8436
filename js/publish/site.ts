import { unzip } from '../codecs/unzip.js';
import { renderChecked } from '../convert/pictures.js';
import { type Extras, type Inputs, runChecked } from '../convert/run.js';
import type { WrittenFile } from '../convert/write-types.js';
import { withInput } from '../runtime/input.js';
import { PATHS, type Page, pageHtml } from './page.js';
import { SceneFiles } from './scene-files.js';
import { checkPublishOptions } from './schema.js';
import type { PageOptions, PublishOptions } from './types.js';

/** The poster is square. The viewer's field of view spans its shorter side, so the two agree on any screen. */
const POSTER_SIDE = 720;
/** What a first picture needs of the viewer's files, on either back end. */
const FIRST_MODULES = ['lod', 'splat_readers', 'webp_reader'].map((name) => `${PATHS.code}wasm/${name}.wasm`);

/** scripts/lib/bundle-viewer.js makes this archive. As loose scripts, a user's bundler would rewrite them. */
async function viewerFiles(signal: AbortSignal | undefined): Promise<WrittenFile[]> {
  const archive = await withInput(new URL('./viewer.zip', import.meta.url), { signal }, (input) => input.rest());
  return Object.entries(unzip(archive)).map(([path, bytes]) => ({ path: PATHS.code + path, bytes }) as WrittenFile);
}

/** The poster, and the page that starts at its camera. */
async function drawPoster(files: SceneFiles, options: PageOptions, signal: AbortSignal | undefined) {
  const { title = 'A 3D scene', background = '#14161f', inside = false, autoRotate = false, camera: given } = options;
  const [source, reading] = files.source;
  const { bytes, camera } = await renderChecked(source, {
    ...{ ...reading, signal, width: POSTER_SIDE, height: POSTER_SIDE, background, inside, encoding: 'webp' },
    camera: given && { position: given.position, target: given.target, fov: given.fov },
  });
  return { poster: bytes, page: { title, background, inside, autoRotate, camera } };
}

/** The scene and its index come first, and the page last. */
export async function* writeSite(
  inputs: Inputs,
  options: PublishOptions,
  extras: Extras & { onPage?(page: Page): void } = {},
): AsyncGenerator<WrittenFile> {
  checkPublishOptions(inputs, options);
  const { title, camera, inside, background, autoRotate, ...writing } = options;
  const code = await viewerFiles(options.signal);

  const files = new SceneFiles();
  const settings = { ...writing, lod: writing.lod ?? 0, levels: 'auto' } as const;
  for await (const file of runChecked('streamed-sog', inputs, settings, { ...extras, bundlesFiles: true })) {
    files.add(file);
    yield { path: PATHS.scene + file.path, bytes: file.bytes };
  }
  yield* code;

  const { poster, page } = await drawPoster(files, options, options.signal);
  extras.onPage?.(page);
  yield { path: PATHS.poster, bytes: poster };
  const early = [...files.first.map((path) => PATHS.scene + path), ...FIRST_MODULES];
  yield { path: PATHS.page, bytes: new TextEncoder().encode(pageHtml(page, early)) };
}
