// Parses the index of a published site: the `data` of its scene.json, and the branches that this names.
// docs/site-format.md describes both.
import { AssetError } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { isObject, sum } from '../../runtime/values.js';
import { IN_BRANCH } from '../../wasm/lod/tree.js';
import { badProperty, isCount, type JsonObject, parseObject, takeJson } from '../containers/json.js';
import {
  type Branch,
  emptyIndex,
  expectVersion,
  isFloat,
  type LodIndex,
  MAX_LEVELS,
  parseLodIndex,
  setBound,
} from './lod-index.js';

const MAX_LEAVES = 1 << 16;

const isHash = (value: unknown): boolean => typeof value === 'string' && /^\w*$/.test(value);

function listAt<T>(list: unknown, path: string, length: number | null, isItem: (item: unknown) => boolean): T[] {
  if (Array.isArray(list) && (length ?? list.length) === list.length && list.every(isItem)) return list;
  throw badProperty(list, path, `a list of ${length ?? 'some'} items, as splatpack publish writes it`);
}

/** One level of a site. Each of its pieces holds the same number of leaves, and they follow one another in `filenames`. */
interface Level {
  pieceLeaves: number;
  firstFile: number;
}

/** Reads the root, whose nodes may be branches, or a branch, whose nodes are leaves. It changes nothing if it throws. */
function readTable(index: LodIndex, levels: Level[], table: JsonObject, branch?: Branch): void {
  const { leafCount, levelCount, branches, files, offsets, counts } = index;
  const path = branch ? '' : '/data';
  const branchLeaves = branches[0]?.count ?? 1;
  const { first, count: leaves } = branch ?? { first: 0, count: leafCount };
  const nodeLeaves = branch ? 1 : branchLeaves;
  const corners = listAt<number>(table.bounds, `${path}/bounds`, (6 * leaves) / nodeLeaves, isFloat);
  const lists = (key: string) => listAt(table[key], `${path}/${key}`, levelCount, Array.isArray);
  const [countLists, pieceLists] = [lists('counts'), lists('pieces')];
  const rows = levels.map(({ pieceLeaves }, level) => {
    const isInRoot = pieceLeaves >= branchLeaves;
    const named = isInRoot === !branch ? leaves / pieceLeaves : 0;
    const sizes = listAt<number>(countLists[level], `${path}/counts/${level}`, leaves / nodeLeaves, (n) => isCount(n));
    const expected = counts[first * levelCount + level];
    if (branch && sum(sizes) !== expected) throw badProperty(sizes, `/counts/${level}`, `${expected} splats in all`);
    return { isInRoot, sizes, hashes: listAt<string>(pieceLists[level], `${path}/pieces/${level}`, named, isHash) };
  });

  for (const [level, { isInRoot, sizes, hashes }] of rows.entries()) {
    const { pieceLeaves, firstFile } = levels[level];
    const fileOf = (leaf: number): number => firstFile + Math.floor(leaf / pieceLeaves);
    for (const [i, hash] of hashes.entries()) index.filenames[fileOf(first) + i] = hash && `scene/${level}-${hash}.bin`;
    if (!branch) index.levelSplats[level] = sum(sizes);
    let offset = offsets[first * levelCount + level];
    for (const [node, count] of sizes.entries()) {
      const leaf = first + node * nodeLeaves;
      const at = leaf * levelCount + level;
      const isKnown = branch || isInRoot;
      if (leaf % pieceLeaves === 0) offset = 0;
      files[at] = count === 0 ? -1 : isKnown ? fileOf(leaf) : branches[node].file;
      offsets[at] = isKnown ? offset : IN_BRANCH;
      counts[at] = count;
      offset += count;
      if (count > 0) setBound(index, leaf, corners.slice(6 * node, 6 * node + 6));
    }
  }
}

export function parseSiteIndex({ splatpack: version, data }: JsonObject): LodIndex {
  expectVersion(version, '/splatpack', 'The site');
  if (!isObject(data)) throw badProperty(data, '/data', 'an object');
  const { leaves, environment = '' } = data;
  if (!isCount(leaves, MAX_LEAVES) || leaves === 0)
    throw badProperty(leaves, '/data/leaves', `from 1 to ${MAX_LEAVES}`);
  if (!isHash(environment)) throw badProperty(environment, '/data/environment', 'a hash');
  const divides = (count: unknown): boolean => isCount(count) && leaves % count === 0;
  const hashes = listAt<string>(data.branches, '/data/branches', null, isHash);
  const sizes = listAt<number>(data.pieceLeaves, '/data/pieceLeaves', null, divides);
  const branchLeaves = leaves / (hashes.length || leaves);
  const nests = (size: number): boolean => size % branchLeaves === 0 || branchLeaves % size === 0;
  if (
    !divides(branchLeaves) ||
    !sizes.every(nests) ||
    sizes.length > MAX_LEVELS ||
    !(sizes[sizes.length - 1] >= branchLeaves)
  ) {
    throw new AssetError('invalid-property', '/data/pieceLeaves', "The site's pieces do not fit its branches.");
  }

  let fileCount = 0;
  const levels = sizes.map((pieceLeaves): Level => {
    fileCount += leaves / pieceLeaves;
    return { pieceLeaves, firstFile: fileCount - leaves / pieceLeaves };
  });
  const filenames = [
    ...new Array<string>(fileCount).fill(''),
    ...hashes.map((hash, i) => `scene/branch${i}-${hash}.json`),
  ];
  const index = emptyIndex(leaves, levels.length, filenames, environment ? `scene/env-${environment}.bin` : null, data);
  index.isSite = true;
  index.branches = hashes.map((_, i) => {
    const read = async (input: Input): Promise<void> => readTable(index, levels, await readObject(input), branch);
    const branch = { first: i * branchLeaves, count: branchLeaves, file: fileCount + i, read };
    return branch;
  });
  readTable(index, levels, data);
  return index;
}

const readObject = async (input: Input): Promise<JsonObject> =>
  parseObject(await takeJson(input), 'The LOD index', input.context);

/** Reads the rest of an input as a scene.json or a lod-meta.json. `jsonKind(input)` tells whether it is one. */
export async function readLodIndex(input: Input): Promise<LodIndex> {
  const json = await readObject(input);
  return 'splatpack' in json ? parseSiteIndex(json) : parseLodIndex(json);
}
