import { readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Counts } from '../convert/request.js';
import type { SceneSettings } from '../element/settings/types.js';
import { localPath } from '../node/local-file.js';
import { embedSnippet, PATHS } from '../publish/page.js';
import { checkPublishOptions } from '../publish/schema.js';
import { withoutGiven } from '../publish/settings.js';
import { writeSite } from '../publish/site.js';
import type { PublishOptions } from '../publish/types.js';
import { expectArgument, type Problem } from '../runtime/errors.js';
import type { Arguments } from './arguments.js';
import { PUBLISH, READING, START_CAMERA } from './flags.js';
import { expectLevels, rereadable, stemOf } from './inputs.js';
import { Output } from './output.js';
import { withLooseFov } from './pictures.js';
import { warn } from './problems.js';
import { OLD_INDEX, ReplacedSite, settingsToKeep, writePage } from './site-folder.js';
import { sceneOf } from './steps.js';
import { formatBytes, formatCounts, printable, withProgress } from './terminal.js';

const UPGRADE = `The site's index is now ${PATHS.index}. On your own pages, use that in place of ${OLD_INDEX}.`;

const PARTS = { Scene: 'scene', Viewer: PATHS.code, Poster: PATHS.poster, Page: PATHS.page };

/** How visitors move, by the `controls` of the site's settings. */
const MOVEMENTS = {
  orbit: 'Visitors orbit it, as an object. If it is a place, add --inside.',
  fly: 'Visitors fly through it.',
  walk: 'Visitors walk in it.',
  none: 'Visitors cannot move the camera.',
};

function summary(folder: string, sizes: Map<string, number>, counts: Counts | undefined): string {
  const { controls = 'orbit' } = JSON.parse(readFileSync(join(folder, PATHS.index), 'utf8')).settings as SceneSettings;
  const sizeOf = (start: string): string =>
    formatBytes([...sizes].reduce((sum, [path, bytes]) => sum + (path.startsWith(start) ? bytes : 0), 0));
  return [
    printable(`Wrote ${folder}: ${sizeOf('')} in ${sizes.size} files${formatCounts(counts)}`),
    ...Object.entries(PARTS).map(([name, start]) => `  ${name.padEnd(8)}${sizeOf(start)}`),
    MOVEMENTS[controls],
    printable(`See it with "npx splatpack view ${folder}". Add --edit to set its start, views, hotspots and limits.`),
    'Copy it to any static host. To embed it in a page beside that folder, use:',
  ].join('\n');
}

export async function run(args: Arguments): Promise<number> {
  expectArgument(args.files.length >= 2, 'Name at least one input, and then the folder of the site.');
  const inputs = args.files.slice(0, -1);
  const folder = args.files[inputs.length];
  expectArgument(localPath(folder) === folder, `The site must be a local folder, not "${folder}".`);
  const scene = sceneOf(args, inputs, true);
  // The survey reads each input before the conversion does.
  const sources = await Promise.all(
    inputs.map(async (path, i) => ({ source: await rereadable(path), edits: scene.own[i] })),
  );
  const options = {
    ...withLooseFov(args.options<PublishOptions>(PUBLISH, START_CAMERA, READING)),
    ...scene.options,
  };
  checkPublishOptions(sources, options);
  await expectLevels(args, inputs);

  const output = new Output(args.has('force'), folder);
  for (const path of [PATHS.page, PATHS.poster, PATHS.index]) output.check(join(folder, path));
  // An unreadable scene.json is rejected before any work. It is read again later, since it may be edited meanwhile.
  settingsToKeep(folder);
  const sizes = new Map<string, number>();
  const found: { counts?: Counts; kept?: SceneSettings; pageNotice?: string | undefined } = {};
  const extras = {
    allCores: true,
    onCounts: (counts: Counts) => void Object.assign(found, { counts }),
    defaultTitle: stemOf(inputs[0]),
    keptSettings() {
      found.kept = settingsToKeep(folder);
      return found.kept;
    },
  };
  try {
    await withProgress(args.has('quiet'), 'writing', async (onProgress) => {
      const onWarning = (warning: Problem) => warn(warning, args.flags);
      for await (const { path, bytes } of writeSite(sources, { ...options, onProgress, onWarning }, extras)) {
        if (path === PATHS.page) found.pageNotice = writePage(output, folder, bytes);
        else output.write(join(folder, path), bytes);
        sizes.set(path, bytes.length);
      }
    });
    const replaced = new ReplacedSite(folder);
    output.commit({ areHashed: true });
    replaced.remove(new Set(sizes.keys()));
    if (replaced.hasOldIndex) console.error(UPGRADE);
  } finally {
    output.discard();
  }
  const keptNames = Object.keys(withoutGiven(found.kept ?? {}, options)).join(', ');
  if (found.pageNotice) console.error(printable(found.pageNotice));
  if (keptNames && !args.has('quiet')) console.error(printable(`Kept from the old ${PATHS.index}: ${keptNames}`));
  if (!args.has('quiet')) console.error(summary(folder, sizes, found.counts));
  const snippet = embedSnippet(`./${encodeURIComponent(basename(resolve(folder)))}/`);
  console.log(snippet.split('\n').map(printable).join('\n'));
  return 0;
}
