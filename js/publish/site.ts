import { unzip } from '../codecs/unzip.js';
import { renderChecked } from '../convert/pictures.js';
import { type Extras, type Inputs, runChecked } from '../convert/run.js';
import type { WrittenFile } from '../convert/write-types.js';
import { validSettings } from '../element/settings/read.js';
import { roundPose } from '../element/settings/serialize.js';
import type { SceneSettings } from '../element/settings/types.js';
import { concatenate, withInput } from '../runtime/input.js';
import { crc32 } from '../splat/containers/crc32.js';
import type { Vec3 } from '../splat/types.js';
import { SiteBudget } from './budget.js';
import { PATHS, pageHtml } from './page.js';
import { SceneFiles } from './scene-files.js';
import { sceneJsonText } from './scene-json.js';
import { checkPublishOptions } from './schema.js';
import { joinSettings, withoutGiven } from './settings.js';
import { type SiteSurvey, surveyInputs, surveyWritten } from './survey.js';
import type { PublishOptions } from './types.js';

/** The poster is square. The viewer's field of view spans its shorter side, so the two agree on any screen. */
const POSTER_SIDE = 720;
const MIN_POSTER_SIDE = 16;
/** The viewer's modules that the first frame needs, on either back end. */
const FIRST_MODULES = ['lod', 'splat_readers', 'webp_reader'].map((name) => `wasm/${name}.wasm`);

/** Returns a path in the scene's folder that includes a hash of the content, like the paths of the pieces. */
const hashedPath = (name: string, ending: string, bytes: Uint8Array): string =>
  `${PATHS.scene}${name}-${crc32(bytes).toString(32).padStart(10, '0')}${ending}`;

/** scripts/lib/bundle-viewer.js makes this archive. A user's bundler would rewrite loose scripts. */
async function viewerFiles(signal: AbortSignal | undefined): Promise<WrittenFile[]> {
  const archive = await withInput(new URL('./viewer.zip', import.meta.url), { signal }, (input) => input.rest());
  return Object.entries(unzip(archive))
    .filter(([path]) => !path.endsWith('/'))
    .map(([path, bytes]) => ({ path: PATHS.code + path, bytes }) as WrittenFile);
}

/** Internal options that only the command line passes. */
export interface SiteExtras extends Extras {
  defaultTitle?: string;
  /** The authored settings of the site that is being replaced. It is called once the scene has been written. */
  keptSettings?(): SceneSettings;
}

/** Draws the poster, and returns it with its settings. It uses the old site's start view and background, if kept. */
async function drawPoster(
  files: SceneFiles,
  options: PublishOptions,
  found: SiteSurvey,
  kept: SceneSettings,
  maxBytes: number,
) {
  const { background = kept.background ?? '#14161f', autoRotate = false, credit, limits, signal } = options;
  const { controls, eyeHeight } = found;
  const start = { ...roundPose(found.camera), fov: found.camera.fov };
  const { position = start.position, target = start.target, fov } = kept.camera ?? start;
  const [source, reading] = files.source;
  const picture = {
    ...reading,
    limits,
    signal,
    background,
    encoding: 'webp',
    camera: { position, target, fov },
  } as const;
  let bytes: Uint8Array<ArrayBuffer>;
  let side = POSTER_SIDE;
  do {
    ({ bytes } = await renderChecked(source, { ...picture, width: side, height: side }));
    side = Math.round(0.9 * side * Math.sqrt(maxBytes / bytes.length));
  } while (bytes.length > maxBytes && side >= MIN_POSTER_SIDE);
  const poster = hashedPath('poster', '.webp', bytes);
  return { poster: bytes, chosen: { credit, background, poster, camera: start, controls, autoRotate, eyeHeight } };
}

/** Returns the voxels' files, with the header last. The header does not name the binary file, so they share a stem. */
function voxelFiles({ voxels }: SiteSurvey): WrittenFile[] {
  if (!voxels) return [];
  const stem = hashedPath('voxels', '.voxel', concatenate([voxels.json, voxels.bin]));
  return [
    { path: `${stem}.bin`, bytes: voxels.bin },
    { path: `${stem}.json`, bytes: voxels.json },
  ];
}

const textFile = (path: string, text: string): WrittenFile => ({ path, bytes: new TextEncoder().encode(text) });

/**
 * Yields the files with hashed names first. If they are uploaded in this order, a host never serves a mix of two sites.
 */
export async function* writeSite(
  inputs: Inputs,
  options: PublishOptions,
  extras: SiteExtras = {},
): AsyncGenerator<WrittenFile> {
  checkPublishOptions(inputs, options);
  const { title, credit, camera, inside, fov, background, autoRotate, maxBytes, ...writing } = options;
  const code = await viewerFiles(options.signal);

  const files = new SceneFiles();
  const paths = new Set<string>();
  const { found: surveyed, edits, onProgress } = await surveyInputs(inputs, options);
  const budget = new SiteBudget(maxBytes, surveyed);
  const settings = { ...writing, edits, onProgress, levels: 'auto' } as const;
  let shift: Vec3 = [0, 0, 0];
  const onCounts: Extras['onCounts'] = (counts) => {
    shift = counts.uprightShift;
    extras.onCounts?.(counts);
  };
  for await (const file of runChecked('streamed-sog', inputs, settings, {
    ...extras,
    onCounts,
    isForSite: true,
    maxSiteBytes: budget.forScene,
  })) {
    files.add(file);
    // Pieces with the same splats have the same name.
    if (file.path !== PATHS.index && !paths.has(file.path)) yield budget.count(file);
    paths.add(file.path);
  }
  const [entry] = code.splice(
    code.findIndex(({ path }) => path === PATHS.entry),
    1,
  );
  const codeFolder = code[0].path.slice(0, code[0].path.indexOf('/', PATHS.code.length) + 1);
  yield* code;

  const found = surveyed ?? (await surveyWritten(files, options, shift));
  const voxels = voxelFiles(found);
  yield* voxels.map((file) => budget.count(file));
  // An invalid setting from the old site stays in the file for its owner to correct, but is not used.
  const kept = withoutGiven(extras.keptSettings?.() ?? {}, options);
  const usable = validSettings(kept, (warning) => options.onWarning?.(warning));
  const { poster, chosen } = await drawPoster(files, options, found, usable, budget.forPoster);
  const made = { title: title ?? extras.defaultTitle ?? 'A 3D scene', ...chosen, voxels: voxels.at(-1)?.path };
  const { splatpack, data } = JSON.parse(new TextDecoder().decode(files.index));
  const early = [...files.first, ...FIRST_MODULES.map((path) => codeFolder + path)];
  const hashedPoster = budget.count({ path: chosen.poster, bytes: poster.slice() });
  const index = budget.count(
    textFile(PATHS.index, sceneJsonText({ splatpack, ...joinSettings(made, kept, options), data })),
  );
  const page = budget.count(textFile(PATHS.page, pageHtml({ ...made, ...usable }, codeFolder, early)));
  budget.check();
  yield* [hashedPoster, index, { path: PATHS.poster, bytes: poster }, entry, page];
}
