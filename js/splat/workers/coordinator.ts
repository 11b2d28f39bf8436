// Coordinates the decoding of one file on several workers: it cuts the file into slices, and dispatches them.
import { buffersBehind } from '../../runtime/buffers.js';
import { Link, portOf } from '../../runtime/link.js';
import { onAbort, untilAborted } from '../../runtime/waiting.js';
import { PackedPlane } from '../../wasm/splat/planes.js';
import type { Palette } from '../parts.js';
import type { Column, DecodeParams, Dispatcher, PaletteSection, Piece, Section } from '../reader.js';
import type { SinkPlan, SinkStats } from '../sink.js';
import type { Request, SliceTasks } from './slice-worker.js';

/** Small enough that a scene appears smoothly on screen, and that the last slice finishes quickly. */
export const SLICE_SPLATS = 32768;

/** One worker is started for each this many splats. A SOG's splats cost ten times as much to decode as a PLY's. */
const SPLATS_PER_WORKER = { light: 8 * SLICE_SPLATS, heavy: 2 * SLICE_SPLATS };
/** How much is queued for each worker, so that it never waits for a message. */
const [SLICES_AHEAD, BANDS_AHEAD] = [2, 4];
const PIXEL_BYTES = 4;

class RemoteWorker {
  /** The number of requests that the worker has not answered yet. */
  waiting = 0;
  /** The compressed bytes of the images that it has been given. */
  imageBytes = 0;
  params: DecodeParams | null = null;
  stats: SinkStats | null = null;
  readonly port: MessagePort;
  readonly link: Link<Request, never>;

  constructor(port: MessagePort) {
    this.port = port;
    this.link = new Link(portOf(port), () => {});
  }

  call<Name extends keyof SliceTasks>(
    name: Name,
    args: Parameters<SliceTasks[Name]>[0],
    moved: readonly Uint8Array[] = [],
  ): ReturnType<SliceTasks[Name]> {
    this.waiting++;
    const answer = this.link.ask({ name, args }, buffersBehind(moved)).finally(() => this.waiting--);
    // The request may fail long before it is awaited, which must not be an unhandled rejection.
    answer.catch(() => {});
    return answer as ReturnType<SliceTasks[Name]>;
  }
}

/** Picks the least loaded worker. Ties go to the last, because the first also runs the coordinator. */
const withLowest = (workers: readonly RemoteWorker[], measure: 'waiting' | 'imageBytes'): RemoteWorker =>
  workers.reduce((best, worker) => (worker[measure] <= best[measure] ? worker : best));

/** The piece may be a view of a whole file, so its bytes are copied before they are transferred. */
function transferableCopy(piece: Piece): Piece {
  const { bytes, stored } = piece;
  if (!stored) return { ...piece, bytes: bytes.slice() };
  const entry = stored.bytes.slice();
  const start = bytes.byteOffset - stored.bytes.byteOffset;
  return { ...piece, bytes: entry.subarray(start, start + bytes.length), stored: { ...stored, bytes: entry } };
}

/** The bytes of `count` splats from splat `offset` on, in buffers that may be transferred. */
async function cut(column: Column, offset: number, count: number): Promise<Uint8Array[]> {
  if ('nextBand' in column) return [await column.nextBand()];
  const { bytes, rowBytes, rowSplats = 1 } = column;
  const [from, to] = [offset, offset + count].map((splat) => Math.ceil(splat / rowSplats) * rowBytes);
  return 'subarray' in bytes ? [bytes.slice(from, to)] : bytes.takeAway(to - from, 'the splats');
}

export class Coordinator {
  readonly #ask: (count: number) => Promise<MessagePort[]>;
  readonly #signal: AbortSignal;
  #plan!: SinkPlan;
  #size = 1;
  #starting: Promise<RemoteWorker[]> | undefined;
  readonly #inFlight = new Set<Promise<void>>();
  #dispatched = 0;
  #images = 0;

  constructor(ask: (count: number) => Promise<MessagePort[]>, signal: AbortSignal) {
    this.#ask = ask;
    this.#signal = signal;
    onAbort(signal, () => this.close());
  }

  /** Sets what is to be decoded. Workers are started only when there is work for them. */
  setPlan(plan: SinkPlan, { heavy }: { heavy: boolean }): void {
    this.#plan = plan;
    this.#size = Math.ceil(plan.header.count / SPLATS_PER_WORKER[heavy ? 'heavy' : 'light']) || 1;
  }

