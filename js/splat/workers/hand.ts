// One worker's share of a file: what the lead (crew.ts) orders through a port.
import { discard } from '../../runtime/buffers.js';
import type { Channel } from '../../runtime/channel.js';
import { importFeature } from '../../runtime/compile.js';
import { LoadContext } from '../../runtime/context.js';
import { Input } from '../../runtime/input.js';
import { Link, portOf } from '../../runtime/link.js';
import { startJob, type WasmJob, withWasm } from '../../runtime/wasm.js';
import type { OpenImage } from '../containers/pieces.js';
import { slicer as compressedPlySlicer } from '../formats/compressed-ply.js';
import { slicer as plySlicer } from '../formats/ply.js';
import { READERS } from '../formats/readers.js';
import type { Piece, ReadSlice, Recipe, SinkApi, Slicer } from '../reader.js';
import { Sink, type SinkPlan, type Tally } from '../sink.js';
import type { SplatFileType } from '../types.js';
import type { Decoded } from './outputs.js';

/** Each slicer gets back only the recipes that its own reader made. */
async function slicerOf(type: SplatFileType): Promise<Slicer> {
  const { load } = READERS[type];
  return (load ? (await importFeature(load())).slicer : type === 'ply' ? plySlicer : compressedPlySlicer) as Slicer;
}

const pieces = () => importFeature(import('../containers/pieces.js'));

/** Fetches and starts what a type needs, ahead of its bytes. */
export async function prepare(type: SplatFileType): Promise<void> {
  const { module, prefetch } = await slicerOf(type);
  await Promise.all([withWasm(module, () => {}), prefetch?.()]);
}

interface Start {
  recipe: Recipe;
  plan: SinkPlan;
}

interface Slice {
  /** Absent when it is that of the hand's last slice. */
  start: Start | undefined;
  /** Where it begins in the scene, and in its section. */
  first: number;
  offset: number;
  count: number;
  /** The bytes of each column, in the chunks that they came in. */
  arrays: Uint8Array[][];
  /** The column that goes to the renderer as it is. */
  labels: number | undefined;
}

export interface Orders {
  /** Delivers the splats to the caller's thread, and gives what the hand has seen so far. */
  decodeSlice(slice: Slice): Promise<Tally>;
  /** Decodes splats that are no part of the scene, and gives their planes. */
  decodeAside(args: Start & { count: number; arrays: Uint8Array[] }): Promise<ArrayBuffer[]>;
  decodePiece(piece: Piece): Promise<Uint8Array>;
  openImage(args: { id: number; piece: Piece }): Promise<void>;
  nextBand(args: { id: number; bytes: number; isLast: boolean }): Promise<Uint8Array>;
}

export interface Request {
  name: keyof Orders;
  args: unknown;
}

const channelOf = (chunks: readonly Uint8Array[]): Channel => {
  const left = [...chunks];
  return { next: async () => left.shift() ?? null, close() {} };
};

export class Hand implements Orders {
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
    // The lead has held the file to the caller's limits.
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
      const slicer = await slicerOf(start.recipe.type);
      this.#job ??= await startJob(slicer.module);
      this.#sink ??= new Sink(this.#job, start.plan);
      this.#read = slicer.open(this.#job, start.recipe);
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

  async decodeSlice(slice: Slice): Promise<Tally> {
    const decoding = this.#lastSlice.then(() => this.#decode(slice));
    this.#lastSlice = decoding;
    await this.#deliver(await decoding);
    this.#context.signal?.throwIfAborted();
    return this.#sink.tally;
  }

  async decodeAside({ recipe, plan, count, arrays }: Parameters<Orders['decodeAside']>[0]): Promise<ArrayBuffer[]> {
    const slicer = await slicerOf(recipe.type);
    return withWasm(slicer.module, (job) => {
      const read = slicer.open(job, recipe);
      const inputs = this.#inputsOf(arrays.map((array) => [array]));
      return new Sink(job, plan).drainWhole((sink) => read(inputs, { offset: 0, count }, sink), count, this.#context);
    });
  }

  async decodePiece(piece: Piece): Promise<Uint8Array> {
    const decoded = await (await pieces()).decodeHere(piece, this.#context.signal);
    discard(piece.bytes);
    return decoded;
  }

  async openImage({ id, piece }: Parameters<Orders['openImage']>[0]): Promise<void> {
    const opening = pieces().then(({ openImage }) => openImage(piece));
    this.#images.set(id, opening);
    await opening;
  }

  async nextBand({ id, bytes, isLast }: Parameters<Orders['nextBand']>[0]): Promise<Uint8Array> {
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
