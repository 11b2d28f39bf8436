import { AssetError, expectArgument } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import { readBounds } from '../edit/module.js';
import type { Scene } from '../edit/scene.js';
import type { SceneSource } from '../edit/types.js';
import { MAX_LEVELS } from '../formats/lod-index.js';
import type { Bounds, Vec3 } from '../types.js';
import { encodeText } from './bytes.js';
import { metadataJson, SogFiles, shortest, sogForm } from './sog.js';
import type { StreamedSogOptions, WrittenFile } from './types.js';
import { expectWhole, runWriter } from './writer.js';

type Leaf = { bound: Bounds; lods: Record<number, { file: number; offset: number; count: number }> };
type Node = Leaf | { bound: Bounds; children: Node[] };

/** A run of the scene's order that makes one SOG. */
interface Part {
  folder: string;
  first: number;
  count: number;
}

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
function planParts(files: SogFiles, leaves: Leaf[], counts: number[], fileSplats: number): Part[] {
  const parts: Part[] = [];
  let first = 0;
  for (const [level, levelCount] of counts.entries()) {
    const share = levelCount / Math.ceil(levelCount / fileSplats);
    const before = parts.length;
    let part: Part | undefined;
    for (const [i, leaf] of leaves.entries()) {
      const count = files.tree.leafCount(i, level);
      if (count === 0) continue;
      if (!part || part.count >= share || part.count + count > fileSplats) {
        part = { folder: `${level}_${parts.length - before}/`, first, count: 0 };
        parts.push(part);
      }
      leaf.lods[level] = { file: parts.length - 1, offset: part.count, count };
      part.count += count;
      first += count;
    }
  }
  return parts;
}

async function* writeTree(scene: Scene, lodLevels: number, options: StreamedSogOptions): AsyncGenerator<WrittenFile> {
  const { leafSplats = 8192, fileSplats = 262144 } = options;
  const files = await SogFiles.hold(scene, options);
  const ends = scene.sourceEnds.slice(0, lodLevels);
  const counts = ends.map((end, level) => end - (ends[level - 1] ?? 0));
  if (counts.includes(0)) throw new AssetError('invalid-data', '', `Level ${counts.indexOf(0)} has no splats.`);
  const count = ends[lodLevels - 1];

  let depth = 0;
  while (Math.max(...counts) > Math.min(leafSplats, fileSplats) * 2 ** depth) depth++;
  for (const end of ends) files.tree.endLevel(end);
  check(files.tree.open(scene.bench, depth));
  const leaves = Array.from({ length: 2 ** depth }, (_, i): Leaf => {
    const { min, max } = readBounds(scene.job, files.tree.leafBoundsAddress(i));
    return { bound: { min: min.map(shortest) as Vec3, max: max.map(shortest) as Vec3 }, lods: {} };
  });
  const parts = planParts(files, leaves, counts, fileSplats);
  for (const part of parts) yield* files.write(part.first, part.count, part.folder);
  const environmentCount = (scene.count ?? 0) - count;
  if (environmentCount > 0) yield* files.write(count, environmentCount, 'env/');

  const index = {
    version: 1,
    asset: { generator: 'splatpack' },
    count,
    counts,
    lodLevels,
    environment: environmentCount > 0 ? 'env/meta.json' : undefined,
    filenames: parts.map(({ folder }) => `${folder}meta.json`),
    tree: joinLeaves(leaves)[0],
    ...metadataJson(scene.traits),
  };
  yield { path: 'lod-meta.json', bytes: encodeText(JSON.stringify(index)) };
}

export function writeLevels(levels: readonly SceneSource[], options: StreamedSogOptions): AsyncGenerator<WrittenFile> {
  expectArgument(Array.isArray(levels) && levels.length > 0, 'levels must be an array of scenes, finest first.');
  expectArgument(levels.length <= MAX_LEVELS, `A streamed SOG has at most ${MAX_LEVELS} levels.`);
  expectArgument(typeof options === 'object' && options !== null, 'Options must be an object.');
  expectWhole(options.leafSplats, 'leafSplats', 16, 2 ** 26);
  expectWhole(options.fileSplats, 'fileSplats', 16, 2 ** 26);
  const { environment, ...sceneOptions } = options;
  const sources = environment === undefined || environment === false ? levels : [...levels, environment];
  return runWriter(
    sources,
    { ...sceneOptions, environment: environment === undefined },
    {
      ...sogForm(options),
      write: (scene) => writeTree(scene, levels.length, options),
    },
  );
}
