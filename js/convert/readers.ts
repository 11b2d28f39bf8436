// The inputs of a job, for `JsReader` in bindings/pipeline/js_host.hpp. Files are decoded by the modules of a load, so
// that whatever loads also converts.
import type { LoadContext } from '../runtime/context.js';
import { AssetError, rethrowFor } from '../runtime/errors.js';
import { Input } from '../runtime/input.js';
import { check, type WasmJob } from '../runtime/wasm.js';
import { type Decoder, warnOfInvalid } from '../splat/decoder.js';
import { openDecoder } from '../splat/formats/readers.js';
import { shValues } from '../splat/planes.js';
import type { FileFacts, SceneHeader } from '../splat/reader.js';
import { floatTarget } from '../splat/target.js';
import type { ReadOptions } from '../splat/types.js';
import { FileType } from '../wasm/splatpack/write_options.js';
import type { Bytes, Caller, OpenedFile } from './caller.js';

/** The heap that splats are copied into. */
type Heap = WasmJob<{ HEAPU8: Uint8Array }>;

/** How many splats are requested from in-memory arrays at once. In a worker, each request is a message. */
const RUN_SPLATS = 32768;

/** Extras that are not JSON can still be copied from Gaussians to Gaussians, because that does not need their text. */
function extrasText(extras: unknown, isNeeded: boolean): string {
  try {
    return JSON.stringify(extras) ?? '';
  } catch (cause) {
    if (!isNeeded) return '';
    throw new AssetError('limit-exceeded', '', 'The extras are too long or too deep to write, or are no JSON.', {
      cause,
    });
  }
}

/** The members of `InputInfo` that every input has. */
export function describeHeader(header: SceneHeader, needsExtras: boolean) {
  const { count, shDegree, axes, antialiased, colorSpace, metadata } = header;
  const traits = { axes, antialiased, linearColor: colorSpace === 'linear', comments: metadata.comments.map(String) };
  return { count, shDegree, ...traits, extras: extrasText(metadata.extras, needsExtras) };
}

export class ArrayReader {
  readonly header: SceneHeader;
  readonly facts = { isInMemory: true, hasStatedAxes: true };
  readonly #readRun: (first: number, count: number) => ReturnType<Caller['readArrays']>;
  readonly #context: LoadContext;
  readonly #splatBytes: number;
  #run: Float32Array[] = [];
  #done = 0;

