import { LoadContext } from '../../runtime/context.js';
import { AssetError, type Problem } from '../../runtime/errors.js';
import { shareThread } from '../../runtime/turns.js';
import { check } from '../../runtime/wasm.js';
import type { Editor, Edits } from '../../wasm/write.js';
import type { Axes, SceneTraits } from '../types.js';
import { NOTICEABLE_DISTANCE, warnOfDrift } from './drift.js';
import { type Feed, openFeed } from './feed.js';
import { type FurtherColumn, listNames, mergeColumns, warnOfChangedColumns } from './further-columns.js';
import { mergeTraits, warnOfDropped, warnOfLeftBehind } from './merge.js';
import { startWriteJob, type WriteJob } from './module.js';
import { ProgressMeter } from './progress.js';
import type { Caller, Request, SceneInput } from './request.js';
import { addStages, type Course } from './stages.js';
import { type Step, selects } from './steps.js';

/** What the scene's consumer needs of it, unless the caller's settings say otherwise. */
export interface Needs {
  /** For messages. */
  name: string;
  axes?: Axes;
  maxShDegree?: number;
  /** SH is padded with zeros up to this degree. */
  leastShDegree?: number;
  keepsColumns?: boolean;
  /** Whether splats with a NaN or an infinity stay as they are. */
  keepsInvalid?: boolean;
  /** Given what the inputs turn out to be, those to read in their place, if any. */
  replaceInputs?(inputs: readonly SceneInput[], feeds: readonly Feed[]): SceneInput[] | undefined;
}

/** Inputs, merged and edited, as batches of blocks in an editor. Its owner closes it. */
export class Scene {
  readonly job: WriteJob;
  readonly editor: Editor;
  /** For warnings, limits and the signal. */
  readonly context: LoadContext;
  readonly progress: ProgressMeter;
  readonly caller: Caller;
  inputs: readonly SceneInput[];
  traits!: SceneTraits;
  shDegree = 0;
  /** The degree before it was cut to the consumer's needs. */
  sourceShDegree = 0;
  /** Those that its blocks have. */
  columns: FurtherColumn[] = [];
  /** The splats of the inputs. */
  readCount = 0;
  /** Where edits leave splats out, this is not known until a whole pass has been made. */
  count: number | undefined;
  /** After a whole pass, the number of splats up to the end of each input. */
  inputEnds: number[] = [];

  readonly #request: Request;
  readonly #needs: Needs;
  readonly #warned = new Set<string>();
  #feeds: Feed[] = [];
  /** What is read of the inputs, before any padding. */
  #readShDegree = 0;
  #isClosed = false;
  #pass!: AsyncGenerator<number>;
  /** Batches that a survey took from a pass that cannot be repeated. */
  #held: { count: number; blocks: Uint8Array }[] = [];

  static async open(request: Request, caller: Caller, needs: Needs): Promise<Scene> {
    const job = await startWriteJob();
    let scene: Scene | undefined;
    try {
      scene = new Scene(job, request, caller, needs);
      await scene.#open();
      return scene;
    } catch (thrown) {
      const error = job.explain(thrown);
      if (scene) scene.close();
      else job.end();
      throw error;
    }
  }

  private constructor(job: WriteJob, request: Request, caller: Caller, needs: Needs) {
    this.job = job;
    this.editor = job.own(new job.api.Editor());
    this.caller = caller;
    this.inputs = request.inputs;
    this.#request = request;
    this.#needs = needs;
    this.progress = new ProgressMeter((progress) => caller.onProgress(progress));
    this.context = this.#newContext((warning) => this.#warnOnce(warning));
  }

