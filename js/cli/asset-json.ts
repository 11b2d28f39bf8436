// What the command line needs to know of an asset's JSON before any loader sees it.

import { readContainer } from '../gltf/container.js';
import type { Input } from '../runtime/input.js';
import { isObject } from '../runtime/values.js';
import { type JsonObject, parseObject, takeJson } from '../splat/containers/json.js';
import { jsonKind } from '../splat/containers/json-kind.js';
import { hasSplatExtension } from '../splat/formats/gltf-primitives.js';
import { readBranches } from '../splat/formats/lod.js';
import { kindOf } from '../splat/formats/readers.js';
import { parseSiteIndex } from '../splat/formats/site-index.js';

export interface AssetJson {
  /** Whether the asset is a glTF without splats. */
  isModel: boolean;
  /** The URIs of the files that the asset refers to. */
  companions: string[];
  /** The companions that refer to more files themselves. */
  indexes: string[];
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const objectsOf = (value: unknown): JsonObject[] => listOf(value).filter(isObject);
const urisOf = (values: unknown[]): string[] =>
  values.filter((uri): uri is string => typeof uri === 'string' && !/^data:/i.test(uri));

function describeGltf(json: JsonObject): AssetJson {
  const primitives = objectsOf(json.meshes).flatMap((mesh) => objectsOf(mesh.primitives));
  const companions = urisOf([...objectsOf(json.buffers), ...objectsOf(json.images)].map(({ uri }) => uri));
  return { isModel: !primitives.some(hasSplatExtension), companions, indexes: [] };
}

/** Describes a `meta.json` or a `lod-meta.json`. */
export function describeSog(json: JsonObject): AssetJson {
  const indexes = urisOf([...listOf(json.filenames), json.environment]);
  const groups = objectsOf([json.means, json.scales, json.quats, json.sh0, json.shN]);
  return { isModel: false, companions: [...indexes, ...urisOf(groups.flatMap(({ files }) => listOf(files)))], indexes };
}

/** Identifies the input without consuming any of it. */
export async function assetKind(input: Input): Promise<string | undefined> {
  const signature = await kindOf(input, {});
  return signature === 'json' ? jsonKind(input) : signature;
}

/** `undefined` for a file of no known type. */
export async function readAssetJson(input: Input): Promise<AssetJson | undefined> {
  const kind = await assetKind(input);
  if (kind === undefined) return undefined;
  if (kind === 'glb' || kind === 'gltf')
    return describeGltf(parseObject((await readContainer(input)).text, 'The glTF', input.context));
  if (kind !== 'sog' && kind !== 'lod') return { isModel: false, companions: [], indexes: [] };

  const json = parseObject(await takeJson(input), 'The file', input.context);
  if (!('splatpack' in json)) return describeSog(json);
  const index = parseSiteIndex(json);
  await readBranches(input, index);
  return { isModel: false, companions: urisOf([...index.filenames, index.environment]).filter(Boolean), indexes: [] };
}
