// Orders a view's splats in the frame itself.

import { same } from '../../math/matrix.js';
import type { Range } from '../../math/range.js';
import type { SplatFormat } from '../../splat/types.js';
import type { ViewState } from '../order/view-state.js';
import type { Frame, Scheduler } from '../scheduler.js';
import { endOfAll, type GpuBackend, placedBindings, spanRecords } from './backend.js';
import type { BufferPlane } from './buffers.js';
import { DRAWN } from './programs/draw.js';
import { countProgram, cullProgram, DIGIT_BITS, DIGITS, ROUNDS, scanProgram, scatterProgram } from './programs/sort.js';
import { LIVE_SPAN, TILE } from './programs/tiles.js';

/** The offset alignment that every device accepts. */
const ALIGN_WORDS = 64;

const start = ({ buffer }: BufferPlane, words: number): GPUBufferBinding => ({ buffer, size: words * 4 });

/** Each round's shift, at an offset that can be bound. */
const shifts = (): Uint32Array =>
  Uint32Array.from({ length: ROUNDS * ALIGN_WORDS }, (_, i) => Math.floor(i / ALIGN_WORDS) * DIGIT_BITS);

export class GpuSort {
  readonly #backend: GpuBackend;
  readonly #scheduler: Scheduler;
  #uploadedSpans: readonly Range[] | null = null;
  /** The inputs of each view's last sort, keyed by the buffer of its draw arguments. */
  readonly #sortedFor = new WeakMap<BufferPlane, unknown[]>();
  #uncounted: { view: ViewState; drawn: BufferPlane } | null = null;
  /** Settles when `drawn` has caught up. */
  counting: Promise<void> | null = null;

  constructor(backend: GpuBackend, scheduler: Scheduler) {
    this.#backend = backend;
    this.#scheduler = scheduler;
    this.#pipelines(scheduler.settings.dataFormat);
  }

  #pipelines(format: SplatFormat) {
    const backend = this.#backend;
    return {
      cull: backend.computePipeline(`cull ${format}`, () => cullProgram(format)),
      count: backend.computePipeline('count digits', countProgram),
      scan: backend.computePipeline('scan digits', scanProgram),
      scatter: backend.computePipeline('scatter', scatterProgram),
    };
  }

  /** Records the commands that sort the frame, if it needs them, and returns whether there is anything to draw. */
  order(frame: Frame, encoder: GPUCommandEncoder): boolean {
    const { world, workBuffer, views } = this.#scheduler;
    const { view } = frame;
    if (world.live.length === 0) {
      this.#scheduler.drawn = 0;
      return false;
    }
    const { drawn } = this.#backend.buffersOf(view);
    const inputs = [world.version, world.edits, workBuffer.revision, workBuffer.slots, view.camera, ...frame.uniforms];
    if (same(this.#sortedFor.get(drawn) ?? [], inputs)) return true;
    if (view.orderSlots !== workBuffer.slots) view.resizeOrder(workBuffer.slots);
    this.#record(encoder, frame, world.live);
    this.#sortedFor.set(drawn, inputs);
    views.sorts++;
    this.#uncounted = { view, drawn };
    // The only failure is a lost device, which is reported elsewhere.
    this.counting ??= this.#count()
      .catch(() => {})
      .finally(() => {
        this.counting = null;
      });
    return true;
  }

  /** Reads back how many splats the GPU kept. At most one read-back is in flight, and it never blocks a frame. */
  async #count(): Promise<void> {
    // By then the caller has submitted the sort.
    await this.#backend.device.queue.onSubmittedWorkDone();
    while (this.#uncounted) {
      const { view, drawn } = this.#uncounted;
      this.#uncounted = null;
      if (!view.extras.includes(drawn)) continue;
      const words = await this.#backend.readBack(drawn);
      if (this.#scheduler.world.live.length > 0) this.#scheduler.drawn = words[DRAWN.offsetOf('splats')];
    }
  }

  #record(encoder: GPUCommandEncoder, { view, format, planes }: Frame, live: readonly Range[]): void {
    const backend = this.#backend;
    const { orderSlots } = view;
    const end = endOfAll(live);
    const tiles = Math.ceil(end / TILE);
    const pipelines = this.#pipelines(format);

    // A new buffer, not new content: another camera's commands may be waiting with the old one.
    if (this.#uploadedSpans !== live) backend.dropScratch('spans');
    this.#uploadedSpans = live;
    const spans = backend.scratch('spans', live.length * LIVE_SPAN.words, 0, () => spanRecords(live));
    const { buffer } = backend.scratch('shifts', ROUNDS * ALIGN_WORDS, GPUBufferUsage.UNIFORM, shifts);
    const counts = start(backend.scratch('counts', DIGITS * (Math.ceil(orderSlots / TILE) + 1)), DIGITS * (tiles + 1));
    const keys = ['keys', 'other keys'].map((name) => start(backend.scratch(name, orderSlots), end));
    // The rounds are odd in number, so the order ends in the view's own buffer.
    const slots = [backend.scratch('slots', orderSlots), view.orderPlane];
    const { uniforms, drawn } = backend.buffersOf(view);

    encoder.clearBuffer(drawn.buffer, 4 * DRAWN.offsetOf('instanceCount'));
    const cull = encoder.beginComputePass({ label: 'splatpack cull' });
    const placed = placedBindings(planes, view.table.plane, uniforms);
    backend.dispatch(cull, pipelines.cull, [placed, [spans, keys[0], slots[0], drawn]], tiles);
    cull.end();

    const pass = encoder.beginComputePass({ label: 'splatpack sort' });
    for (let round = 0; round < ROUNDS; round++) {
      const [from, to] = [round % 2, 1 - (round % 2)];
      const shared = [counts, { buffer, offset: 4 * round * ALIGN_WORDS, size: 4 }, drawn, keys[from]];
      backend.dispatch(pass, pipelines.count, [shared], tiles);
      backend.dispatch(pass, pipelines.scan, [[counts]], DIGITS);
      backend.dispatch(pass, pipelines.scatter, [[...shared, slots[from], keys[to], slots[to]]], tiles);
    }
    pass.end();
  }
}
