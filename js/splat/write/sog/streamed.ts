import { AssetError } from '../../../runtime/errors.js';
import { check } from '../../../runtime/wasm.js';
import type { Feed } from '../../edit/feed.js';
import { warnOfDropped } from '../../edit/merge.js';
import { readBounds } from '../../edit/module.js';
import type { Caller, Request, SceneInput, Settings } from '../../edit/request.js';
import type { Scene } from '../../edit/scene.js';
import type { Bounds, Vec3 } from '../../types.js';
import { encodeText } from '../bytes.js';
import type { WrittenFile } from '../types.js';
import { expectWhole, nonZeroCount, runWriter, type Writing } from '../writer.js';
import { countOf, type FilePlan, metadataJson, modelOf, SogFiles, shortest, sogForm } from './files.js';

type Leaf = { bound: Bounds; lods: Record<number, { file: number; offset: number; count: number }> };
type Node = Leaf | { bound: Bounds; children: Node[] };

/** The tree over leaves in their order, whose number is a power of two. Those with no splats are left out. */
function joinLeaves(leaves: Leaf[]): Node[] {
  if (leaves.length === 1) return leaves.filter(({ lods }) => Object.keys(lods).length > 0);
  const children = [leaves.slice(0, leaves.length / 2), leaves.slice(leaves.length / 2)].flatMap(joinLeaves);
  if (children.length < 2) return children;
  const [a, b] = children.map(({ bound }) => bound);
  const corner = (end: 'min' | 'max') => a[end].map((value, axis) => Math[end](value, b[end][axis])) as Vec3;
  return [{ bound: { min: corner('min'), max: corner('max') }, children }];
}

/** Shares each level's leaves among files of about equal size, and notes in each leaf where its runs are. */
function planFiles(files: SogFiles, leaves: Leaf[], counts: number[], fileSplats: number): FilePlan[] {
  const plans: FilePlan[] = [];
  let first = 0;
  for (const [level, levelCount] of counts.entries()) {
    const share = levelCount / Math.ceil(levelCount / fileSplats);
    const before = plans.length;
    let plan: FilePlan | undefined;
    for (const [i, leaf] of leaves.entries()) {
      const count = files.tree.leafCount(i, level);
      if (count === 0) continue;
      if (!plan || first - plan.first >= share || first - plan.first + count > fileSplats) {
        plan = { folder: `${level}_${plans.length - before}/`, first, runs: [] };
        plans.push(plan);
      }
      leaf.lods[level] = { file: plans.length - 1, offset: first - plan.first, count };
      plan.runs.push(count);
      first += count;
    }
  }
  return plans;
}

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
  const { leafSplats = 8192, fileSplats = 262144 } = settings;
  const files = await SogFiles.hold(writing, settings);
  const ends = levelEnds(scene);
  const counts = ends.map((end, level) => end - (ends[level - 1] ?? 0));
  const count = ends[ends.length - 1];

  let depth = 0;
  while (Math.max(...counts) > Math.min(leafSplats, fileSplats) * 2 ** depth) depth++;
  for (const end of ends) files.tree.endLevel(end);
  check(files.tree.open(writing.encoder, depth));
  const leaves = Array.from({ length: 2 ** depth }, (_, i): Leaf => {
    const { min, max } = readBounds(scene.job, files.tree.leafBoundsAddress(i));
    return { bound: { min: min.map(shortest) as Vec3, max: max.map(shortest) as Vec3 }, lods: {} };
  });
  const plans = planFiles(files, leaves, counts, fileSplats);
  const environment = { folder: 'env/', first: count, runs: [(scene.count ?? 0) - count] };
  const hasEnvironment = countOf(environment) > 0;
  if (!hasEnvironment && scene.inputs.some(({ isEnvironment }) => isEnvironment)) {
    warnOfDropped(scene.context, 'The environment has no splats left, and was dropped.');
  }
  yield* files.write(hasEnvironment ? [...plans, environment] : plans);

  const index = {
    version: 1,
    asset: { generator: 'splatpack' },
    count,
    counts,
    lodLevels: ends.length,
    model: modelOf(scene.traits),
    environment: hasEnvironment ? 'env/meta.json' : undefined,
    filenames: plans.map(({ folder }) => `${folder}meta.json`),
    tree: joinLeaves(leaves)[0],
    ...metadataJson(scene.traits),
  };
  yield { path: 'lod-meta.json', bytes: encodeText(JSON.stringify(index)) };
}

export function writeLevels(request: Request, caller: Caller): AsyncGenerator<WrittenFile> {
  const { settings } = request;
  expectWhole(settings.leafSplats, 'leafSplats', 16, 2 ** 26);
  expectWhole(settings.fileSplats, 'fileSplats', 16, 2 ** 26);
  const write = (writing: Writing) => writeTree(writing, settings);
  return runWriter(request, caller, { ...sogForm(settings), replaceInputs: unfoldLevels, write });
}
