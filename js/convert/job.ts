// Runs a job of the C++ pipeline on this thread, and acts as its host. bindings/pipeline/js_host.hpp is the C++ side.
import { discard } from '../runtime/buffers.js';
import { DEFAULT_LIMITS } from '../runtime/context.js';
import { AssetError, allocate } from '../runtime/errors.js';
import { openScratch, type ReadBack, type Scratch } from '../runtime/scratch.js';
import { forwardAbort, onAbort, yieldIfDue } from '../runtime/waiting.js';
import { check, type RawProblem, startJob, toProblem, type WasmJob, type WasmModule } from '../runtime/wasm.js';
import type { Job, MainModule } from '../wasm/convert.js';
import type { Bytes, Caller, TaskRequest } from './caller.js';
import { compress } from './compress.js';
import { JobProgress } from './job-progress.js';
import { ArrayReader, describeHeader, FileReader } from './readers.js';
import type { JobRequest, ModuleName } from './request.js';

/** The modules share one binding, but each has its own jobs and tasks. */
export const MODULES: Record<ModuleName, WasmModule<MainModule>> = {
  convert: {
    file: 'convert.wasm',
    url: () => new URL('../wasm/convert.wasm', import.meta.url),
    glue: () => import('../wasm/convert.js'),
  },
  simplify: {
    file: 'simplify.wasm',
    url: () => new URL('../wasm/simplify.wasm', import.meta.url),
    glue: () => import('../wasm/simplify.js'),
  },
  picture: {
    file: 'picture.wasm',
    url: () => new URL('../wasm/picture.wasm', import.meta.url),
    glue: () => import('../wasm/picture.js'),
  },
};

/** Larger blobs are freed explicitly, because the garbage collector would let hundreds of megabytes pile up. */
const MIN_DISCARDED_BYTES = 1 << 16;

/** Bytes that are kept for C++: in memory, or with `readBack` in scratch space. */
interface Blob {
  size: number;
  bytes: Bytes;
  readBack?: ReadBack;
}

const toBlob = (bytes: Bytes): Blob => ({ size: bytes.length, bytes });
const bytesOf = (blobs: Blob[]): Bytes[] => blobs.splice(0).map(({ bytes }) => bytes);

type Reader = ArrayReader | FileReader;

/**
 * C++ calls these methods by name. None throws into WASM: a failure ends the job, and a synchronous method then returns
 * `false` or `undefined`. The first parameter of each async method is the ID of the call.
 */
class JobHost {
  readonly #wasm: WasmJob<MainModule>;
  readonly #job: Job;
  readonly #request: JobRequest;
  readonly #caller: Caller;
  readonly #progress: JobProgress;
  /** Aborts when the job ends, with its error if it has one. */
  readonly #ending = new AbortController();
  readonly #readers = new Set<Reader>();
  #scratch: Scratch | undefined;
  #extras: unknown;
  #succeed!: (value: unknown) => void;

