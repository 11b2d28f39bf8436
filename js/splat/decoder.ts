import type { LoadContext } from '../runtime/context.js';
import { startJob, type WasmJob, type WasmModule } from '../runtime/wasm.js';
import type { DecodedHeader } from './planes.js';
import type { FileFacts, OpenScene, SinkApi } from './reader.js';
import { boundsOf, checkPacking, planSink, Sink, type SinkPlan } from './sink.js';
import type { Target } from './target.js';
import type { Bounds, SplatFileType } from './types.js';

export function warnOfInvalid(context: LoadContext, invalid: number, count: number | undefined): void {
  const message = `${invalid} of ${count} splats have a NaN or an infinite value, and were made invisible.`;
  if (invalid > 0) context.warn({ code: 'invalid-splats', path: '', message });
}

/** Decodes one scene into one target, whole or in parts. Its owner closes it. */
export class Decoder {
  readonly scene: OpenScene;
  readonly job: WasmJob<SinkApi>;
  readonly plan: SinkPlan;
  readonly sink: Sink;
  readonly header: DecodedHeader;
  /** `undefined` for arrays in memory. */
  readonly fileType: SplatFileType | undefined;
  readonly #context: LoadContext;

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
    this.scene = scene;
    this.job = job;
    this.plan = planSink(header, target);
    this.sink = new Sink(job, this.plan);
    this.header = this.plan.header;
    this.fileType = type;
    this.#context = context;
  }

  get facts(): FileFacts {
    return this.scene.facts ?? {};
  }

  /** The bounds of the splats decoded so far. */
  get bounds(): Bounds {
    return boundsOf([this.sink.stats]);
  }

  /** Throws if the scene's arrays would exceed the limit. It is for callers that hold the whole scene. */
  checkOutputSize(): void {
    const bytes = this.header.count * this.sink.strides.reduce((sum, stride) => sum + stride);
    this.#context.limit('outputBytes', bytes, 'The size of the result in bytes');
  }

  /** Yields the scene in runs of up to `size` splats. Each run gets new planes unless `reuse` is set. */
  async *parts(size: number, { reuse = false } = {}): AsyncGenerator<ArrayBuffer[]> {
    const { count } = this.header;
    yield* this.sink.drain(this.scene.batches, { count, size, reuse }, this.#context);
    warnOfInvalid(this.#context, this.sink.stats.invalid, count);
  }

  async whole(): Promise<ArrayBuffer[]> {
    this.checkOutputSize();
    const planes = await this.sink.drainWhole(this.scene.batches, this.header.count, this.#context);
    warnOfInvalid(this.#context, this.sink.stats.invalid, this.header.count);
    await checkPacking(this.header, [this.sink.stats], this.#context);
    return planes;
  }

  close(): void {
    this.job.end();
  }
}

/** Calls `use` with a decoder, and closes the decoder afterwards. */
export async function withDecoder<T>(opening: Promise<Decoder>, use: (decoder: Decoder) => Promise<T>): Promise<T> {
  const decoder = await opening;
  try {
    return await use(decoder);
  } finally {
    decoder.close();
  }
}
