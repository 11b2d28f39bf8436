// What the built package makes of files and planes, as plain data that can be stored and compared.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { inspect, loadGltf, loadSplats, readGaussians, writeSplats } from 'splatpack';

export const FORMATS = ['compact', 'tight', 'large'];
const PLANES = ['color', 'transformA', 'transformB', 'sh'];

const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
const hash = (array) => createHash('sha256').update(bytesOf(array)).digest('hex').slice(0, 16);

/** A result with each typed array replaced by its type, length and hash. */
export function digest(result) {
  const replace = (_, part) =>
    ArrayBuffer.isView(part) ? `${part.constructor.name}(${part.length}) ${hash(part)}` : part;
  return JSON.parse(JSON.stringify(result, replace));
}

/** The code of the error that the first half of a file gives. */
function codeWhenCut(path, load) {
  const bytes = readFileSync(path);
  return load(new File([bytes.subarray(0, (bytes.length >> 1) + 1)], basename(path))).then(
    () => null,
    (error) => error.code,
  );
}

/** What a splat file holds. */
export async function readSplatFile(path) {
  const { type, version } = await inspect(path, { measureLoss: false });
  const reading = { type, version, gaussians: await readGaussians(path) };
  for (const format of FORMATS) reading[format] = await loadSplats(path, { format });
  return digest(reading);
}

export async function readModelFile(path) {
  const gltf = await loadGltf(path);
  return digest({
    bounds: gltf.bounds,
    accessors: gltf.json.accessors.map((_, index) => ({ ...gltf.accessor(index), sparse: gltf.sparse(index) })),
  });
}

/** The codes that are reported of a splat file, and of its first half. */
export async function readSplatCodes(path) {
  const { problems } = await inspect(path, { measureLoss: false });
  return { problems: problems.map(({ code }) => code), codeWhenCut: await codeWhenCut(path, loadSplats) };
}

export const readModelCodes = async (path) => ({ codeWhenCut: await codeWhenCut(path, loadGltf) });

/** Parts a file's record into what the file holds, which can never change, and the codes that were reported of it. */
export function splitRecord({ problems, codeWhenCut, ...contents }) {
  return { contents, codes: { ...(problems && { problems }), codeWhenCut } };
}

/** Stores `Splats` as a user might: the planes one after another in a file. Gives what else is needed to use them. */
export function storePlanes(splats, path) {
  const present = PLANES.filter((name) => splats[name]);
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, Buffer.concat(present.map((name) => bytesOf(splats[name]))));
  return { ...splats, ...Object.fromEntries(present.map((name) => [name, splats[name].length])) };
}

export function restorePlanes(header, path) {
  const words = new Uint32Array(new Uint8Array(readFileSync(path)).buffer);
  const splats = { ...header };
  let start = 0;
  for (const name of PLANES.filter((plane) => header[plane])) {
    splats[name] = words.slice(start, start + header[name]);
    start += header[name];
  }
  return splats;
}

/** The values to try for each setting of each type. */
const WRITER_SETTINGS = {
  ply: { linearOpacity: [false, true] },
  spz: { version: [3, 4], compressionLevel: [3, 12], shBits: [4, 5, 8] },
  ksplat: { compressionLevel: [0, 1, 2] },
  sog: { version: [2, 3], paletteSize: [128, 256] },
};

/** A setting's default is the value that gives the same file as leaving it out. */
export async function findWriterDefaults(path) {
  const scene = await readGaussians(path, { maxShDegree: 1 });
  const write = async (options) => hash(await writeSplats(scene, options));
  const defaults = {};
  for (const [type, settings] of Object.entries(WRITER_SETTINGS)) {
    const byDefault = await write({ type });
    for (const [name, values] of Object.entries(settings)) {
      for (const value of values) {
        if ((await write({ type, [name]: value })) === byDefault) defaults[`${type} ${name}`] ??= value;
      }
    }
  }
  return defaults;
}

/** `actual` without the fields that `recorded` lacks: a later build may add fields, but change none. */
export function recordedPart(actual, recorded) {
  const isObject = (value) => typeof value === 'object' && value !== null;
  if (!isObject(actual) || !isObject(recorded)) return actual;
  if (Array.isArray(actual)) return actual.map((item, index) => recordedPart(item, recorded[index]));
  return Object.fromEntries(Object.keys(recorded).map((name) => [name, recordedPart(actual[name], recorded[name])]));
}
