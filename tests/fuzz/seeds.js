// Small valid files for each fuzz target to start from.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { convertSplats, writeSplats } from 'splatpack';
import { awkwardBytes } from '../support/awkward.js';
import { root } from '../support/data.js';
import { randomGaussians } from '../support/gaussians.js';
import { vertexElement, writePly } from '../support/ply.js';
import { HOUSE, writeVoxels } from '../support/voxels.js';
import { flatWebp } from '../support/vp8l.js';

const scenes = [0, 1, 2, 3].map((degree) => randomGaussians(5 + degree, degree));
const written = (options) => Promise.all(scenes.map((scene) => writeSplats(scene, { ...options, allowLoss: true })));
const faces = {
  name: 'face',
  count: 2,
  properties: [{ name: 'i', lengthType: 'uchar', type: 'int', values: [[1, 2], []] }],
};

export const seeds = {
  ply: async () => [
    ...(await written({ type: 'ply' })),
    ...(await written({ type: 'compressed-ply' })),
    ...['ascii', 'binary_big_endian'].map((format) => writePly([faces, vertexElement(scenes[1])], { format })),
    ...['activated.ply', 'points-only.ply'].map(awkwardBytes),
  ],
  ply_columns() {
    const vertex = vertexElement(scenes[1]);
    vertex.properties[0].type = 'double';
    vertex.properties.push({ name: 'id', type: 'short', values: [1, 2, 3, 4, 5, 6] });
    return ['ascii', 'binary_little_endian', 'binary_big_endian'].map((format) =>
      writePly([faces, vertex], { format }),
    );
  },
  spz: async () => [
    ...(await written({ type: 'spz', version: 3 })).map((file) => gunzipSync(file)),
    ...(await written({ type: 'spz' })),
  ],
  async files() {
    const types = ['compressed-ply', 'spz', 'ksplat', 'sog', 'glb'].map((type) => ({ type }));
    const files = await Promise.all([...types, { type: 'spz', version: 3 }].map(written));
    const blind = await new Response(convertSplats(seeds.ply_columns()[1], { type: 'sog', version: 3 })).arrayBuffer();
    return [...files.flat(), ...seeds.ply_columns(), awkwardBytes('points-only.ply'), new Uint8Array(blind)];
  },
  splat: () => written({ type: 'splat' }),
  ksplat: async () =>
    (await Promise.all([0, 1, 2].map((level) => written({ type: 'ksplat', compressionLevel: level })))).flat(),
  sog() {
    const numbers = Buffer.from(randomGaussians(900).colors.buffer);
    return [1, 2, 3].map((version) => Buffer.concat([Buffer.of(version, version, 4), numbers]));
  },
  async webp() {
    const files = Object.values(unzipSync(await writeSplats(randomGaussians(200, 1), { type: 'sog' })));
    // The fuzz target takes a large image only in a multiple of 128 bytes.
    const large = Buffer.concat([flatWebp(1500, 1440)], 20 + 128);
    return [...files, flatWebp(40, 30, { tileBits: 2, groups: 3 }), large]
      .map((file) => Buffer.from(file))
      .filter((file) => file.includes('VP8L'))
      .map((file) => file.subarray(file.indexOf('VP8L') + 8));
  },
  voxels() {
    const { header, binary } = writeVoxels(HOUSE.isSolid, { min: [0, -0.8, 0], max: [8, 4, 6.4] }, 0.4);
    const { min, max } = header.gridBounds;
    const numbers = Float64Array.of(...min, ...max, 0.4, 0.4, 0.5, 0.2, 0.8, 0.2, 0.6);
    const counts = (flags) => Uint32Array.of(header.treeDepth, header.nodeCount, 3, flags);
    return [0, 1, 2].map((flags) =>
      Buffer.concat([Buffer.from(numbers.buffer), Buffer.from(counts(flags).buffer), binary]),
    );
  },
  gltf() {
    const folder = join(root, 'tests/fixtures/gltf/edge-cases');
    const files = readdirSync(folder).filter((name) => name.endsWith('.glb'));
    const jsonOf = (glb) => glb.subarray(20, 20 + glb.readUInt32LE(12));
    return [
      ...files.map((name) => jsonOf(readFileSync(join(folder, name)))),
      jsonOf(Buffer.from(awkwardBytes('understated-buffer.glb'))),
      readFileSync(join(root, 'web-demo/public/generated/crystal.gltf')),
    ];
  },
};
