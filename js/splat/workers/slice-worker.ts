// Decodes one worker's share of a file, as the coordinator (coordinator.ts) requests through a port.
import { discard } from '../../runtime/buffers.js';
import type { Channel } from '../../runtime/channel.js';
import { importFeature } from '../../runtime/compile.js';
import { LoadContext } from '../../runtime/context.js';
import { Input } from '../../runtime/input.js';
import { Link, portOf } from '../../runtime/link.js';
import { startJob, type WasmJob, withWasm } from '../../runtime/wasm.js';
import type { OpenImage } from '../containers/pieces.js';
import { sliceDecoder as compressedPlyDecoder } from '../formats/compressed-ply.js';
import { sliceDecoder as plyDecoder } from '../formats/ply.js';
import { READERS } from '../formats/readers.js';
import type { DecodeParams, Piece, ReadSlice, SinkApi, SliceDecoder } from '../reader.js';
import { Sink, type SinkPlan, type SinkStats } from '../sink.js';
import type { SplatFileType } from '../types.js';
import type { Decoded } from './outputs.js';

/** The cast is safe, because a slice decoder gets only the parameters that its own type's reader made. */
async function sliceDecoderOf(type: SplatFileType): Promise<SliceDecoder> {
  const { load } = READERS[type];
  return (
    load ? (await importFeature(load())).sliceDecoder : type === 'ply' ? plyDecoder : compressedPlyDecoder
  ) as SliceDecoder;
}

const pieces = () => importFeature(import('../containers/pieces.js'));

/** Fetches and starts what a type needs, ahead of its bytes. */
export async function prepare(type: SplatFileType): Promise<void> {
  const { module, prefetch } = await sliceDecoderOf(type);
  await Promise.all([withWasm(module, () => {}), prefetch?.()]);
}

interface Start {
  params: DecodeParams;
  plan: SinkPlan;
}

interface Slice {
  /** Absent if it is the same as for this worker's previous slice. */
  start: Start | undefined;
  /** The slice's first splat, counted in the scene (`first`) and in its section (`offset`). */
  first: number;
  offset: number;
  count: number;
  /** The bytes of each column, in the chunks that they came in. */
  arrays: Uint8Array[][];
  /** The column that goes to the renderer as it is. */
  labels: number | undefined;
}

export interface SliceTasks {
  /** Sends the splats to the caller's thread, and returns this worker's statistics so far. */
  decodeSlice(slice: Slice): Promise<SinkStats>;
  /** Decodes splats that are not part of the scene, such as a palette's entries, and returns their planes. */
  decodePlanes(args: Start & { count: number; arrays: Uint8Array[] }): Promise<ArrayBuffer[]>;
  decodePiece(piece: Piece): Promise<Uint8Array>;
  openImage(args: { id: number; piece: Piece }): Promise<void>;
  nextBand(args: { id: number; bytes: number; isLast: boolean }): Promise<Uint8Array>;
}

export interface Request {
  name: keyof SliceTasks;
  args: unknown;
}

const channelOf = (chunks: readonly Uint8Array[]): Channel => {
  const left = [...chunks];
  return { next: async () => left.shift() ?? null, close() {} };
};

export class SliceWorker implements SliceTasks {
  readonly #port: MessagePort;
  readonly #deliver: (decoded: Decoded) => Promise<void>;
  readonly #context: LoadContext;
  readonly #images = new Map<number, Promise<OpenImage>>();
  #job: WasmJob<SinkApi> | undefined;
  #sink!: Sink;
  #read!: ReadSlice;
  /** Slices share a sink, so each waits for the one before. */
  #lastSlice: Promise<unknown> = Promise.resolve();

  constructor(port: MessagePort, deliver: (decoded: Decoded) => Promise<void>, signal: AbortSignal) {
    this.#port = port;
    this.#deliver = deliver;
    // The coordinator has already enforced the caller's limits on the file.
    this.#context = new LoadContext({ signal, limits: { inputBytes: Number.POSITIVE_INFINITY } });
    new Link<never, Request>(portOf(port), async ({ name, args }, transfer) => {
      signal.throwIfAborted();
      const result = await this[name](args as never);
      if (result instanceof Uint8Array) transfer.push(result.buffer as ArrayBuffer);
      else if (Array.isArray(result)) transfer.push(...result);
      return result;
    });
  }

  #inputsOf(arrays: Uint8Array[][]): Input[] {
    return arrays.map((chunks) => new Input({ channel: channelOf(chunks) }, this.#context));
  }

  async #decode({ start, first, offset, count, arrays, labels }: Slice): Promise<Decoded> {
    if (start) {
      const sliceDecoder = await sliceDecoderOf(start.params.type);
      this.#job ??= await startJob(sliceDecoder.module);
      this.#sink ??= new Sink(this.#job, start.plan);
      this.#read = sliceDecoder.open(this.#job, start.params);
    }
    const inputs = this.#inputsOf(arrays);
    const planes = await this.#sink.drainWhole(
      (sink) => this.#read(inputs, { offset, count }, sink),
      count,
      this.#context,
    );
    discard(...arrays.filter((_, column) => column !== labels).flat());
    const kept = labels === undefined ? undefined : arrays[labels][0];
    return { first, count, planes: planes.map((plane) => new Uint8Array(plane)), labels: kept };
  }

  async decodeSlice(slice: Slice): Promise<SinkStats> {
    const decoding = this.#lastSlice.then(() => this.#decode(slice));
    this.#lastSlice = decoding;
    await this.#deliver(await decoding);
    this.#context.signal?.throwIfAborted();
    return this.#sink.stats;
  }

  async decodePlanes({
    params,
    plan,
    count,
    arrays,
  }: Parameters<SliceTasks['decodePlanes']>[0]): Promise<ArrayBuffer[]> {
    const sliceDecoder = await sliceDecoderOf(params.type);
    return withWasm(sliceDecoder.module, (job) => {
      const read = sliceDecoder.open(job, params);
      const inputs = this.#inputsOf(arrays.map((array) => [array]));
      return new Sink(job, plan).drainWhole((sink) => read(inputs, { offset: 0, count }, sink), count, this.#context);
    });
  }

  async decodePiece(piece: Piece): Promise<Uint8Array> {
    const decoded = await (await pieces()).decodeHere(piece, this.#context.signal);
    discard(piece.bytes);
    return decoded;
  }

  async openImage({ id, piece }: Parameters<SliceTasks['openImage']>[0]): Promise<void> {
    const opening = pieces().then(({ openImage }) => openImage(piece));
    this.#images.set(id, opening);
    await opening;
  }

  async nextBand({ id, bytes, isLast }: Parameters<SliceTasks['nextBand']>[0]): Promise<Uint8Array> {
    const image = await (this.#images.get(id) as Promise<OpenImage>);
    const band = image.read(bytes);
    if (isLast) image.close();
    return band;
  }

  async close(): Promise<void> {
    this.#port.close();
    for (const opened of await Promise.allSettled(this.#images.values())) {
      if (opened.status === 'fulfilled') opened.value.close();
    }
    await this.#lastSlice.catch(() => {});
    this.#job?.end();
  }
}
