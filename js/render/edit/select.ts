// Selection runs on the GPU, where the splats are as the viewer sees them. One bit for each comes back.

import { column, IDENTITY, invert, type Matrix, multiply, transform } from '../../math/matrix.js';
import { totalCount } from '../../math/range.js';
import { AssetError, expectArgument } from '../../runtime/errors.js';
import { finiteNumbers } from '../../runtime/values.js';
import type { Lasso, Volume } from '../base/edit-types.js';
import { readRegion, SHAPES } from '../base/settings.js';
import type { Stages } from '../copy/stages.js';
import { InstanceTable, type Observer } from '../draw/instance-table.js';
import { createTemporary, type Plane } from '../gpu/planes.js';
import { Words } from '../gpu/record.js';
import type { Run } from '../gpu/slots.js';
import type { Instance } from '../world/instance.js';
import { type EditDevice, QUERY_UNIFORMS, SLOTS_A_TEXEL } from './device.js';
import { toShapeOf } from './marks.js';

/** Each splat on screen is tested against each edge, and a GPU aborts work that takes too long. */
const MAX_CORNERS = 4096;

/** A checked query. */
export interface Test {
  observerFor(instance: Instance): Observer;
  values: { projection: Matrix; shape: number; invert: number; lowestDepth: number };
  /** The corners as a flat list of x and y, from -1 to 1. */
  corners: number[];
}

export function volumeTest(volume: Volume): Test {
  const region = readRegion(volume);
  const matrix = region.matrix as Matrix;
  return {
    observerFor: ({ upright, toOwn, toWorld }) => ({
      view: multiply(toShapeOf(region), multiply(upright, toOwn)),
      eye: transform(multiply(toWorld, invert(upright)), column(matrix, 3)),
    }),
    values: { projection: IDENTITY, shape: SHAPES.indexOf(region.shape), invert: +region.invert, lowestDepth: 0 },
    corners: [],
  };
}

export function lassoTest(stages: Stages, { camera, polygon }: Lasso): Test {
  const viewpoint = stages.viewpoint(camera);
  const { projection, width, height, depthRange } = viewpoint;
  const given = Array.from((polygon ?? []) as ArrayLike<number | ArrayLike<number>>);
  const flat = given.flatMap((item) =>
    typeof item === 'number' ? item : finiteNumbers(item, 2, 'A corner of a polygon'),
  );
  const isValid = flat.length % 2 === 0 && flat.length >= 6 && flat.length <= 2 * MAX_CORNERS;
  expectArgument(
    isValid && flat.every(Number.isFinite),
    `A polygon is 3 to ${MAX_CORNERS} corners, each an x and a y.`,
  );
  return {
    observerFor: () => viewpoint,
    values: { projection, shape: 0, invert: 0, lowestDepth: Math.min(...depthRange) },
    corners: flat.map((value, i) => (i % 2 === 0 ? (2 * value) / width - 1 : 1 - (2 * value) / height)),
  };
}

/** The indices of the splats of `runs` whose bits are set. */
function indicesIn(answer: Uint32Array, firstSlot: number, runs: readonly Run[]): Uint32Array {
  const indices = new Uint32Array(totalCount(runs));
  let found = 0;
  for (const { first, slot, count } of [...runs].sort((a, b) => a.first - b.first)) {
    for (let i = 0, bit = slot - firstSlot; i < count; i++, bit++) {
      if ((answer[4 * Math.floor(bit / SLOTS_A_TEXEL)] >>> (bit % SLOTS_A_TEXEL)) & 1) indices[found++] = first + i;
    }
  }
  return indices.slice(0, found);
}

export async function select(stages: Stages, device: EditDevice, instance: Instance, test: Test): Promise<Uint32Array> {
  const { world, workBuffer, backend } = stages;
  if (stages.suspended) throw new AssetError('device-lost', '', 'The WebGL context is lost.');
  const planes = stages.update();
  const runs: Run[] = [];
  world.eachDrawn([instance], ({ first, slot }, count) => runs.push({ first, slot, count }));
  if (!planes || runs.length === 0) return new Uint32Array();

  const firstSlot = Math.min(...runs.map(({ slot }) => slot));
  const endSlot = Math.max(...runs.map(({ slot, count }) => slot + count));
  const texels = Math.ceil((endSlot - firstSlot) / SLOTS_A_TEXEL);
  const cornerCount = test.corners.length / 2;
  const words = new Words(4 * Math.max(1, cornerCount));
  for (let i = 0; i < cornerCount; i++) words.floats.set(test.corners.slice(2 * i, 2 * i + 2), 4 * i);
  const [corners, answer] = [words.uints.length / 4, texels].map((count) => createTemporary(backend, count, 4));
  const table = new InstanceTable(backend, { isTemporary: true });
  let reading: Promise<Uint32Array[]>;
  try {
    backend.write(corners, 0, words.uints);
    const values = {
      ...test.values,
      ...table.update(world, test.observerFor(instance)),
      firstSlot,
      endSlot,
      corners: cornerCount,
    };
    const uniforms = (width: number): Uint32Array => QUERY_UNIFORMS.pack({ ...values, width });
    device.query({ format: workBuffer.format, planes, table: table.plane as Plane, corners, uniforms, answer, texels });
    reading = device.read(answer, [{ first: 0, count: texels }]);
  } finally {
    table.free();
    for (const plane of [corners, answer]) backend.destroy(plane);
  }
  return indicesIn((await reading)[0], firstSlot, runs);
}
