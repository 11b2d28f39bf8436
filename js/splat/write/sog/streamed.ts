import { AssetError } from '../../../runtime/errors.js';
import { check } from '../../../runtime/wasm.js';
import type { Feed } from '../../edit/feed.js';
import { warnOfDropped } from '../../edit/merge.js';
import { readBounds } from '../../edit/module.js';
import type { Caller, Request, SceneInput, Settings } from '../../edit/request.js';
import type { Scene } from '../../edit/scene.js';
import type { WrittenFile } from '../types.js';
import { nonZeroCount, runWriter, type Writing } from '../writer.js';
import { countOf, SogFiles, sogForm } from './files.js';
import { expectTreeSettings, FILE_SPLATS, indexFile, LEAF_SPLATS, planFiles } from './tree.js';

/** A streamed SOG that is the only level given stands for each of its own, and for its environment. */
function unfoldLevels(
  inputs: readonly SceneInput[],
  [{ facts, canReopen }]: readonly Feed[],
): SceneInput[] | undefined {
  const [input, ...others] = inputs;
  if (!facts.lod || !canReopen || !others.every(({ isEnvironment }) => isEnvironment)) return undefined;
  const { levelSplats, environment } = facts.lod;
  const { reading } = input;
  const lods = reading.lod === undefined ? [...levelSplats.keys()] : [reading.lod];
  const levels = lods.map((lod) => ({ ...input, reading: { ...reading, lod, environment: false } }));
  if (!environment || !reading.environment) return [...levels, ...others];
  // An environment is read after a level, and the coarsest costs least to skip.
  const lod = levelSplats.length - 1;
  return [...levels, { ...input, reading: { ...reading, lod }, skip: levelSplats[lod], isEnvironment: true }];
}

/** Where each level ends in the scene. Only those that a streamed SOG brought along may turn out empty. */
function levelEnds(scene: Scene): number[] {
  nonZeroCount(scene, 'a streamed SOG');
  const ends = scene.inputEnds.filter((_, i) => !scene.inputs[i].isEnvironment);
  return ends.filter((end, level) => {
    if (end > (ends[level - 1] ?? 0)) return true;
    if (scene.inputs[level].source > 0 || level === 0)
      throw new AssetError('invalid-data', '', `Level ${level} has no splats.`);
    warnOfDropped(scene.context, `Level ${level} has no splats left, and was dropped.`);
    return false;
  });
}

async function* writeTree(writing: Writing, settings: Settings): AsyncGenerator<WrittenFile> {
  const { scene } = writing;
  const { leafSplats = LEAF_SPLATS, fileSplats = FILE_SPLATS } = settings;
  const files = await SogFiles.hold(writing, settings);
  const ends = levelEnds(scene);
  const counts = ends.map((end, level) => end - (ends[level - 1] ?? 0));
  const count = ends[ends.length - 1];

  let depth = 0;
  while (Math.max(...counts) > Math.min(leafSplats, fileSplats) * 2 ** depth) depth++;
  for (const end of ends) files.tree.endLevel(end);
  check(files.tree.open(writing.encoder, depth));
  const inLeaves = counts.map((_, level) =>
    Array.from({ length: 2 ** depth }, (_, i) => files.tree.leafCount(i, level)),
  );
  const { plans, lods } = planFiles(inLeaves, fileSplats);
  const leaves = lods.map((own, i) => ({ bound: readBounds(scene.job, files.tree.leafBoundsAddress(i)), lods: own }));
  const environment = { folder: 'env/', first: count, runs: [(scene.count ?? 0) - count] };
  const hasEnvironment = countOf(environment) > 0;
  if (!hasEnvironment && scene.inputs.some(({ isEnvironment }) => isEnvironment)) {
    warnOfDropped(scene.context, 'The environment has no splats left, and was dropped.');
  }
  yield* files.write(hasEnvironment ? [...plans, environment] : plans);
  yield indexFile({ leaves, plans, hasEnvironment, traits: scene.traits });
}

export function writeLevels(request: Request, caller: Caller): AsyncGenerator<WrittenFile> {
  const { settings } = request;
  expectTreeSettings(settings);
  const write = (writing: Writing) => writeTree(writing, settings);
  return runWriter(request, caller, { ...sogForm(settings), replaceInputs: unfoldLevels, write });
}
