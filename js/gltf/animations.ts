import { multiply } from '../math/matrix.js';
import { expectArgument } from '../runtime/errors.js';
import { type Accessors, nameOf } from './accessors.js';
import type { Interpolation, NodeJson } from './json-types.js';
import { lazy } from './lazy.js';
import { localMatrix, parentsFirst } from './nodes.js';
import type { GltfAnimation, GltfChannel, GltfNode, GltfPose } from './types.js';

const NODE_PATHS = ['translation', 'rotation', 'scale', 'weights'];

function unit(quaternion: number[]): number[] {
  const length = Math.hypot(...quaternion) || 1;
  return quaternion.map((value) => value / length);
}

/** Returns the weights of two quaternions at `t` on the shorter arc between them. */
function slerpWeights(a: number[], b: number[], t: number): [number, number] {
  const cosine = a.reduce((sum, value, i) => sum + value * b[i], 0);
  const sign = cosine < 0 ? -1 : 1;
  const angle = Math.acos(Math.min(1, Math.abs(cosine)));
  if (angle < 1e-6) return [1 - t, sign * t];
  return [Math.sin(angle * (1 - t)) / Math.sin(angle), (sign * Math.sin(angle * t)) / Math.sin(angle)];
}

/** Interpolates as in appendix C of the specification. */
function sample(times: Float32Array, values: Float32Array, how: Interpolation, isRotation: boolean, time: number) {
  expectArgument(typeof time === 'number' && !Number.isNaN(time), 'time must be a number of seconds.');
  const isCubic = how === 'CUBICSPLINE';
  const size = Math.floor(values.length / times.length / (isCubic ? 3 : 1));
  const slot = (index: number): number[] => Array.from(values.subarray(index * size, (index + 1) * size));
  const finish = (value: number[]): number[] => (isRotation ? unit(value) : value);

  let key = 0;
  for (let end = times.length; end - key > 1; ) {
    const middle = Math.floor((key + end) / 2);
    if (times[middle] <= time) key = middle;
    else end = middle;
  }
  const span = times[key + 1] - times[key];
  const t = (time - times[key]) / span;
  if (how === 'STEP' || !(t > 0 && span > 0)) return finish(slot(isCubic ? 3 * key + 1 : key));

  if (isCubic) {
    const [from, leaving, arriving, to] = [1, 2, 3, 4].map((offset) => slot(3 * key + offset));
    const ease = t * t * (3 - 2 * t);
    const bend = span * t * (1 - t);
    return finish(
      from.map((value, i) => value + (to[i] - value) * ease + bend * (leaving[i] * (1 - t) - arriving[i] * t)),
    );
  }
  const [from, to] = [finish(slot(key)), finish(slot(key + 1))];
  const [a, b] = isRotation ? slerpWeights(from, to, t) : [1 - t, t];
  return finish(from.map((value, i) => a * value + b * to[i]));
}

export function createAnimations(accessors: Accessors, nodes: readonly GltfNode[]): GltfAnimation[] {
  const { json } = accessors.asset;
  const order = lazy(() => parentsFirst(nodes));

  function poseAt(channels: readonly GltfChannel[], time: number): GltfPose {
    const moved = new Map<number, NodeJson>();
    for (const { node, path, sample } of channels) {
      if (node === null || !NODE_PATHS.includes(path)) continue;
      moved.set(node, { ...moved.get(node), [path]: sample(time) });
    }
    const pose = nodes.map(({ worldMatrix, weights }) => ({ worldMatrix, weights }));
    for (const index of order()) {
      const { parent, matrix, weights } = nodes[index];
      const state = moved.get(index);
      const local = state ? localMatrix(json.nodes?.[index] ?? {}, state) : matrix;
      pose[index].worldMatrix = parent === null ? local : multiply(pose[parent].worldMatrix, local);
      if (state?.weights) pose[index].weights = weights.map((_, t) => state.weights?.[t] ?? 0);
    }
    return pose;
  }

  return (json.animations ?? []).map(({ name, channels: list, samplers }) => {
    const channels = list.map((channel): GltfChannel => {
      const { node, path } = channel.target;
      const { input, output } = samplers[channel.sampler];
      const interpolation = samplers[channel.sampler].interpolation ?? 'LINEAR';
      const [times, values] = [input, output].map((index) => accessors.floats(index));
      return {
        json: channel,
        node: node ?? null,
        path,
        interpolation,
        times,
        values,
        sample: (time) => sample(times, values, interpolation, path === 'rotation', time),
      };
    });
    return {
      name: nameOf(name),
      duration: channels.reduce((max, { times }) => Math.max(max, times[times.length - 1] || 0), 0),
      channels,
      sample: (time) => poseAt(channels, time),
    };
  });
}
