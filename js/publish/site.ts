import { unzip } from '../codecs/unzip.js';
import { renderChecked } from '../convert/pictures.js';
import { type Extras, type Inputs, runChecked } from '../convert/run.js';
import type { WrittenFile } from '../convert/write-types.js';
import { withInput } from '../runtime/input.js';
import { crc32 } from '../splat/containers/crc32.js';
import type { Vec3 } from '../splat/types.js';
import { PATHS, type Page, pageHtml } from './page.js';
import { SceneFiles } from './scene-files.js';
import { checkPublishOptions } from './schema.js';
import type { PublishOptions } from './types.js';

/** The poster is square. The viewer's field of view spans its shorter side, so the two agree on any screen. */
const POSTER_SIDE = 720;
/** What a first picture needs of the viewer's files, on either back end. */
const FIRST_MODULES = ['lod', 'splat_readers', 'webp_reader'].map((name) => `wasm/${name}.wasm`);

/** A path among the scene's files that changes with the content, as those of the pieces do. */
const hashedPath = (name: string, ending: string, bytes: Uint8Array): string =>
  `${PATHS.scene}${name}-${crc32(bytes).toString(32).padStart(10, '0')}${ending}`;

/** scripts/lib/bundle-viewer.js makes this archive. As loose scripts, a user's bundler would rewrite them. */
async function viewerFiles(signal: AbortSignal | undefined): Promise<WrittenFile[]> {
  const archive = await withInput(new URL('./viewer.zip', import.meta.url), { signal }, (input) => input.rest());
  return Object.entries(unzip(archive))
    .filter(([path]) => !path.endsWith('/'))
    .map(([path, bytes]) => ({ path: PATHS.code + path, bytes }) as WrittenFile);
}

/** The poster, and the page that starts at its camera. `shift` has been subtracted from the scene. */
async function drawPoster(files: SceneFiles, options: PublishOptions, shift: Vec3) {
  const { title = 'A 3D scene', background = '#14161f', inside = false, autoRotate = false, camera: given } = options;
  const { credit, limits, signal } = options;
  const shifted = (point: Readonly<Vec3>): Vec3 => [point[0] - shift[0], point[1] - shift[1], point[2] - shift[2]];
  const [source, reading] = files.source;
  const { bytes, camera } = await renderChecked(source, {
    ...{ ...reading, limits, signal, width: POSTER_SIDE, height: POSTER_SIDE, background, inside, encoding: 'webp' },
    camera: given && {
      position: shifted(given.position),
      target: given.target && shifted(given.target),
      fov: given.fov,
    },
  });
  return { poster: bytes, page: { title, credit, background, inside, autoRotate, camera } };
}

/** Puts the settings first in the scene.json that the writer gave, and on lines of their own, where a person can edit them. */
function withSettings(index: Uint8Array, settings: object): WrittenFile {
  const { splatpack, data } = JSON.parse(new TextDecoder().decode(index));
  const head = JSON.stringify({ splatpack, settings }, null, 2).slice(0, -2);
  return { path: PATHS.index, bytes: new TextEncoder().encode(`${head},\n  "data": ${JSON.stringify(data)}\n}\n`) };
}

function settingsOf({ title, credit, background, poster, camera, inside, autoRotate }: Page): object {
  const { position, target, fov } = camera;
  return {
    title,
    credit,
    background,
    poster,
    camera: { position, target, fov },
    controls: inside ? 'fly' : 'orbit',
    autoRotate,
  };
}

/** The files with hashed names come first. A host that gets the others after those never serves a mix of two sites. */
export async function* writeSite(
  inputs: Inputs,
  options: PublishOptions,
  extras: Extras & { onPage?(page: Page): void } = {},
): AsyncGenerator<WrittenFile> {
  checkPublishOptions(inputs, options);
  const { title, credit, camera, inside, background, autoRotate, ...writing } = options;
  const code = await viewerFiles(options.signal);

  const files = new SceneFiles();
  const paths = new Set<string>();
  const settings = { ...writing, levels: 'auto' } as const;
  let shift: Vec3 = [0, 0, 0];
  const onCounts: Extras['onCounts'] = (counts) => {
    shift = counts.uprightShift;
    extras.onCounts?.(counts);
  };
  for await (const file of runChecked('streamed-sog', inputs, settings, { ...extras, onCounts, isForSite: true })) {
    files.add(file);
    // Pieces with the same splats have the same name.
    if (file.path !== PATHS.index && !paths.has(file.path)) yield file;
    paths.add(file.path);
  }
  const [entry] = code.splice(
    code.findIndex(({ path }) => path === PATHS.entry),
    1,
  );
  const codeFolder = code[0].path.slice(0, code[0].path.indexOf('/', PATHS.code.length) + 1);
  yield* code;

  const { poster, page: drawn } = await drawPoster(files, options, shift);
  const page = { ...drawn, poster: hashedPath('poster', '.webp', poster), code: codeFolder };
  extras.onPage?.(page);
  yield { path: page.poster, bytes: poster.slice() };
  yield withSettings(files.index, settingsOf(page));
  yield { path: PATHS.poster, bytes: poster };
  yield entry;
  const early = [...files.first, ...FIRST_MODULES.map((path) => codeFolder + path)];
  yield { path: PATHS.page, bytes: new TextEncoder().encode(pageHtml(page, early)) };
}
