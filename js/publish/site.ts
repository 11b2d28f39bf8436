import { unzip } from '../codecs/unzip.js';
import { encode, POSTER_SETTINGS } from '../codecs/webp-encode.js';
import { withInput } from '../runtime/input.js';
import { type Extras, type Inputs, runChecked } from '../splat/edit/run.js';
import { placeCamera, render } from '../splat/picture/pictures.js';
import type { Gaussians } from '../splat/types.js';
import type { WrittenFile } from '../splat/write/types.js';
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

async function describePage(scene: Gaussians, options: PageOptions): Promise<Page> {
  const { title = 'A 3D scene', background = '#14161f', inside = false, autoRotate = false, camera } = options;
  const given = camera && { position: camera.position, target: camera.target, fov: camera.fov };
  return { title, background, inside, autoRotate, camera: await placeCamera(scene, given, inside) };
}

async function drawPoster(scene: Gaussians, { camera, background }: Page, signal: AbortSignal | undefined) {
  const size = { width: POSTER_SIDE, height: POSTER_SIDE };
  const { data } = await render(scene, { ...size, camera, background, signal });
  return encode(new Uint8Array(data.buffer), POSTER_SIDE, POSTER_SIDE, POSTER_SETTINGS);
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
  const levels = runChecked('streamed-sog', inputs, { ...writing, lod: writing.lod ?? 0, levels: 'auto' }, extras);
  for await (const { path, bytes } of files.bundle(levels)) yield { path: PATHS.scene + path, bytes };
  yield* code;

  const scene = await files.read(options.signal);
  const page = await describePage(scene, options);
  extras.onPage?.(page);
  yield { path: PATHS.poster, bytes: await drawPoster(scene, page, options.signal) };
  const early = [...files.first.map((path) => PATHS.scene + path), ...FIRST_MODULES];
  yield { path: PATHS.page, bytes: new TextEncoder().encode(pageHtml(page, early)) };
}
