// lod-meta.json, the index of a streamed SOG, as flat arrays.

import type { Range } from '../../math/range.js';
import { AssetError, allocate } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { isObject } from '../../runtime/values.js';
import { badProperty, isCount, type JsonObject, stringsOf } from '../containers/json.js';
import type { Bounds, SceneTraits, SplatMetadata, Vec3 } from '../types.js';
import { traitOfComment } from './ply-comments.js';

/** Each level about halves a scene, so real files have a dozen at most. */
export const MAX_LEVELS = 64;

/**
 * A range of a site's leaves that a separate file describes. Until that file has been read, the first leaf represents
 * them all, and refers to that file for each level whose pieces the root does not name.
 */
export interface Branch extends Range {
  /** An index into `filenames`. */
  file: number;
  /** Reads the branch's file, and fills in its part of the index. */
  read(input: Input): Promise<void>;
}

/** Leaves are in the tree's order, depth first. Arrays by leaf and level are indexed `leaf * levelCount + level`. */
export interface LodIndex {
  /** Level 0 is the finest. */
  levelCount: number;
  leafCount: number;
  /** The SOG files, relative to the index. Not sorted by level. */
  filenames: string[];
  /** A SOG that is drawn at every level. */
  environment: string | null;
  /** The bounds of all leaves, in the splats' own axes. All zero when there are none. */
  bounds: Bounds;
  /** Six numbers for each leaf: the minimum corner, then the maximum. */
  leafBounds: Float32Array;
  /** By leaf and level: an index into `filenames`, or -1 where the leaf has no splats at that level. */
  files: Int32Array;
  /** By leaf and level: the run of splats in that file. It is checked against the file only when that is read. */
  offsets: Uint32Array;
  counts: Uint32Array;
  /** Splats at each level, without the environment. */
  levelSplats: number[];
  /** What the index says about the whole scene, in `model` and in its comments. It overrides what the files say. */
  traits: Partial<Omit<SceneTraits, 'metadata'>>;
  metadata: Partial<SplatMetadata>;
  /** The files of a site all have one SH degree, and each has exactly the splats that the index says. */
  isSite: boolean;
  /** The branches' files are the last of `filenames`, in the same order. */
  branches: Branch[];
}

/**
 * A node and the path to it. JSON pointers are built only for errors, since in a deep tree they take quadratic space.
 */
interface Visit {
  node: unknown;
  parent: Visit | undefined;
  child: number;
}

function pointer(visit: Visit, rest: string): string {
  const steps: string[] = [];
  for (let at = visit; at.parent; at = at.parent) steps.push(`/children/${at.child}`);
  return `/tree${steps.reverse().join('')}${rest}`;
}

function findLeaves(tree: unknown): Visit[] {
  const leaves: Visit[] = [];
  const stack: Visit[] = [{ node: tree, parent: undefined, child: 0 }];
  for (let visit = stack.pop(); visit; visit = stack.pop()) {
    if (!isObject(visit.node)) throw badProperty(visit.node, pointer(visit, ''), 'an object');
    const { lods, children } = visit.node;
    // A node with neither `lods` nor `children` is an empty part of space.
    if (lods != null) leaves.push(visit);
    else if (Array.isArray(children)) {
      for (let child = children.length; child-- > 0; ) stack.push({ node: children[child], parent: visit, child });
    } else if (children != null) throw badProperty(children, pointer(visit, '/children'), 'a list of nodes');
  }
  return leaves;
}

export const isFloat = (value: unknown): boolean => typeof value === 'number' && Number.isFinite(Math.fround(value));
const isCorner = (value: unknown): value is Vec3 => Array.isArray(value) && value.length === 3 && value.every(isFloat);

/** `corners` has the minimum corner, then the maximum. */
export function setBound({ leafBounds, bounds }: LodIndex, leaf: number, corners: number[]): void {
  const isFirst = [...bounds.min, ...bounds.max].every((side) => side === 0);
  leafBounds.set(corners, 6 * leaf);
  for (let axis = 0; axis < 3; axis++) {
    if (isFirst || corners[axis] < bounds.min[axis]) bounds.min[axis] = corners[axis];
    if (isFirst || corners[3 + axis] > bounds.max[axis]) bounds.max[axis] = corners[3 + axis];
  }
}

function readBound(visit: Visit, leaf: number, index: LodIndex): void {
  const { bound } = visit.node as JsonObject;
  const { min, max } = isObject(bound) ? bound : ({} as JsonObject);
  if (!isCorner(min) || !isCorner(max) || min[0] > max[0] || min[1] > max[1] || min[2] > max[2]) {
    throw badProperty(bound, pointer(visit, '/bound'), 'a min and a max of three finite numbers, in that order');
  }
  setBound(index, leaf, [...min, ...max]);
}

