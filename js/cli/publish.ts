import { basename, join, resolve } from 'node:path';
import { localPath } from '../node/local-file.js';
import { embedSnippet, PATHS, type Page } from '../publish/page.js';
import { writeSite } from '../publish/site.js';
import type { PageOptions } from '../publish/types.js';
import type { Counts } from '../splat/edit/request.js';
import { Arguments, FORCE_FLAG, READING_FLAGS, SWITCH, TEXT, UsageError } from './arguments.js';
import { EDIT_FLAGS } from './edit-flags.js';
import { expectLevels } from './inputs.js';
import { Output } from './output.js';
import { cameraOf, colorOf, PLACE_FLAGS } from './picture-flags.js';
import { SCENE_FLAGS, sceneOf, TREE_FLAGS, treeOptions, warnOfMisplacedEdit } from './scene-flags.js';
import { mergeOptions } from './simplify-flags.js';
import { formatBytes, formatCounts, printable, warn, withProgress } from './terminal.js';

const FLAGS = {
  ...READING_FLAGS,
  ...SCENE_FLAGS,
  ...TREE_FLAGS,
  ...PLACE_FLAGS,
  ...FORCE_FLAG,
  'palette-size': TEXT,
  title: TEXT,
  background: TEXT,
  'auto-rotate': SWITCH,
};

const PARTS = { Scene: PATHS.scene, Viewer: PATHS.code, Poster: PATHS.poster, Page: PATHS.page };

/** A file's name without its ending or, for a scene that is a folder, the folder's. */
function titleOf(input: string): string {
  const name = basename(input.replace(/[?#][^/]*$/, '').replace(/[/\\](lod-)?meta\.json$/i, ''));
  return name.replace(/(\.compressed)?\.\w+$/i, '');
}

function pageOptions(args: Arguments<keyof typeof FLAGS>): PageOptions {
  const [input] = args.files;
  return {
    title: args.text('title') ?? titleOf(localPath(input) === input ? resolve(input) : input),
    camera: cameraOf(args),
    inside: args.has('inside'),
    background: colorOf(args.text('background')),
    autoRotate: args.has('auto-rotate'),
  };
}

function summary(folder: string, sizes: Map<string, number>, counts: Counts | undefined): string {
  const sizeOf = (start: string): string =>
    formatBytes([...sizes].reduce((sum, [path, bytes]) => sum + (path.startsWith(start) ? bytes : 0), 0));
  return [
    printable(`Wrote ${folder}: ${sizeOf('')} in ${sizes.size} files${formatCounts(counts)}`),
    ...Object.entries(PARTS).map(([name, start]) => `  ${name.padEnd(8)}${sizeOf(start)}`),
    printable(`See it with "splatpack view ${folder}", and copy it to any static host. For a page beside that folder:`),
  ].join('\n');
}

export async function run(argv: string[]): Promise<number> {
  const args = new Arguments(argv, FLAGS, EDIT_FLAGS);
  if (args.files.length < 2) throw new UsageError('Name at least one input, and then the folder of the site.');
  const inputs = args.files.slice(0, -1);
  const folder = args.files[inputs.length];
  if (localPath(folder) !== folder) throw new UsageError(`The site must be a local folder, not "${folder}".`);
  const { sources, options } = sceneOf(args, inputs, true);
  const all = { ...options, ...mergeOptions(args, true), ...treeOptions(args), ...pageOptions(args) };
  await expectLevels(args, inputs);
  warnOfMisplacedEdit(args);

  const output = new Output(args.has('force') ?? false);
  for (const path of [PATHS.page, PATHS.poster, PATHS.index]) output.check(join(folder, path));
  const sizes = new Map<string, number>();
  const found: { counts?: Counts; page?: Page } = {};
  const extras = {
    allCores: true,
    onCounts: (counts: Counts) => void Object.assign(found, { counts }),
    onPage: (page: Page) => void Object.assign(found, { page }),
  };
  try {
    await withProgress(args.has('quiet'), 'writing', async (onProgress) => {
      const own = { paletteSize: args.number('palette-size'), onProgress, onWarning: warn };
      for await (const { path, bytes } of writeSite(sources, { ...all, ...own }, extras)) {
        output.write(join(folder, path), bytes);
        sizes.set(path, bytes.length);
      }
    });
    output.commit(join(folder, PATHS.index));
  } finally {
    output.discard();
  }
  if (!args.has('quiet')) console.error(summary(folder, sizes, found.counts));
  const snippet = embedSnippet(found.page as Page, `./${encodeURIComponent(basename(resolve(folder)))}/`);
  console.log(snippet.split('\n').map(printable).join('\n'));
  return 0;
}
