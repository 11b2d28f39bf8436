import { LoadContext } from '../../runtime/context.js';
import { AssetError, expectArgument } from '../../runtime/errors.js';
import type { Progress } from '../../runtime/options.js';
import { shareThread } from '../../runtime/turns.js';
import { check } from '../../runtime/wasm.js';
import type { Workbench } from '../../wasm/write.js';
import { saysFlat } from '../formats/ply-comments.js';
import { PLANE_INDICES } from '../planes.js';
import type { SceneHeader } from '../reader.js';
import type { Axes, Bounds, SceneTraits } from '../types.js';
import { type Feed, isGaussians, openFeed } from './feed.js';
import { readBounds, startWriteJob, type WriteJob } from './module.js';
import { expectEdits, planEdits, selects } from './plan.js';
import type { EditOptions, SceneSource, SourceOptions } from './types.js';

export type SceneOptions = EditOptions & SourceOptions;

/** What the scene's consumer needs of it, unless the caller's options say otherwise. */
export interface Needs {
  axes?: Axes;
  maxShDegree?: number;
}

export interface Survey {
  /** Of the centres, with invalid splats at the origin. */
  bounds: Bounds;
  peakOpacity: number;
}

function mergeTraits(headers: SceneHeader[], context: LoadContext): SceneTraits {
  const [{ axes, antialiased, colorSpace, metadata }, ...others] = headers;
  if (others.some((other) => other.antialiased !== antialiased || other.colorSpace !== colorSpace)) {
    const message = 'The merged scenes differ in antialiasing or colour space. All are marked as the first is.';
    context.notify({ code: 'precision-lost', path: '', message });
  }
  const added = new Set(others.flatMap((other) => other.metadata.comments));
  for (const comment of metadata.comments) added.delete(comment);
  const extras = headers.find((header) => header.metadata.extras !== undefined)?.metadata.extras;
  const allFlat = headers.every((header) => header.metadata.comments.some(saysFlat));
  const comments = [...metadata.comments, ...added].filter((comment) => allFlat || !saysFlat(comment));
  return { axes, antialiased, colorSpace, metadata: { comments, ...(extras !== undefined && { extras }) } };
}

/** Sources, merged and edited, as batches in a workbench. Its owner closes it. */
export class Scene {
  readonly job: WriteJob;
  readonly bench: Workbench;
  /** For warnings, limits and the signal. */
  readonly context: LoadContext;
  traits!: SceneTraits;
  shDegree = 0;
  /** The degree before it was cut to the consumer's needs. */
  sourceShDegree = 0;
  /** Where edits leave splats out, this is not known until a whole pass has been made. */
  count: number | undefined;
  /** After a whole pass, the number of splats up to the end of each source. */
  sourceEnds: number[] = [];

  readonly #sources: readonly SceneSource[];
  readonly #options: SceneOptions;
  #feeds: Feed[] = [];
  #pass: AsyncGenerator<number> | undefined;
  /** Batches that a survey took from a pass that cannot be repeated. */
  #held: { count: number; planes: ArrayBuffer[] }[] = [];
  #passes = 1;
  #firstPassBytes = 0;

  static async open(sources: readonly SceneSource[], options: SceneOptions, needs: Needs): Promise<Scene> {
    expectArgument(Array.isArray(sources) && sources.length > 0, 'There must be an array of at least one scene.');
    expectEdits(options);
    const context = new LoadContext(options);
    const scene = new Scene(await startWriteJob(), sources, options, context);
    try {
      await scene.#openFeeds(true);
      scene.#describe(needs);
      return scene;
    } catch (thrown) {
      const error = scene.job.explain(thrown);
      scene.close();
      throw error;
    }
  }

  private constructor(job: WriteJob, sources: readonly SceneSource[], options: SceneOptions, context: LoadContext) {
    this.job = job;
    this.bench = job.own(new job.api.Workbench());
    this.context = context;
    this.#sources = sources;
    this.#options = options;
  }