function readRuns(visit: Visit, leaf: number, index: LodIndex): void {
  const { levelCount, filenames } = index;
  const { lods } = visit.node as JsonObject;
  if (typeof lods !== 'object') throw badProperty(lods, pointer(visit, '/lods'), 'an object');
  const runs = lods as Record<number, unknown>;
  let found = 0;
  for (let level = 0; level < levelCount; level++) {
    const run = runs[level];
    if (run === undefined) continue;
    found++;
    if (run === null) continue;
    const { file, offset = 0, count } = run as JsonObject;
    if (count === 0) continue;
    if (!isCount(count) || !isCount(offset) || !isCount(file)) {
      throw badProperty(run, pointer(visit, `/lods/${level}`), 'a file, an offset and a count, all whole numbers');
    }
    if (file >= filenames.length) {
      const message = `A leaf refers to file ${file}, but the index names ${filenames.length}.`;
      throw new AssetError('invalid-reference', pointer(visit, `/lods/${level}/file`), message);
    }
    const at = leaf * levelCount + level;
    index.files[at] = file;
    index.offsets[at] = offset;
    index.counts[at] = count;
    index.levelSplats[level] += count;
  }
  if (Object.keys(runs).length > found) {
    throw badProperty(lods, pointer(visit, '/lods'), `keyed by the levels 0 to ${levelCount - 1}`);
  }
}

function readStatements({ model, comments: lines, extras }: JsonObject): Pick<LodIndex, 'traits' | 'metadata'> {
  const comments = stringsOf(lines);
  const traits: LodIndex['traits'] = {};
  for (const comment of comments) Object.assign(traits, traitOfComment(comment));
  if (typeof model === 'string') traits.antialiased = model === 'antialiased';
  return { traits, metadata: { ...(comments.length > 0 && { comments }), ...(extras !== undefined && { extras }) } };
}

/** The traits of a streamed scene, given those of one of its files. */
export function sceneTraits({ traits, metadata }: LodIndex, ofFile: SceneTraits): SceneTraits {
  return { ...ofFile, ...traits, metadata: { ...ofFile.metadata, ...metadata } };
}

/** Returns the JSON pointer at which an index names one of its `filenames`. */
export const pathOfFile = ({ isSite }: LodIndex, file: number): string => (isSite ? '/data' : `/filenames/${file}`);

export function expectVersion(version: unknown, path: string, what: string): void {
  if (!isCount(version)) throw badProperty(version, path, 'a whole number');
  if (version === 1) return;
  throw new AssetError('unsupported-version', path, `${what} is version ${version}, and splatpack reads version 1.`);
}

/** Makes an index whose leaves have no splats yet. The traits and metadata come from `json`. */
export function emptyIndex(
  leafCount: number,
  levelCount: number,
  filenames: string[],
  environment: string | null,
  json: JsonObject,
): LodIndex {
  const slots = leafCount * levelCount;
  return {
    levelCount,
    leafCount,
    filenames,
    environment,
    bounds: { min: [0, 0, 0], max: [0, 0, 0] },
    leafBounds: allocate(Float32Array, 6 * leafCount),
    files: allocate(Int32Array, slots).fill(-1),
    offsets: allocate(Uint32Array, slots),
    counts: allocate(Uint32Array, slots),
    levelSplats: new Array(levelCount).fill(0),
    isSite: false,
    branches: [],
    ...readStatements(json),
  };
}

/** Checks and flattens a parsed lod-meta.json. Nothing recurses, so a tree may be of any depth. */
export function parseLodIndex(json: JsonObject): LodIndex {
  const { version = 1, lodLevels: levelCount, filenames, environment = null, tree } = json;
  expectVersion(version, '/version', 'The LOD index');
  if (!isCount(levelCount, MAX_LEVELS) || levelCount === 0) {
    throw badProperty(levelCount, '/lodLevels', `a whole number from 1 to ${MAX_LEVELS}`);
  }
  if (!Array.isArray(filenames) || !filenames.every((name) => typeof name === 'string' && name !== '')) {
    throw badProperty(filenames, '/filenames', 'a list of file names');
  }
  if (environment !== null && typeof environment !== 'string') {
    throw badProperty(environment, '/environment', 'a file name or null');
  }

  const leaves = findLeaves(tree);
  const index = emptyIndex(leaves.length, levelCount, filenames, environment || null, json);
  leaves.forEach((visit, leaf) => {
    readBound(visit, leaf, index);
    readRuns(visit, leaf, index);
  });
  return index;
}
