// Reads PlayCanvas's voxel format, versions 1.0 and 1.1. src/collision/octree.cpp checks the numbers and the tree.
import { AssetError, quote } from '../runtime/errors.js';
import { type Input, withInput } from '../runtime/input.js';
import type { Source } from '../runtime/options.js';
import { platform } from '../runtime/platform.js';
import { areNumbers } from '../runtime/rules.js';
import { checkOptions, LOAD_SCHEMA, type Schema } from '../runtime/schema.js';
import { nameOf } from '../runtime/source.js';
import { check, startJob, type WasmJob, type WasmModule } from '../runtime/wasm.js';
import { badProperty, isCount, type JsonObject, parseObject, takeJson } from '../splat/containers/json.js';
import type { MainModule } from '../wasm/collision.js';
import type { LoadVoxelsOptions, Voxels } from './types.js';
import { OUTSIDE, WasmVoxels } from './voxels.js';

const collisionModule: WasmModule<MainModule> = {
  file: 'collision.wasm',
  url: () => new URL('../wasm/collision.wasm', import.meta.url),
  glue: () => import('../wasm/collision.js'),
};

const SCHEMA: Schema<LoadVoxelsOptions> = { ...LOAD_SCHEMA, outside: OUTSIDE };

function readHeader(json: JsonObject) {
  const field = <Value>(path: string, expected: string, test: (value: unknown) => boolean): Value => {
    const value = path.split('/').reduce<unknown>((parent, key) => Object(parent)[key], json);
    if (!test(value)) throw badProperty(value, `/${path}`, expected);
    return value as Value;
  };
  // SuperSplat's viewer takes a file without a version for 1.0.
  const { version = '1.0' } = json;
  const [, major, minor] = /^(\d+)\.(\d+)$/.exec(typeof version === 'string' ? version : '') ?? [];
  if (!major) throw badProperty(version, '/version', 'a string such as "1.1"');
  if (Number(major) !== 1) {
    const message = `The voxels have version ${quote(String(version))}, and only version 1 can be read.`;
    throw new AssetError('unsupported-version', '/version', message);
  }
  const corner = (name: string) => field<number[]>(`gridBounds/${name}`, '3 numbers', (value) => areNumbers(value, 3));
  const count = (name: string) => field<number>(name, 'a whole number', (value) => isCount(value));
  const corners = [...corner('min'), ...corner('max')];
  field('leafSize', '4', (value) => value === 4);
  return {
    corners,
    voxelSize: field<number>('voxelResolution', 'a number', (value) => typeof value === 'number'),
    depth: count('treeDepth'),
    nodes: count('nodeCount'),
    leafData: count('leafDataCount'),
    hasPlyAxes: Number(minor) === 0,
  };
}

/** The header does not name the `.voxel.bin`, which has the same stem as the header's file. */
function binaryUri(source: Source): string {
  const name = nameOf(source);
  const isUrl = !(source instanceof Blob) && (!platform.openLocal || /^\w\w+:/.test(name));
  const stem = name.replace(/^.*[/\\]|(\.voxel)?\.json$/gi, '') || 'scene';
  return `${isUrl ? stem : encodeURIComponent(stem)}.voxel.bin`;
}

async function readTree(input: Input, uri: string, starting: Promise<WasmJob<MainModule>>): Promise<Voxels> {
  const header = readHeader(parseObject(await takeJson(input), 'The header of the voxels', input.context));
  const [binary, job] = await Promise.all([input.companion(uri, ''), starting]);
  const { corners, voxelSize, depth, nodes, leafData, hasPlyAxes } = header;
  const byteLength = 4 * (nodes + leafData);
  binary.expect(byteLength, 'the voxels');
  const collider = job.own(new job.api.Collider());
  job.write(collider.window(), new Float64Array(corners));
  check(collider.open(voxelSize, depth, nodes, leafData, hasPlyAxes));
  await binary.feed(byteLength, 'the voxels', (bytes, at) => job.write(collider.words() + at, bytes));
  if ((await binary.some()).length > 0) {
    const message = `The .voxel.bin is longer than the ${byteLength} bytes that its header declares, so the two do not belong together.`;
    throw new AssetError('invalid-data', `byte ${byteLength}`, message);
  }
  check(collider.validate());
  return new WasmVoxels(job, collider, voxelSize);
}

export async function readVoxels(source: Source, options: LoadVoxelsOptions): Promise<Voxels> {
  await checkOptions(options, SCHEMA);
  // The module is fetched in parallel with the files.
  const starting = startJob(collisionModule);
  starting.catch(() => {});
  try {
    const voxels = await withInput(source, options, (input) => readTree(input, binaryUri(source), starting));
    voxels.outside = options.outside ?? 'solid';
    return voxels;
  } catch (error) {
    starting.then((job) => job.end()).catch(() => {});
    throw error;
  }
}
