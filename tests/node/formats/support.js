// Sample files, and other projects' decoders as oracles.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { AssetError, readGaussians } from 'splatpack';
import { importPeer } from '../../peers/index.js';
import { dataPath } from '../../support/data.js';
import { angleBetween, assertClose } from '../../support/gaussians.js';
import { gaussiansOfElement } from '../../support/ply.js';

export const sample = (name) => new Uint8Array(readFileSync(dataPath(`splats/${name}`)));

/** Every file under a folder, by its relative path. */
export function filesUnder(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), new Uint8Array(readFileSync(path))]));
}

export async function withWarnings(source, options) {
  const warnings = [];
  const gaussians = await readGaussians(source, { ...options, onWarning: ({ code }) => warnings.push(code) });
  return { ...gaussians, warnings };
}

export function assertRefused(source, code, message, options) {
  return assert.rejects(readGaussians(source, options), (error) => {
    assert.ok(error instanceof AssetError, error);
    assert.match(`${error.code}: ${error.message}`, new RegExp(`^${code}: .*${message.source}`));
    return true;
  });
}

/** A file as splat-transform decodes it. `lod` picks a level of a lod-meta.json. */
export async function readBySplatTransform(path, lod) {
  const peer = await importPeer('@playcanvas/splat-transform');
  peer.logger.setVerbosity?.('quiet');
  const fileSystem = new peer.MemoryReadFileSystem();
  const files = path.endsWith('.json')
    ? filesUnder(dirname(path))
    : { [relative(dirname(path), path)]: readFileSync(path) };
  for (const [name, bytes] of Object.entries(files)) fileSystem.set(name, new Uint8Array(bytes));
  const filename = relative(dirname(path), path);
  const [source] = await peer.readFile({
    filename,
    inputFormat: peer.getInputFormat(filename),
    fileSystem,
    options: {},
    params: [],
  });
  const table = await peer.materializeToDataTable(
    lod === undefined ? source : peer.selectLod(source, lod),
    peer.createChunkDataPool(),
  );
  return gaussiansOfElement({
    count: table.numRows,
    properties: table.columns.map(({ name, data }) => ({ name, values: data })),
  });
}

/** The same splats to the precision of f32, or to `loose[name]`. A rotation equals its negative. */
export function assertSameSplats(actual, expected, loose = {}) {
  assert.deepEqual([actual.count, actual.shDegree], [expected.count, expected.shDegree]);
  const dot = (at) => [0, 1, 2, 3].reduce((sum, k) => sum + actual.rotations[at + k] * expected.rotations[at + k], 0);
  const aligned = { ...actual, rotations: actual.rotations.map((value, i) => (dot(i - (i % 4)) < 0 ? -value : value)) };
  for (const name of ['positions', 'rotations', 'scales', 'colors', 'opacities', 'sh']) {
    const absolute = loose[name] ?? (name === 'scales' ? 1e-12 : 2e-6);
    assertClose(aligned[name] ?? [], expected[name] ?? [], { relative: 3e-6, absolute }, name);
  }
}

/** Splats `from` to `to`, with SH cut or padded with zeros to `shDegree`. */
export function slice(gaussians, from, to, shDegree = gaussians.shDegree) {
  const cut = (name, width) => gaussians[name].slice(from * width, to * width);
  const [had, width] = [gaussians.shDegree, shDegree].map((degree) => 3 * degree * (degree + 2));
  const sh = Float32Array.from({ length: (to - from) * width }, (_, i) =>
    i % width < had ? gaussians.sh[(from + Math.floor(i / width)) * had + (i % width)] : 0,
  );
  const [positions, scales, colors] = ['positions', 'scales', 'colors'].map((name) => cut(name, 3));
  return {
    count: to - from,
    shDegree,
    positions,
    scales,
    colors,
    rotations: cut('rotations', 4),
    opacities: cut('opacities', 1),
    sh,
  };
}

/** In degrees. A half turn about one of its own axes leaves a Gaussian as it is. */
export function angleBetweenGaussians({ rotation }, { rotation: [x, y, z, w] }) {
  const alike = [
    [x, y, z, w],
    [w, z, -y, -x],
    [-z, w, x, -y],
    [y, -x, w, -z],
  ];
  return Math.min(...alike.map((q) => angleBetween(rotation, q)));
}