  constructor(wasm: WasmJob<MainModule>, request: JobRequest, caller: Caller) {
    this.#wasm = wasm;
    this.#request = request;
    this.#caller = caller;
    this.#progress = new JobProgress(caller, {
      limits: request.limits,
      strict: request.strict,
      signal: this.#ending.signal,
    });
    this.#job = wasm.own(new wasm.api.Job(this, caller.workers?.count ?? 0));
  }

  /** Resolves to the binding's result, and the extras of the first input that has any. */
  async run(): Promise<{ value: unknown; extras: unknown }> {
    const stopFollowing = forwardAbort(this.#caller.signal, this.#ending);
    try {
      const value = await new Promise((resolve, reject) => {
        this.#succeed = resolve;
        onAbort(this.#ending.signal, reject);
        this.#enter(() => this.#job.start(this.#request.work));
      });
      return { value, extras: this.#extras };
    } finally {
      stopFollowing();
      this.#ending.abort();
      this.#wasm.end();
      for (const reader of this.#readers) reader.close();
      this.#scratch?.close();
    }
  }

  /** Runs `work` unless the job has ended, and returns whether the job may continue. */
  #attempt(work: () => void): boolean {
    try {
      if (!this.#ending.signal.aborted) work();
    } catch (thrown) {
      this.#ending.abort(this.#wasm.explain(thrown));
    }
    return !this.#ending.signal.aborted;
  }

  /** Lets C++ run until it waits again, or ends. */
  #enter(resume: () => void): void {
    this.#attempt(() => {
      resume();
      const outcome: { value?: unknown; problem?: RawProblem } | undefined = this.#job.outcome();
      if (outcome?.problem) check(outcome.problem);
      else if (outcome) this.#succeed(outcome.value);
    });
  }

  #reporterOf(call: number): (done: number) => void {
    return (done) => void this.#attempt(() => this.#job.advance(call, done));
  }

  settleWith(call: number, answer: Promise<unknown>): void {
    answer.then(
      (value) => this.#enter(() => this.#job.settle(call, value)),
      (error) => this.#ending.abort(error),
    );
  }

  async pause(): Promise<void> {
    await yieldIfDue();
  }

  warn(warning: RawProblem): boolean {
    return this.#attempt(() => this.#progress.warn(toProblem(warning)));
  }

  report(fraction: number, encoded: number | undefined): boolean {
    return this.#attempt(() => this.#progress.report(fraction, encoded));
  }

  expectSecondPass(): void {
    this.#progress.expectSecondPass();
  }

  async open(_call: number, input: number, lod: number | undefined, environment: boolean | undefined, pass: number) {
    const plan = this.#request.inputs[input];
    const context = this.#progress.contextOf(pass);
    const reader =
      'header' in plan
        ? new ArrayReader(plan.header, input, this.#caller, context)
        : await FileReader.open(
            plan.name,
            this.#caller.openFile(input),
            { ...plan.reading, lod: lod ?? plan.reading.lod, environment: environment ?? plan.reading.environment },
            context,
          );
    // The job may have ended while the file was opening.
    if (this.#ending.signal.aborted) reader.close();
    this.#readers.add(reader);
    if (this.#extras === undefined) this.#extras = reader.header.metadata.extras;
    return { reader, ...reader.facts, ...describeHeader(reader.header, this.#request.work.job === 'convert') };
  }

  readPlanes(_call: number, reader: ArrayReader, addresses: number[], maxCount: number): Promise<number> {
    return reader.readPlanes(this.#wasm, addresses, maxCount);
  }

  async readBlocks(_call: number, reader: FileReader, shDegree: number, address: number, wantsBody: boolean) {
    const batch = await reader.readBlocks(this.#wasm, shDegree, address, wantsBody);
    return batch && { ...batch, body: batch.body.map(toBlob) };
  }

  async readBlind(_call: number, reader: FileReader): Promise<Blob[]> {
    return (await reader.readBlind()).map(toBlob);
  }

  close(reader: Reader): void {
    if (this.#readers.delete(reader)) reader.close();
  }

  async write(_call: number, path: string, blobs: Blob[]): Promise<void> {
    this.#ending.signal.throwIfAborted();
    await this.#caller.write(path, bytesOf(blobs));
  }

  keep(address: number, size: number): Blob | undefined {
    let blob: Blob | undefined;
    this.#attempt(() => {
      try {
        blob = toBlob(new Uint8Array(this.#wasm.copy(address, size)));
      } catch (cause) {
        throw new AssetError(
          'out-of-memory',
          '',
          `The conversion ran out of memory while storing ${size} more bytes.`,
          { cause },
        );
      }
    });
    return blob;
  }

  read({ bytes, readBack }: Blob, offset: number, address: number, size: number): boolean {
    return this.#attempt(() => {
      if (readBack) this.#wasm.fill(address, size, (target) => readBack(target, offset));
      else this.#wasm.write(address, bytes.subarray(offset, offset + size));
    });
  }

  spill(blob: Blob): boolean {
    return this.#attempt(() => {
      this.#scratch ??= openScratch();
      blob.readBack = this.#scratch?.keep(blob.bytes);
    });
  }

  free({ bytes }: Blob): void {
    if (bytes.length >= MIN_DISCARDED_BYTES) discard(bytes);
  }

  async compress(call: number, kind: number, setting: number, blobs: Blob[]): Promise<Blob[]> {
    const report = this.#reporterOf(call);
    const onDone = (done: number): void => {
      report(done);
      this.#ending.signal.throwIfAborted();
    };
    return (await compress(kind, setting, bytesOf(blobs), onDone)).map(toBlob);
  }

  prepareWorkers(module: ModuleName, count: number): void {
    this.#attempt(() => this.#caller.workers?.prepare(module, count));
  }

  async runTask(call: number, name: string, blobs: Blob[], inWorker: boolean): Promise<Blob[]> {
    const run = (inWorker && this.#caller.workers?.run) || runTaskHere;
    return (await run({ name, blobs: bytesOf(blobs) }, this.#ending.signal, this.#reporterOf(call))).map(toBlob);
  }

  allocatePlanes(count: number, strides: number[]): Float32Array[] | undefined {
    let planes: Float32Array[] | undefined;
    this.#attempt(() => {
      const bytes = count * strides.reduce((sum, stride) => sum + stride);
      this.#progress.contextOf(0).limit('outputBytes', bytes, 'The size of the result in bytes');
      planes = strides.map((stride) => allocate(Float32Array, (count * stride) / 4));
    });
    return planes;
  }

  fillPlane(plane: Float32Array, offset: number, address: number, size: number): void {
    this.#wasm.read(address, plane, offset, size);
  }
}

export type JobResult = Awaited<ReturnType<JobHost['run']>>;

/** An abort frees the job's resources at once, even if nobody is reading its output. */
export async function runJob(request: JobRequest, caller: Caller): Promise<JobResult> {
  return new JobHost(await startJob(MODULES[request.module]), request, caller).run();
}

export async function runTaskHere({ name, blobs }: TaskRequest, signal: AbortSignal, onDone: (done: number) => void) {
  const work = { job: 'task', name, blobs: blobs.splice(0).map(toBlob) };
  const request = { module: name.split('.')[0] as ModuleName, work, inputs: [], limits: DEFAULT_LIMITS, strict: false };
  // A task has no inputs, outputs, warnings or workers.
  const caller = { signal, onProgress: ({ fraction }) => onDone(fraction) } as Caller;
  return bytesOf((await runJob(request, caller)).value as Blob[]);
}
