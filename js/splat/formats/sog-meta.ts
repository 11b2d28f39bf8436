// Normalises a SOG's meta.json, of any version.

import type { LoadContext } from '../../runtime/context.js';
import { AssetError, quote } from '../../runtime/errors.js';
import { isObject } from '../../runtime/values.js';
import { badProperty, isCount, type JsonObject, parseObject, stringsOf } from '../containers/json.js';
import type { SplatMetadata } from '../types.js';

/** The base colour that a coefficient of SH's degree 0 stands for. */
export const colorOfDc = (dc: number): number => 0.5 + 0.28209479177387814 * dc;

const CODES = 256;

/** An image's file name, and the JSON pointer at which it is given. */
export interface ImageName {
  name: string;
  path: string;
}

export interface SogMeta {
  version: number;
  count: number;
  antialiased: boolean;
  metadata: SplatMetadata;
  /** The member `blind`, unchecked. Only a conversion reads it. */
  blind: unknown;
  /** Means (low and high bytes), rotations, scales and colours. */
  images: ImageName[];
  /** Older files omit `degree` and `entries`, which then follow from the size of the centroid image. */
  palette?: { centroids: ImageName; labels: ImageName; degree: number | undefined; entries: number | undefined };
  /** `sog::Tables` of src/formats/sog/reader.hpp: log scale (3), colour (3), opacity and SH; then the bounds. */
  tables: Float32Array;
  positionBounds: Float64Array;
}

/** Returns tables that decode every splat as black, so that only its SH remains. */
export const shTableAlone = ({ tables }: SogMeta): Float32Array => tables.slice().fill(0, 0, -CODES);

/** A palette's maximum entries and SH degree. Version 3 allows 2^24 entries, but a WebP has too few rows for those. */
export const paletteLimits = (version: number): { entries: number; degree: number } =>
  version < 3 ? { entries: 2 ** 16, degree: 3 } : { entries: 2 ** 20, degree: 4 };

/** One of the objects that describe an attribute, such as `means`. */
class AttributeMeta {
  readonly json: JsonObject;
  readonly #path: string;

  constructor(meta: JsonObject, name: string) {
    const json = meta[name];
    this.#path = `/${name}`;
    if (!isObject(json)) throw badProperty(json, this.#path, 'an object');
    this.json = json;
  }

  numbers(key: string, length: number, list = this.json[key]): number[] {
    if (Array.isArray(list) && list.length === length && list.every(Number.isFinite)) return list;
    throw badProperty(list, `${this.#path}/${key}`, length === 1 ? 'a number' : `a list of ${length} numbers`);
  }

  optionalCount(key: string, max: number): number | undefined {
    const value = this.json[key] ?? undefined;
    if (value === undefined || isCount(value, max)) return value;
    throw badProperty(value, `${this.#path}/${key}`, `a whole number up to ${max}`);
  }

  files(length: number): ImageName[] {
    const { files } = this.json;
    const path = `${this.#path}/files`;
    if (!Array.isArray(files) || files.length < length || !files.every((name) => typeof name === 'string' && name)) {
      throw badProperty(files, path, `a list of ${length} file name${length > 1 ? 's' : ''}`);
    }
    return files.slice(0, length).map((name, i) => ({ name, path: `${path}/${i}` }));
  }

  /**
   * Returns the value of each code, for each of `channels`. Version 1 gives bounds, and later ones a shared codebook.
   */
  tables(version: number, channels: number): number[][] {
    if (version > 1) return new Array(channels).fill(this.#codebook());
    const [mins, maxs] = ['mins', 'maxs'].map((key) => {
      const value = this.json[key];
      return this.numbers(key, channels, typeof value === 'number' ? new Array(channels).fill(value) : value);
    });
    return mins.map((min, c) => byCode((code) => min + ((maxs[c] - min) * code) / 255));
  }

  #codebook(): number[] {
    const { codebook } = this.json;
    if (!Array.isArray(codebook) || codebook[0] !== null) return this.numbers('codebook', CODES);
    // JSON has no -∞, so some writers left null. PlayCanvas puts one mean step below the next entry there.
    return this.numbers('codebook', CODES, [codebook[1] + (codebook[1] - codebook[255]) / 255, ...codebook.slice(1)]);
  }
}

const byCode = (value: (code: number) => number): number[] => Array.from({ length: CODES }, (_, code) => value(code));

function readVersion({ version = 1 }: JsonObject): number {
  if (!isCount(version)) throw badProperty(version, '/version', 'a whole number');
  if (version >= 1 && version <= 3) return version;
  const message = `The file is SOG version ${version}, and splatpack reads versions 1 to 3.`;
  throw new AssetError('unsupported-version', '/version', message);
}

function readCount(json: JsonObject, version: number, means: AttributeMeta): number {
  const { shape } = means.json;
  const [count, path] =
    version > 1 ? [json.count, '/count'] : [(shape as unknown[] | undefined)?.[0], '/means/shape/0'];
  if (isCount(count, Number.MAX_VALUE)) return count;
  throw badProperty(count, path, 'the number of splats');
}

export function parseSogMeta(bytes: Uint8Array, context: LoadContext): SogMeta {
  const json = parseObject(bytes, "The SOG's meta.json", context);
  const version = readVersion(json);
  const [means, quats, scales, sh0] = ['means', 'quats', 'scales', 'sh0'].map((name) => new AttributeMeta(json, name));
  const shN = json.shN == null ? undefined : new AttributeMeta(json, 'shN');
  const count = readCount(json, version, means);
  context.limit('splats', count, 'The splat count');
  const { encoding = 'quaternion_packed' } = quats.json;
  if (encoding !== 'quaternion_packed') {
    const message = `Rotations are encoded as ${quote(String(JSON.stringify(encoding)))}; only quaternion_packed is supported.`;
    throw new AssetError('unsupported-feature', '/quats/encoding', message);
  }

  const [red, green, blue, logit] = sh0.tables(version, 4);
  const opacityOf = [
    (code: number) => 1 / (1 + Math.exp(-logit[code])),
    (code: number) => code / 255,
    (code: number) => (code / 204) ** 2,
  ][version - 1];
  const colors = [red, green, blue].map((table) => table.map(colorOfDc));
  const tables = [
    ...scales.tables(version, 3),
    ...colors,
    byCode(opacityOf),
    shN?.tables(version, 1)[0] ?? byCode(() => 0),
  ];

  const comments = stringsOf(json.comments);
  const meta: SogMeta = {
    version,
    count,
    antialiased: json.model === 'antialiased' || json.antialias === true,
    metadata: { comments, ...(json.extras !== undefined && { extras: json.extras }) },
    blind: json.blind,
    images: [...means.files(2), ...quats.files(1), ...scales.files(1), ...sh0.files(1)],
    tables: new Float32Array(tables.flat()),
    positionBounds: new Float64Array([...means.numbers('mins', 3), ...means.numbers('maxs', 3)]),
  };
  if (shN) {
    const [centroids, labels] = shN.files(2);
    const max = paletteLimits(version);
    const [degree, entries] = [shN.optionalCount('bands', max.degree), shN.optionalCount('count', max.entries)];
    meta.palette = { centroids, labels, degree, entries };
  }
  return meta;
}