  /** Requests the workers, if that has not been done yet. */
  startWorkers(): void {
    this.#starting ??= this.#ask(this.#size).then((ports) => ports.map((port) => new RemoteWorker(port)));
    this.#starting.catch(() => {});
  }

  #workers(): Promise<RemoteWorker[]> {
    this.startWorkers();
    return untilAborted(this.#starting as Promise<RemoteWorker[]>, this.#signal);
  }

  async #workerFor(piece: Piece): Promise<RemoteWorker> {
    const worker = withLowest(await this.#workers(), 'imageBytes');
    worker.imageBytes += piece.bytes.length;
    return worker;
  }

  async decodePiece(piece: Piece): Promise<Uint8Array> {
    const worker = await this.#workerFor(piece);
    const moving = transferableCopy(piece);
    return worker.call('decodePiece', moving, [moving.bytes]);
  }

  async #openBands(piece: Piece): Promise<Column> {
    const worker = await this.#workerFor(piece);
    const [id, moving] = [this.#images++, transferableCopy(piece)];
    const opened = worker.call('openImage', { id, piece: moving }, [moving.bytes]);
    const ahead: Promise<Uint8Array>[] = [];
    let left = this.#plan.header.count;
    const requestAhead = (): void => {
      for (; left > 0 && ahead.length < BANDS_AHEAD; left -= SLICE_SPLATS) {
        const bytes = PIXEL_BYTES * Math.min(left, SLICE_SPLATS);
        ahead.push(worker.call('nextBand', { id, bytes, isLast: left <= SLICE_SPLATS }));
      }
    };
    requestAhead();
    return {
      async nextBand() {
        const [band] = ahead.splice(0, 1);
        requestAhead();
        await opened;
        return band;
      },
    };
  }

  async #dispatch({ params, count: total, columns, labels }: Section): Promise<void> {
    const workers = await this.#workers();
    for (let offset = 0; offset < total; offset += SLICE_SPLATS) {
      const count = Math.min(SLICE_SPLATS, total - offset);
      const arrays: Uint8Array[][] = [];
      for (const column of columns) arrays.push(await cut(column, offset, count));
      while (this.#inFlight.size >= SLICES_AHEAD * workers.length) await Promise.race(this.#inFlight);
      const worker = withLowest(workers, 'waiting');
      const start = worker.params === params ? undefined : { params, plan: this.#plan };
      const slice = { start, first: this.#dispatched, offset, count, arrays, labels };
      worker.params = params;
      this.#dispatched += count;
      // A failed slice stays in the set, so its error reaches whoever waits next.
      const decoding: Promise<void> = worker.call('decodeSlice', slice, arrays.flat()).then((stats) => {
        worker.stats = stats;
        this.#inFlight.delete(decoding);
      });
      decoding.catch(() => {});
      this.#inFlight.add(decoding);
    }
  }

  async #decodePalette({ params, entries, arrays, labelMask }: PaletteSection): Promise<Palette> {
    const plan = { ...this.#plan, shPlanes: { layout: true, baseColor: false, sh5: false } };
    const worker = withLowest(await this.#workers(), 'waiting');
    const planes = await worker.call('decodePlanes', { params, plan, count: entries, arrays }, arrays);
    return { entries, labelMask, words: new Uint32Array(planes[PackedPlane.shPlane]) };
  }

  /** Decodes the whole scene, and returns each worker's statistics. With `onPalette`, SH stays a palette. */
  async decodeAll(
    dispatch: (dispatcher: Dispatcher) => Promise<void>,
    onPalette: ((palette: Palette) => Promise<void>) | null,
  ): Promise<SinkStats[]> {
    await dispatch({
      expandsSh: this.#plan.header.shDegree > 0 && this.#plan.shPlanes.layout,
      dispatch: (section) => this.#dispatch(section),
      openBands: (piece) => this.#openBands(piece),
      keepPalette: onPalette && (async (section) => onPalette(await this.#decodePalette(section))),
    });
    await Promise.all(this.#inFlight);
    return ((await this.#starting) ?? []).flatMap(({ stats }) => stats ?? []);
  }

  close(): void {
    const disconnect = ({ link, port }: RemoteWorker): void => {
      link.break(new Error('The load has ended.'));
      port.close();
    };
    this.#starting?.then((workers) => workers.forEach(disconnect)).catch(() => {});
  }
}
