import type { LoadContext } from '../runtime/context.js';
import { AssetError, allocate } from '../runtime/errors.js';
import { platform } from '../runtime/platform.js';
import { shareThread } from '../runtime/turns.js';
import { check, startJob, type WasmJob, type WasmModule } from '../runtime/wasm.js';
import type { SplatSink } from '../wasm/splat.js';
import { axesMatrix } from './axes.js';
import { type DecodedHeader, LAYOUTS, PLANE_INDICES } from './planes.js';
import type { FileFacts, OpenScene, SinkApi } from './reader.js';
import type { Target } from './target.js';
import type { Bounds, SplatFileType } from './types.js';

export function warnOfInvalid(context: LoadContext, invalid: number, count: number | undefined): void {
  const message = `${invalid} of ${count} splats have a NaN or an infinite value, and were made invisible.`;
  if (invalid > 0) context.warn({ code: 'invalid-splats', path: '', message });
}

/** Decodes one scene into one target, whole or in parts. Its owner closes it. */
export class Decoder {
  readonly header: DecodedHeader;
  /** `undefined` for arrays in memory. */
  readonly fileType: SplatFileType | undefined;
  readonly #job: WasmJob<SinkApi>;
  readonly #scene: OpenScene;
  readonly #context: LoadContext;
  readonly #sink: SplatSink;
  readonly #planes: { address: number; stride: number }[];

  static async open<Api extends SinkApi>(
    module: WasmModule<Api>,
    openScene: (job: WasmJob<Api>) => OpenScene | Promise<OpenScene>,
    target: Target,
    context: LoadContext,
  ): Promise<Decoder> {
    const job = await startJob(module);
    try {
      return new Decoder(job, await openScene(job), target, context);
    } catch (thrown) {
      const error = job.explain(thrown);
      job.end();
      throw error;
    }
  }

  private constructor(job: WasmJob<SinkApi>, scene: OpenScene, target: Target, context: LoadContext) {
    const { type, ...header } = scene.header;
    context.limit('splats', header.count, 'The splat count');
    const { format, origin, sourceAxes = header.axes, axes = sourceAxes } = target;
    const shDegree = Math.min(header.shDegree, target.maxShDegree);
    const sink = job.own(new job.api.SplatSink());
    check(sink.open(LAYOUTS.indexOf(format), shDegree, ...origin));
    if (axes !== sourceAxes) check(sink.turn(...(axesMatrix(sourceAxes, axes) as Parameters<SplatSink['turn']>)));

    this.header = { ...header, shDegree, axes, format, origin };
    this.fileType = type;
    this.#job = job;
    this.#scene = scene;
    this.#context = context;
    this.#sink = sink;
    this.#planes = PLANE_INDICES.map((i) => ({ address: sink.planeAddress(i), stride: sink.planeStride(i) }));
  }

  get facts(): FileFacts {
    return this.#scene.facts ?? {};
  }

  /** Of the splats decoded so far. */
  get bounds(): Bounds {
    const [a, b, c, d, e, f] = new Float32Array(this.#job.copy(this.#sink.boundsAddress(), 24));
    return a <= d ? { min: [a, b, c], max: [d, e, f] } : { min: [0, 0, 0], max: [0, 0, 0] };
  }

  /** Refuses a scene whose arrays would be past the limit, for callers that will hold all of it. */
  checkOutputSize(): void {
    const bytes = this.header.count * this.#planes.reduce((sum, { stride }) => sum + stride, 0);
    this.#context.limit('outputBytes', bytes, 'The size of the result in bytes');
  }

  #allocate(count: number): ArrayBuffer[] {
    return this.#planes.map(
      ({ stride }) => platform.unzeroed?.(count * stride) ?? allocate(ArrayBuffer, count * stride),
    );
  }

  /** Copies splats `from` to `to` of the sink's window into `planes`, from splat `at` on. */
  #copyOut(from: number, to: number, planes: readonly ArrayBuffer[], at: number): void {
    this.#planes.forEach(({ address, stride }, i) => {
      if (stride > 0)
        this.#job.read(address + from * stride, new Uint8Array(planes[i], at * stride, (to - from) * stride));
    });
  }

  /** The scene in runs of `size` splats, the last perhaps shorter, each as planes of its own unless `reuse` is set. */
  async *parts(size: number, { reuse = false } = {}): AsyncGenerator<ArrayBuffer[]> {
    const { count } = this.header;
    let done = 0;
    let filled = 0;
    let planes: ArrayBuffer[] = [];
    try {
      for await (const _ of this.#scene.batches(this.#sink)) {
        await shareThread();
        this.#context.signal?.throwIfAborted();
        const waiting = this.#sink.collect();
        if (done + filled + waiting > count) break;
        for (let from = 0; from < waiting; ) {
          const length = Math.min(size, count - done);
          if (filled === 0 && !(reuse && done > 0 && length === size)) planes = this.#allocate(length);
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
    if (done !== count)
      throw new AssetError('invalid-data', '', `The file does not hold the ${count} splats that it declares.`);
    warnOfInvalid(this.#context, this.#sink.invalidCount(), count);
  }

  async whole(): Promise<ArrayBuffer[]> {
    this.checkOutputSize();
    let whole = this.#allocate(0);
    for await (const planes of this.parts(this.header.count)) whole = planes;
    return whole;
  }

  close(): void {
    this.#job.end();
  }
}

/** Uses a decoder for the length of `use`. */
export async function withDecoder<T>(opening: Promise<Decoder>, use: (decoder: Decoder) => Promise<T>): Promise<T> {
  const decoder = await opening;
  try {
    return await use(decoder);
  } finally {
    decoder.close();
  }
}