  constructor(header: SceneHeader, input: number, caller: Caller, context: LoadContext) {
    this.header = header;
    this.#readRun = (first, count) => caller.readArrays(input, first, count);
    this.#context = context;
    this.#splatBytes = 4 * (14 + shValues(header.shDegree));
    context.fileOpened(header.count * this.#splatBytes);
  }

  /** Copies the next splats to the address of each plane, and returns their number. */
  async readPlanes(heap: Heap, addresses: number[], maxCount: number): Promise<number> {
    const first = this.#done % RUN_SPLATS;
    const runLength = Math.min(RUN_SPLATS, this.header.count - this.#done + first);
    const count = Math.min(maxCount, runLength - first);
    if (count === 0) return 0;
    if (first === 0) {
      this.#run = await this.#readRun(this.#done, runLength);
      this.#context.bytesRead(runLength * this.#splatBytes);
    }
    for (const [i, plane] of this.#run.entries()) {
      const width = plane.length / runLength;
      heap.write(addresses[i], plane.subarray(width * first, width * (first + count)));
    }
    this.#done += count;
    return count;
  }

  close(): void {}
}

/** An input that can keep a copy of what its reader consumes. */
class RecordedInput extends Input {
  recording: Bytes[] | undefined;
  isAtEnd = false;

  override async some(max?: number): Promise<Uint8Array> {
    const bytes = await super.some(max);
    this.recording?.push(bytes.slice());
    this.isAtEnd = bytes.length === 0 && max !== 0;
    return bytes;
  }
}

const objectsOf = (list: unknown): Record<string, unknown>[] => (Array.isArray(list) ? list.map(Object) : []);

/** Reads the member `blind` of a SOG's meta.json. C++ ignores any invalid fields. */
function blindImagesOf(sog: FileFacts['sog']) {
  return objectsOf(sog?.blind).map(({ files, fields }, i) => ({
    image: { name: String(Object(files)[0]), path: `/blind/${i}/files/0` },
    fields: objectsOf(fields).map(({ name = '', type, range = [0, 1] }) => ({
      ...{ name: String(name), type: String(type) },
      range: [0, 1].map((end) => Number(Object(range)[end])),
    })),
  }));
}

export class FileReader {
  readonly header: SceneHeader;
  /** The members of `InputInfo` that only a file has. */
  readonly facts: object;
  readonly #name: string;
  readonly #input: RecordedInput;
  readonly #decoder: Decoder;
  #blocks: AsyncGenerator<number> | undefined;

  static async open(name: string, opening: Promise<OpenedFile>, reading: ReadOptions, context: LoadContext) {
    context.file = name;
    let input: RecordedInput | undefined;
    try {
      const opened = await opening;
      input = new RecordedInput(opened, context);
      const decoder = await openDecoder(input, floatTarget(reading), reading);
      return new FileReader(name, input, decoder, reading, opened.canReopen);
    } catch (error) {
      input?.close();
      return rethrowFor(name, error);
    }
  }

  private constructor(name: string, input: RecordedInput, decoder: Decoder, reading: ReadOptions, canReopen: boolean) {
    const { lod, hasMeshes, otherParts, plyHeader, version, sog, hasAxesRecord } = decoder.facts;
    const blind = blindImagesOf(sog).map(({ fields }) => fields);
    this.header = decoder.header;
    this.facts = {
      ...{ name, canReopen, hasMeshes, plyHeader, hasLinearValues: reading.plyValues === 'linear' },
      ...{ otherParts, version, type: lod ? undefined : FileType[decoder.fileType as 'sog'] },
      ...(sog?.differs ? { unusableColumns: blind.flat().map(({ name }) => name) } : { blind }),
      hasStatedAxes: Boolean(reading.sourceAxes ?? hasAxesRecord),
      levelCounts: lod?.levelSplats,
      chosenLevel: lod && reading.lod,
      hasEnvironment: Boolean(lod?.environment) && reading.environment !== false,
    };
    this.#name = name;
    this.#input = input;
    this.#decoder = decoder;
  }

  /** The decoder's blocks go straight from its heap to the pipeline's. Yields the size of each batch in bytes. */
  async *#copyBlocks(heap: Heap, shDegree: number, address: number): AsyncGenerator<number> {
    const { job, scene, header } = this.#decoder;
    const { context } = this.#input;
    const sink = job.own(new job.api.SplatSink());
    check(sink.openForBlocks(shDegree));
    for await (const _ of scene.batches(sink)) {
      context.signal?.throwIfAborted();
      const bytes = sink.collectBlocks();
      job.copyTo(heap, sink.blocksAddress(), address, bytes);
      yield bytes;
    }
    warnOfInvalid(context, sink.invalidCount(), header.count);
  }

  /** The pixels of a SOG's blind images. */
  readBlind(): Promise<Bytes[]> {
    const { sog } = this.#decoder.facts;
    const reading = blindImagesOf(sog).map(async ({ image }) => (await sog?.readImage(image)) as Bytes);
    return Promise.all(reading).catch((thrown) => rethrowFor(this.#name, thrown));
  }

  /** Resolves to `undefined` at the end. With `wantsBody`, the result includes the batch's bytes from the file. */
  async readBlocks(heap: Heap, shDegree: number, address: number, wantsBody: boolean) {
    const body: Bytes[] = [];
    this.#input.recording = wantsBody ? body : undefined;
    this.#input.context.file = this.#name;
    this.#blocks ??= this.#copyBlocks(heap, shDegree, address);
    const { done, value } = await this.#blocks
      .next()
      .catch((thrown) => rethrowFor(this.#name, this.#decoder.job.explain(thrown)));
    return done ? undefined : { bytes: value, body, isAtEnd: this.#input.isAtEnd };
  }

  close(): void {
    this.#decoder.close();
    this.#input.close();
  }
}