  #newContext(onWarning: (warning: Problem) => void): LoadContext {
    const { limits, strict } = this.#request.settings;
    const onProgress = this.progress.filesRead.bind(this.progress);
    return new LoadContext({ limits, strict, signal: this.caller.signal, onWarning, onProgress });
  }

  /** A file may be opened more than once. */
  #warnOnce(warning: Problem): void {
    const key = JSON.stringify(warning);
    if (!this.#warned.has(key)) this.caller.onWarning(warning);
    this.#warned.add(key);
  }

  /** Whether the headers alone show that no opacity is above 1. */
  get hasOnlyLogits(): boolean {
    return this.#feeds.every(
      ({ remainder }, i) => remainder?.hasLogits && this.inputs[i].reading.plyValues !== 'linear',
    );
  }

  get #isWide(): boolean {
    return this.#feeds.some(({ remainder }) => remainder?.isWide);
  }

  /** For the readers of one pass. */
  #readingContext(): LoadContext {
    const context = this.#newContext((warning) => {
      // A reader warns that it rounds doubles. Here they are moved first, and what rounding costs then is measured.
      if (!(warning.code === 'precision-lost' && this.#isWide)) this.#warnOnce(warning);
    });
    context.typeOption = 'sourceType';
    return context;
  }

  async #openFeeds(context: LoadContext): Promise<void> {
    const { job, caller, progress } = this;
    for (const feed of this.#feeds.splice(0)) feed.close();
    for (const input of this.inputs) this.#feeds.push(await openFeed(input, { job, caller, context, progress }));
  }

  async #open(): Promise<void> {
    const context = this.#readingContext();
    await this.#openFeeds(context);
    const replacements = this.#needs.replaceInputs?.(this.inputs, this.#feeds);
    if (replacements) {
      this.inputs = replacements;
      await this.#openFeeds(context);
    }
    this.#describe();
    this.#chooseColumns();
    check(this.editor.open(this.shDegree, this.columns.length));
    this.#startPass();
  }

  /** The edits of the whole, and of each input. */
  get #allSteps(): Step[] {
    return [this.#request, ...this.inputs].flatMap(({ steps }) => steps);
  }

  #describe(): void {
    const { context, inputs } = this;
    const needs = this.#needs;
    const headers = this.#feeds.map(({ header }) => header);
    this.readCount = headers.reduce((sum, { count }, i) => sum + count - inputs[i].skip, 0);
    context.limit('splats', this.readCount, 'The splat count');
    this.count = selects(this.#allSteps) ? undefined : this.readCount;
    const { axes = needs.axes ?? headers[0].axes, maxShDegree = Infinity } = this.#request.settings;
    this.traits = { ...mergeTraits(headers, context), axes };
    this.sourceShDegree = Math.min(maxShDegree, Math.max(...headers.map(({ shDegree }) => shDegree)));
    this.#readShDegree = Math.min(this.sourceShDegree, needs.maxShDegree ?? Infinity);
    this.shDegree = Math.max(this.#readShDegree, needs.leastShDegree ?? 0);
    for (const [i, feed] of this.#feeds.entries()) warnOfLeftBehind(feed, inputs[i], context);
  }

  /** Further columns are read if they are to be written, or if a filter may need them. */
  #chooseColumns(): void {
    const remainders = this.#feeds.map(({ remainder }) => remainder);
    const columns = mergeColumns(remainders);
    const { name, keepsColumns } = this.#needs;
    if (keepsColumns || this.#allSteps.some(({ kind }) => kind === 'range')) this.columns = columns;
    if (keepsColumns) warnOfChangedColumns(remainders, columns, this.context);
    else if (columns.length > 0) {
      const names = listNames(columns.map((column) => column.name));
      warnOfDropped(this.context, `${name} has no place for the columns ${names}. A plain PLY keeps them.`);
    }
  }

  #stagesFor(steps: readonly Step[], course: Pick<Course, 'from' | 'to' | 'count'>, skip = 0): Edits {
    const { job, shDegree, columns } = this;
    const edits = job.own(new job.api.Edits());
    if (skip > 0) edits.skip(skip);
    addStages(job, edits, steps, { ...course, shDegree, columns });
    return edits;
  }

  /** Every stage is made at once, so that a wrong edit is found before a file is begun. */
  #startPass(): void {
    const shared = this.#feeds[0].header.axes;
    const own = this.#feeds.map(({ header: { axes, count }, remainder }, i) => {
      remainder?.carry(this.columns);
      return this.#stagesFor(this.inputs[i].steps, { from: axes, to: shared, count }, this.inputs[i].skip);
    });
    const whole = this.#stagesFor(this.#request.steps, { from: shared, to: this.traits.axes, count: this.readCount });
    this.editor.startPass();
    this.#pass = this.#edit(own, whole);
  }

  /** One pass over the open feeds: each batch takes its input's own stages, then those of the whole. */
  async *#edit(own: Edits[], whole: Edits): AsyncGenerator<number> {
    const { editor } = this;
    const ends: number[] = [];
    let count = 0;
    for (const [i, feed] of this.#feeds.entries()) {
      for await (const _ of feed.batches(editor, this.#readShDegree)) {
        editor.apply(own[i]);
        editor.apply(whole);
        const kept = editor.finish(!this.#needs.keepsInvalid);
        count += kept;
        if (kept > 0) yield kept;
        await this.breathe();
      }
      feed.close();
      ends.push(count);
    }
    if (count !== (this.count ?? count)) throw new AssetError('read-failed', '', 'The file changed while it was read.');
    this.count = count;
    this.inputEnds = ends;
  }

  /** Lets other tasks run if this one has had its turn, and throws if the caller has aborted or the scene is closed. */
  async breathe(): Promise<void> {
    await shareThread();
    this.context.signal?.throwIfAborted();
    if (this.#isClosed) throw new Error('The scene has been closed.');
  }

  /**
   * Calls `look` on each batch before `batches()`, for a header that depends on the content. Inputs that can be opened
   * again are; a stream is held in memory. Where `count` is known and a file is read, `enough` splats suffice.
   */
  async survey(look?: () => void, enough = Infinity): Promise<void> {
    const { editor, job, progress } = this;
    const isWhole = this.count === undefined || this.inputs.every(({ header }) => header) || enough === Infinity;
    const reopens = isWhole && this.#feeds.every(({ canReopen }) => canReopen);
    if (reopens) progress.expectSecondPass();
    for (let seen = 0; isWhole || seen < enough; ) {
      const { done, value: count } = await this.#pass.next();
      if (done) break;
      look?.();
      seen += count;
      if (reopens) continue;
      check(editor.save());
      this.#held.push({ count, blocks: new Uint8Array(job.copy(editor.savedAddress(), editor.savedBytes())) });
    }
    if (!reopens) return;
    progress.startSecondPass();
    await this.#openFeeds(this.#readingContext());
    this.#startPass();
  }

  /** Leaves each batch in the editor, and yields its number of splats. Once only. */
  async *batches(): AsyncGenerator<number> {
    this.#held.reverse();
    for (let batch = this.#held.pop(); batch; batch = this.#held.pop()) {
      this.job.write(this.editor.packedAddress(), batch.blocks);
      this.editor.restore(batch.blocks.length);
      yield batch.count;
      await this.breathe();
    }
    yield* this.#pass;
  }

  /** Tells the caller what the last pass found. */
  report(): void {
    const { job, editor, context, count = 0 } = this;
    const cure = 'Translate the scene toward its origin, or leave it there and place it when it is drawn.';
    const noticeable = this.#isWide ? NOTICEABLE_DISTANCE : undefined;
    warnOfDrift(job, editor.roundingAddress(), { cause: 'Rounding to 32-bit floats', cure, noticeable }, context);
    if (this.#feeds.some(({ remainder }) => remainder?.hasNormals)) {
      warnOfDropped(context, 'The normals of the PLY (nx, ny, nz) are no part of a splat, and were dropped.');
    }
    if (count === 0) context.notify({ code: 'empty-result', path: '', message: this.whyEmpty() });
    this.progress.finish();
    this.caller.onCounts({ read: this.readCount, written: count });
  }

  /** For a scene that has turned out to have no splats. */
  whyEmpty(): string {
    if (this.readCount === 0) return 'The input has no splats.';
    const steps = this.#allSteps;
    const hints = [
      steps.some((step) => step.kind === 'visible' && step.leastOpacity > 1) && ' Opacities run from 0 to 1.',
      steps.some((step) => (step.kind === 'box' || step.kind === 'sphere') && !step.upright) &&
        " A region is in the input's own numbers, unless you set the upright option.",
    ];
    return `The edits left none of the ${this.readCount} splats.${hints.filter(Boolean).join('')}`;
  }

  close(): void {
    this.#isClosed = true;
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
    scene.report();
  } catch (thrown) {
    throw scene.job.explain(thrown);
  } finally {
    scene.close();
  }
}
