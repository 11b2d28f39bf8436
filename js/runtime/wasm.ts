import { asBytes } from './channel.js';
import { compile, importFeature, startEmscripten, type WasmFile } from './compile.js';
import { AssetError, describe, errorOf, expectArgument, type Problem, plainProblem } from './errors.js';

interface EmscriptenModule {
  HEAPU8: Uint8Array;
}

/** One of our modules, not yet fetched. `Api` is the `MainModule` that the build declares for it. */
export interface WasmModule<Api extends EmscriptenModule> extends WasmFile {
  glue(): Promise<{ default: (options?: unknown) => Promise<Api> }>;
}

/** A `Problem` as C++ returns it. An empty code means success. Its message does not include its hint. */
export interface RawProblem {
  code: unknown;
  path: unknown;
  message: unknown;
  option?: unknown;
  hint?: unknown;
}

/** Embind declares strings more loosely than it returns them. */
export const toProblem = (raw: RawProblem): Problem => plainProblem(raw as Problem);

/** Throws what a fallible binding returned, unless that is success. */
export function check(result: RawProblem): void {
  if (!result.code) return;
  const problem = plainProblem(result as Problem);
  expectArgument(result.code !== 'invalid-option', problem.message, problem.option);
  throw errorOf(problem);
}

/** A heap never shrinks, so an instance that has grown past this is not used for later jobs. */
const RETIRE_BYTES = 24 << 20;

const instances = new Map<string, Promise<EmscriptenModule>>();
let largestHeap = 0;

/** The largest that any of our heaps has been when a job on it ended, in bytes. */
export function peakHeapBytes(): number {
  return largestHeap;
}

async function instantiate<Api extends EmscriptenModule>(module: WasmModule<Api>): Promise<Api> {
  const [compiled, glue] = await Promise.all([compile(module), importFeature(module.glue())]);
  return startEmscripten(glue.default, compiled).catch((cause) => {
    const code = cause instanceof RangeError ? 'out-of-memory' : 'module-unavailable';
    throw new AssetError(code, '', `Could not start ${module.file}: ${describe(cause)}`, { cause });
  });
}

/**
 * One job's use of a module. Jobs share an instance, but each has objects and windows of its own.
 * Addresses stay valid for the job's life; views of the heap do not, so none leaves this class.
 */
export class WasmJob<Api extends EmscriptenModule> {
  readonly api: Api;
  /** Makes later jobs start a new instance. */
  readonly retire: () => void;
  #owned: { delete(): void }[] = [];

  constructor(api: Api, retire: () => void) {
    this.api = api;
    this.retire = retire;
  }

  /** Makes an Embind object last until the job ends. */
  own<T extends { delete(): void }>(object: T): T {
    this.#owned.push(object);
    return object;
  }

  /** Copies `data` into the heap. */
  write(address: number, data: ArrayBufferView): void {
    this.api.HEAPU8.set(data instanceof Uint8Array ? data : asBytes(data), address);
  }

  /** Fills `target` from the heap, or `byteLength` bytes of it from `byteOffset` on. */
  read(address: number, target: ArrayBufferView, byteOffset = 0, byteLength = target.byteLength - byteOffset): void {
    const bytes = this.api.HEAPU8.subarray(address, address + byteLength);
    new Uint8Array(target.buffer, target.byteOffset + byteOffset, byteLength).set(bytes);
  }

  /** Lets `produce` fill `byteLength` bytes of the heap. It must not keep the view. */
  fill(address: number, byteLength: number, produce: (target: Uint8Array) => void): void {
    produce(this.api.HEAPU8.subarray(address, address + byteLength));
  }

  /** Copies `byteLength` bytes of the heap into another job's. */
  copyTo(other: WasmJob<EmscriptenModule>, from: number, to: number, byteLength: number): void {
    other.write(to, this.api.HEAPU8.subarray(from, from + byteLength));
  }

  /** A copy of `byteLength` bytes of the heap. */
  copy(address: number, byteLength: number): ArrayBuffer {
    // Unlike slice(), the constructor does not zero its memory first.
    return new Uint8Array(this.api.HEAPU8.subarray(address, address + byteLength)).buffer;
  }

  /**
   * Converts an error caught during the job into the one to throw. A trap retires the instance, and becomes an
   * `AssetError`.
   */
  explain(thrown: unknown): unknown {
    if (!(thrown instanceof WebAssembly.RuntimeError)) return thrown;
    this.#owned = [];
    this.retire();
    const message = `splatpack ran out of memory or hit a bug of its own: ${thrown.message}`;
    return new AssetError('internal', '', message, { cause: thrown });
  }

  end(): void {
    for (const object of this.#owned.splice(0).reverse()) object.delete();
    largestHeap = Math.max(largestHeap, this.api.HEAPU8.length);
    if (this.api.HEAPU8.length > RETIRE_BYTES) this.retire();
  }
}

/** The UTF-8 string that ends at the first zero from `address` on. */
export const textAt = ({ api: { HEAPU8 } }: WasmJob<EmscriptenModule>, address: number): string =>
  new TextDecoder().decode(HEAPU8.subarray(address, HEAPU8.indexOf(0, address)));

/** Starts a job that outlives one call; its owner calls `end()`. Others use `withWasm`. */
export async function startJob<Api extends EmscriptenModule>(module: WasmModule<Api>): Promise<WasmJob<Api>> {
  const instance = (instances.get(module.file) as Promise<Api> | undefined) ?? instantiate(module);
  instances.set(module.file, instance);
  const retire = (): void => {
    if (instances.get(module.file) === instance) instances.delete(module.file);
  };
  try {
    return new WasmJob(await instance, retire);
  } catch (error) {
    retire();
    throw error;
  }
}

export async function withWasm<Api extends EmscriptenModule, T>(
  module: WasmModule<Api>,
  work: (job: WasmJob<Api>) => T | Promise<T>,
): Promise<T> {
  const job = await startJob(module);
  try {
    return await work(job);
  } catch (error) {
    throw job.explain(error);
  } finally {
    job.end();
  }
}
