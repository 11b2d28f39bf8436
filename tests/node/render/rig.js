// The renderer without a GPU: its planes are arrays, and its copies move words unchanged. The workers are the real ones.
import assert from 'node:assert/strict';
import 'splatpack';
import { COPY_RUN } from '../../../dist/render/copy/batch.js';
import { publish } from '../../../dist/render/renderer.js';
import { Scheduler } from '../../../dist/render/scheduler.js';
import { makeCamera } from '../../support/camera.js';

export const cameraAt = (eye, lens) => makeCamera(eye, [0, 0, 0], { width: 64, height: 64, ...lens });
export const FRONT = cameraAt([0, 0, 5]);
export const moved = (x, y, z) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1];
export const pause = () => new Promise((resolve) => setTimeout(resolve, 1));

/** Splats in a row along -Z. Each has its number as its x, by which it is known in the work buffer. */
export function row(count, { first = 0, shDegree = 0 } = {}) {
  const filled = (each, value) => new Float32Array(count * each).fill(value);
  const positions = Float32Array.from(
    { length: count * 3 },
    (_, i) => [first + i / 3, 0, -(first + (i - 2) / 3)][i % 3],
  );
  const sh = shDegree ? filled(9, 0.1) : null;
  return {
    count,
    positions,
    rotations: filled(4, 0.5),
    scales: filled(3, 0.1),
    colors: filled(3, 0.5),
    opacities: filled(1, 0.5),
    sh,
  };
}

function arrayBackend(slots) {
  const planes = new Set();
  const backend = {
    depthRange: [-1, 1],
    colorSpace: 'srgb',
    recovers: true,
    limit: 'the test says so.',
    peak: 0,
    jobs: 0,
    created: 0,
    get bytes() {
      return [...planes].reduce((sum, { bytes }) => sum + bytes, 0);
    },
    capacity: (words) => Math.floor((4 * slots) / words),
    create(count, words) {
      const plane = { words, bytes: count * words * 4, data: new Uint32Array(count * words) };
      planes.add(plane);
      backend.created++;
      backend.peak = Math.max(backend.peak, backend.bytes);
      return plane;
    },
    write: (plane, first, data) => plane.data.set(data, first * plane.words),
    copyItems({ data, words }, to, { first, count, slot }) {
      to.data.set(data.subarray(first * words, (first + count) * words), slot * words);
    },
    destroy: (plane) => assert.ok(planes.delete(plane)),
    expectCopy() {},
    idle() {},
    copy(jobs) {
      backend.jobs += jobs.length;
      for (const { writes, source, target, runs } of jobs) {
        for (const plane of [...Object.values(source), ...Object.values(target)])
          assert.ok(!plane || planes.has(plane));
        const written = writes === 'color' ? 'color' : 'transformA';
        assert.notEqual(source[written], target[written], 'no plane is copied into itself');
        for (let at = 0; at < runs.length && writes === 'geometry'; at += COPY_RUN.words) {
          const [from, to, count] = ['geometryAt', 'slot', 'count'].map((name) => runs[at + COPY_RUN.offsetOf(name)]);
          target.transformA.data.set(source.transformA.data.subarray(from * 4, (from + count) * 4), to * 4);
        }
      }
    },
  };
  return backend;
}

export function open(t, options = {}, slots = 2 ** 20) {
  const backend = arrayBackend(slots);
  const scheduler = new Scheduler(backend, options, true, {});
  t.after(() => {
    scheduler.dispose();
    assert.equal(backend.bytes, 0);
  });
  return {
    backend,
    scheduler,
    renderer: publish(scheduler, null, {}),
    /** The numbers of the splats that the next frame draws, in its order. */
    drawn(camera = FRONT) {
      const frame = scheduler.frame(scheduler.viewpoint(camera));
      if (!frame?.count) return [];
      const centres = new Float32Array(frame.planes.transformA.data.buffer);
      return Array.from(frame.view.orderPlane.data.subarray(0, frame.count), (slot) => centres[slot * 4]);
    },
  };
}