  async #openFeeds(isFirstPass: boolean): Promise<void> {
    // Two passes are reported as one of twice the length.
    const onProgress = ({ loaded, total }: Progress): void => {
      if (isFirstPass) this.#firstPassBytes = loaded;
      const before = isFirstPass ? 0 : this.#firstPassBytes;
      const whole = isFirstPass ? total && total * this.#passes : 2 * before;
      this.#options.onProgress?.({ loaded: before + loaded, total: whole });
    };
    const context = new LoadContext({ ...this.#options, onProgress, ...(!isFirstPass && { onWarning: undefined }) });
    this.#feeds = [];
    for (const source of this.#sources) this.#feeds.push(await openFeed(source, this.#options, context));
    this.#pass = this.#edit();
  }

  #describe(needs: Needs): void {
    const headers = this.#feeds.map(({ header }) => header);
    const count = headers.reduce((sum, header) => sum + header.count, 0);
    this.context.limit('splats', count, 'The splat count');
    const { axes = needs.axes ?? headers[0].axes, maxShDegree = Number.POSITIVE_INFINITY } = this.#options;
    this.traits = { ...mergeTraits(headers, this.context), axes };
    this.sourceShDegree = Math.min(maxShDegree, Math.max(...headers.map(({ shDegree }) => shDegree)));
    this.shDegree = Math.min(this.sourceShDegree, needs.maxShDegree ?? this.sourceShDegree);
    if (this.#feeds.some(({ hasMeshes }) => hasMeshes)) {
      const message = 'Only the splats are written, not the meshes beside them.';
      this.context.notify({ code: 'unsupported-feature', path: '/meshes', message });
    }
    this.count = selects(this.#options) ? undefined : count;
    check(this.bench.open(this.shDegree));
  }

  /** One pass over the open feeds. */
  async *#edit(): AsyncGenerator<number> {
    const { bench, job } = this;
    const ends: number[] = [];
    let count = 0;
    for (const feed of this.#feeds) {
      const plan = job.own(new job.api.Edits());
      planEdits(plan, this.#options, feed.header.axes, this.#feeds[0].header.axes, this.traits.axes);
      check(bench.startInput(feed.header.shDegree, plan));
      const addresses = PLANE_INDICES.map((plane) => bench.inputAddress(plane));
      for await (const planes of feed.batches(job.api.batchSplats)) {
        for (const plane of PLANE_INDICES) job.write(addresses[plane], planes[plane]);
        const kept = bench.edit(planes[0].length / 3);
        count += kept;
        if (kept > 0) yield kept;
        await this.breathe();
      }
      feed.close();
      ends.push(count);
    }
    if (count !== (this.count ?? count)) throw new AssetError('read-failed', '', 'The file changed while it was read.');
    this.count = count;
    this.sourceEnds = ends;
  }

  /** Lets other tasks run if this one has had its turn, and throws if the caller has aborted. */
  async breathe(): Promise<void> {
    await shareThread();
    this.context.signal?.throwIfAborted();
  }

  /**
   * Looks through the scene before `batches()`, for a header that depends on its content. Sources that can be opened
   * again are; a stream is held in memory. Where `count` is known and a file is read, `enough` splats suffice.
   */
  async survey(enough = Number.POSITIVE_INFINITY): Promise<Survey> {
    const { bench, job } = this;
    const isWhole = this.count === undefined || this.#sources.every(isGaussians) || !Number.isFinite(enough);
    const reopens = isWhole && this.#feeds.every(({ canReopen }) => canReopen);
    if (reopens) this.#passes = 2;
    for (let seen = 0; isWhole || seen < enough; ) {
      const { done, value: count } = await (this.#pass as AsyncGenerator<number>).next();
      if (done) break;
      bench.survey(count);
      seen += count;
      if (reopens) continue;
      const planes = PLANE_INDICES.map((i) => job.copy(bench.planeAddress(i), count * bench.planeStride(i)));
      this.#held.push({ count, planes });
    }
    if (reopens) await this.#openFeeds(false);
    return { bounds: readBounds(job, bench.boundsAddress()), peakOpacity: bench.peakOpacity() };
  }

  /** Leaves each batch in the workbench, and yields its number of splats. Once only. */
  async *batches(): AsyncGenerator<number> {
    this.#held.reverse();
    for (let batch = this.#held.pop(); batch; batch = this.#held.pop()) {
      for (const i of PLANE_INDICES) this.job.write(this.bench.planeAddress(i), new Uint8Array(batch.planes[i]));
      yield batch.count;
      await this.breathe();
    }
    yield* this.#pass ?? [];
  }

  close(): void {
    for (const feed of this.#feeds) feed.close();
    this.job.end();
  }
}

/** Yields what `produce` makes of a scene, which is open for just that long. */
export async function* withScene<T>(
  opening: Promise<Scene>,
  produce: (scene: Scene) => AsyncIterable<T>,
): AsyncGenerator<T> {
  const scene = await opening;
  try {
    yield* produce(scene);
  } catch (thrown) {
    throw scene.job.explain(thrown);
  } finally {
    scene.close();
  }
}
