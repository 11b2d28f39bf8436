// Receives decoded splats from readers. It wraps src/splat/sink.hpp, and copies splats out of its window.
import { importFeature } from '../runtime/compile.js';
import type { LoadContext } from '../runtime/context.js';
import { AssetError, allocate } from '../runtime/errors.js';
import { platform } from '../runtime/platform.js';
import { yieldIfDue } from '../runtime/waiting.js';
import { check, type WasmJob } from '../runtime/wasm.js';
import type { SplatSink } from '../wasm/splat.js';
import { axesMatrix } from './axes.js';
import { type DecodedHeader, LAYOUTS, PLANE_INDICES } from './planes.js';
import type { Batches, SceneHeader, SinkApi } from './reader.js';
import type { Target } from './target.js';
import type { Axes, Bounds } from './types.js';

/** `ShPlanes` of src/splat/planes.hpp. `layout` is the layout's own SH plane. */
export interface ShPlanes {
  layout: boolean;
  baseColor: boolean;
  sh5: boolean;
}

/** The parameters of a sink. Plain data, so that it can go to a worker. */
export interface SinkPlan {
  header: DecodedHeader;
  sourceAxes: Axes;
  shPlanes: ShPlanes;
}

export function planSink(scene: SceneHeader, target: Target): SinkPlan {
  const { format, origin, sourceAxes = scene.axes, axes = sourceAxes } = target;
  const header = { ...scene, shDegree: Math.min(scene.shDegree, target.maxShDegree), axes, format, origin };
  return { header, sourceAxes, shPlanes: { layout: true, baseColor: false, sh5: false } };
}

/** What a sink has seen so far. */
export interface SinkStats {
  /** The minimum corner of the centres, then the maximum. Infinite while there are none. */
  corners: Float32Array;
  invalid: number;
  /** Splats that the tight layout can move by more than their size. */
  coarse: number;
}

export function boundsOf(sinkStats: readonly SinkStats[]): Bounds {
  const [a, b, c] = [0, 1, 2].map((i) => Math.min(...sinkStats.map(({ corners }) => corners[i])));
  const [d, e, f] = [3, 4, 5].map((i) => Math.max(...sinkStats.map(({ corners }) => corners[i])));
  return a <= d ? { min: [a, b, c], max: [d, e, f] } : { min: [0, 0, 0], max: [0, 0, 0] };
}

/** Warns if packing has moved splats far. Only the tight layout can, so only it fetches the code for the check. */
export async function checkPacking(header: DecodedHeader, sinkStats: readonly SinkStats[], context: LoadContext) {
  const coarse = sinkStats.reduce((sum, stats) => sum + stats.coarse, 0);
  if (coarse > 0)
    (await importFeature(import('./tight-drift.js'))).warnOfCoarse(header, boundsOf(sinkStats), coarse, context);
}

export class Sink {
  /** Bytes a splat in each plane. */
  readonly strides: number[];
  readonly #job: WasmJob<SinkApi>;
  readonly #sink: SplatSink;
  readonly #addresses: number[];

  /** The sink lasts as long as `job`. */
  constructor(job: WasmJob<SinkApi>, { header, sourceAxes, shPlanes }: SinkPlan) {
    const { layout, baseColor, sh5 } = shPlanes;
    const sink = job.own(new job.api.SplatSink());
    const shDegree = layout || sh5 ? header.shDegree : 0;
    check(sink.open(LAYOUTS.indexOf(header.format), shDegree, ...header.origin, layout, baseColor, sh5));
    if (header.axes !== sourceAxes) {
      check(sink.rotate(...(axesMatrix(sourceAxes, header.axes) as Parameters<SplatSink['rotate']>)));
    }
    this.#job = job;
    this.#sink = sink;
    this.#addresses = PLANE_INDICES.map((i) => sink.planeAddress(i));
    this.strides = PLANE_INDICES.map((i) => sink.planeStride(i));
  }

  get stats(): SinkStats {
    const corners = new Float32Array(this.#job.copy(this.#sink.boundsAddress(), 24));
    return { corners, invalid: this.#sink.invalidCount(), coarse: this.#sink.coarseCount() };
  }

  /** Copies splats `from` to `to` of the window into `planes`, from splat `at` on. */
  #copyOut(from: number, to: number, planes: readonly ArrayBuffer[], at: number): void {
    for (const [i, stride] of this.strides.entries()) {
      if (stride === 0) continue;
      this.#job.read(this.#addresses[i] + from * stride, new Uint8Array(planes[i], at * stride, (to - from) * stride));
    }
  }

  /**
   * Yields the `count` splats of `batches` in runs of up to `size`. Each run gets new planes unless `reuse` is set.
   */
  async *drain(
    batches: Batches,
    { count, size, reuse = false }: { count: number; size: number; reuse?: boolean },
    { signal }: LoadContext,
  ): AsyncGenerator<ArrayBuffer[]> {
    let done = 0;
    let filled = 0;
    let planes: ArrayBuffer[] = [];
    try {
      for await (const _ of batches(this.#sink)) {
        await yieldIfDue();
        signal?.throwIfAborted();
        const waiting = this.#sink.collect();
        if (done + filled + waiting > count) break;
        for (let from = 0; from < waiting; ) {
          const length = Math.min(size, count - done);
          if (filled === 0 && !(reuse && done > 0 && length === size)) planes = allocatePlanes(this.strides, length);
          const to = Math.min(waiting, from + length - filled);
          this.#copyOut(from, to, planes, filled);
          filled += to - from;
          from = to;
          if (filled < length) continue;
          [done, filled] = [done + length, 0];
          yield planes;
        }
      }
    } catch (thrown) {
      throw this.#job.explain(thrown);
    }
    if (done === count) return;
    throw new AssetError('invalid-data', '', `The file does not hold the ${count} splats that it declares.`);
  }

  async drainWhole(batches: Batches, count: number, context: LoadContext): Promise<ArrayBuffer[]> {
    let whole = allocatePlanes(this.strides, 0);
    for await (const planes of this.drain(batches, { count, size: count }, context)) whole = planes;
    return whole;
  }
}

/** The memory may be uninitialised, so the caller must write every byte. */
export const allocatePlanes = (strides: readonly number[], count: number): ArrayBuffer[] =>
  strides.map((stride) => platform.unzeroed?.(count * stride) ?? allocate(ArrayBuffer, count * stride));
