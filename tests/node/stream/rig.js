// Streaming without a GPU: a stand-in for the renderer, and generated indexes.
import 'splatpack';
import { IDENTITY } from '../../../dist/math/matrix.js';
import { readCamera } from '../../../dist/render/base/camera.js';
import { identityOf, loadOptionsOf } from '../../../dist/render/load/identity.js';
import { parseLodIndex } from '../../../dist/splat/formats/lod-index.js';
import { openHostedScene } from '../../../dist/stream/host-files.js';
import { createStream } from '../../../dist/stream/index.js';
import { makeCamera } from '../../support/camera.js';

export const BYTES_PER_SPLAT = 24;

/**
 * A lod-meta.json of `columns` × `rows` cubes of side 1 on the ground, from the origin along +X and +Z. Leaves have
 * `counts[level]` splats, and files hold near neighbours, up to `fileSplats`. `leaves` and `sizes` are for tests.
 */
export function gridIndex({ columns, rows = columns, counts, fileSplats, environment }) {
  const [leaves, filenames, sizes, open] = [[], [], [], []];
  const split = (x, z, width, depth) => {
    const bound = { min: [x, 0, z], max: [x + width, 1, z + depth] };
    const half = Math.floor(Math.max(width, depth) / 2);
    if (half > 0 && width >= depth) {
      return { bound, children: [split(x, z, half, depth), split(x + half, z, width - half, depth)] };
    }
    if (half > 0) return { bound, children: [split(x, z, width, half), split(x, z + half, width, depth - half)] };
    const runs = counts.map((count, level) => {
      if (!(sizes[open[level]] + count <= fileSplats)) {
        open[level] = filenames.push(`${level}_${filenames.length}/meta.json`) - 1;
        sizes.push(0);
      }
      sizes[open[level]] += count;
      return { file: open[level], offset: sizes[open[level]] - count, count };
    });
    leaves.push({ bound, lods: { ...runs } });
    return leaves.at(-1);
  };
  const tree = split(0, 0, columns, rows);
  return { json: { lodLevels: counts.length, filenames, environment, tree }, leaves, sizes };
}

/** Opens `grid` with files that are only a count. `gate(name, signal)` may delay or fail each; `loads` lists them. */
export function mockFiles({ json, sizes }, gate) {
  const open = async () => ({
    index: parseLodIndex(json),
    async load(name, _path, { format, signal }) {
      open.loads.push(name);
      await gate?.(name, signal);
      return {
        name,
        format,
        axes: 'RUB',
        origin: [0, 0, 0],
        parts: [],
        count: sizes[json.filenames.indexOf(name)] ?? 100,
      };
    },
  });
  open.loads = [];
  return open;
}

/** Opens as the renderer does, and labels splats with their file's name. */
export async function openLabelled(...args) {
  const hosted = await openHostedScene(...args);
  return { ...hosted, load: async (name, ...rest) => ({ ...(await hosted.load(name, ...rest)), name }) };
}

export const look = (eye, target, lens) => makeCamera(eye, target, { width: 800, height: 600, ...lens });

/** What the streams take for a renderer. `watch` is called whenever they have changed anything. */
export class Stage {
  settings = { dataFormat: 'compact' };
  cameras = [];
  round = 0;
  drawn = 1;
  streamStats = null;
  /** The most splats that one placement may show. */
  room = Number.POSITIVE_INFINITY;
  sets = new Set();
  hosts = new Set();
  watch = null;
  #waiters = [];

  constructor(splatBudget = 3e6) {
    this.settings.splatBudget = splatBudget;
  }

  upload({ name, count, format }) {
    const set = {
      name,
      count,
      format,
      bytes: count * BYTES_PER_SPLAT,
      replace: (splats) => Object.assign(set, { format: splats.format }),
      release: () => this.sets.delete(set),
    };
    this.sets.add(set);
    return set;
  }

  /** Gives the placement's host, with its `stream`, `ranges` and `warnings`. */
  add(open, { source = open, at = [0, 0, 0], lod = {}, full, ...options } = {}) {
    const host = {
      stage: this,
      source,
      options,
      loadOptions: loadOptionsOf(options),
      identity: identityOf(source, options),
      lod,
      worldMatrix: [...IDENTITY.slice(0, 12), ...at, 1],
      visible: true,
      isSolid: true,
      ranges: [],
      warnings: [],
      get count() {
        return host.ranges.reduce((sum, { count }) => sum + count, 0);
      },
      describe: (axes, { core, ...bounds }) => Object.assign(host, { axes, bounds, core }),
      show: (ranges) => {
        if (ranges.reduce((sum, { count }) => sum + count, 0) > this.room) throw full;
        host.ranges = ranges;
      },
      progress: (progress) => options.onProgress?.(progress),
      warn: (warning) => host.warnings.push(warning),
      changed: () => {
        this.watch?.();
        for (const wake of this.#waiters.splice(0)) wake();
      },
      remove: () => this.hosts.delete(host) && host.stream.dispose(),
    };
    host.stream = createStream(host, open);
    this.hosts.add(host);
    return host;
  }

  frame(...cameras) {
    if (cameras.length > 0) this.cameras = cameras.map((camera) => readCamera(camera, { colorSpace: 'srgb' }));
    this.round++;
    for (const { stream } of this.hosts) stream.update();
    this.watch?.();
  }

  async settle(...cameras) {
    for (const { stream } of this.hosts) stream.retry();
    this.frame(...cameras);
    await Promise.all([...this.hosts].map(({ stream }) => stream.loaded));
    for (this.frame(); [...this.hosts].some(({ stream }) => stream.busy); this.frame()) {
      await new Promise((wake) => this.#waiters.push(wake));
    }
  }

  close() {
    this.watch = null;
    for (const host of this.hosts) host.remove();
  }
}

/** For each leaf, the levels that a placement has on display. */
export function levelsShown({ ranges }, { json, leaves }) {
  const covers = ({ file, offset, count }) =>
    ranges.some(
      (run) => run.set.name === json.filenames[file] && run.first <= offset && offset + count <= run.first + run.count,
    );
  return leaves.map(({ lods }) => Object.keys(lods).flatMap((level) => (covers(lods[level]) ? Number(level) : [])));
}

/** Whether a box is in view, by the usual test: no side of clip space has all eight corners beyond it. */
export function inView({ min, max }, { view, projection }) {
  const apply = (m, p) => [0, 1, 2, 3].map((i) => p.reduce((sum, value, k) => sum + value * m[4 * k + i], 0));
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) =>
    apply(projection, apply(view, [...[0, 1, 2].map((i) => ((bits >> i) & 1 ? max : min)[i]), 1])),
  );
  const beyond = (axis, sign) => corners.every((corner) => sign * corner[axis] > corner[3]);
  return !(beyond(0, 1) || beyond(0, -1) || beyond(1, 1) || beyond(1, -1) || beyond(2, 1));
}
