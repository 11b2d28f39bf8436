// Starts a job, on this thread or in a worker. All of its I/O stays on this thread, which is the caller's.
import { importFeature } from '../runtime/compile.js';
import type { LoadOptions, Source } from '../runtime/options.js';
import { platform } from '../runtime/platform.js';
import { isRereadable, openSource } from '../runtime/source.js';
import { forwardAbort } from '../runtime/waiting.js';
import { FLOAT_PLANES } from '../splat/planes.js';
import type { GaussiansInput } from '../splat/types.js';
import type { Caller, OpenedFile } from './caller.js';
import type { SceneSource, WorkOptions } from './edit-types.js';
import type { JobResult } from './job.js';
import type { JobRequest } from './request.js';

export interface JobStart {
  request: JobRequest;
  /** One for each of the request's inputs. */
  sources: SceneSource[];
  options: Omit<LoadOptions, 'onProgress'> & WorkOptions;
  /** Whether the job may run tasks in workers, unless `worker` is false. Other jobs do not fetch the workers' code. */
  hasTasks: boolean;
}

async function openFile(source: Source, options: Omit<LoadOptions, 'onProgress'>): Promise<OpenedFile> {
  const opened = await openSource(source, options);
  // A local file without a length is a pipe, which a second reader would find empty, or wait on for ever.
  const isPipe = opened.channel.length === undefined && platform.openLocal && !/^https?:/i.test(String(source));
  return { ...opened, canReopen: isRereadable(source) && !isPipe };
}

function readArrays(gaussians: GaussiansInput, first: number, count: number): Float32Array[] {
  return FLOAT_PLANES.map((name) => {
    const array = gaussians[name] ?? new Float32Array();
    const width = array.length / gaussians.count;
    return array.subarray(width * first, width * (first + count));
  });
}

/** Aborting `ending` ends the job, as the options' signal does. */
export async function startJob(
  { request, sources, options, hasTasks }: JobStart,
  write: Caller['write'],
  ending = new AbortController(),
): Promise<JobResult> {
  const stopFollowing = forwardAbort(options.signal, ending);
  const { signal } = ending;
  try {
    const pool = (options.worker ?? hasTasks) ? await importFeature(import('./workers.js')) : undefined;
    const caller: Caller = {
      signal,
      openFile: (input) => openFile(sources[input] as Source, { ...options, signal }),
      readArrays: (input, first, count) => readArrays(sources[input] as GaussiansInput, first, count),
      write,
      onProgress: (progress) => options.onProgress?.(progress),
      onWarning: (warning) => options.onWarning?.(warning),
      workers: pool?.poolWorkers(options.worker ?? false),
    };
    if (pool && options.worker) return await pool.runJobInWorker(request, caller);
    return await (await importFeature(import('./job.js'))).runJob(request, caller);
  } finally {
    stopFollowing();
    ending.abort();
  }
}

/** Yields what a job writes. The job runs only while the next piece is awaited, and ends with the generator. */
export async function* streamJob(
  start: JobStart,
  onResult: (result: JobResult) => void,
): AsyncGenerator<Parameters<Caller['write']>> {
  const ending = new AbortController();
  let offered: { written: Parameters<Caller['write']>; resume(): void } | undefined;
  let hasEnded = false;
  let wake = (): void => {};
  const write: Caller['write'] = (...written) =>
    new Promise((resume) => {
      offered = { written, resume };
      wake();
    });
  const result = startJob(start, write, ending).finally(() => {
    hasEnded = true;
    wake();
  });
  // The job's error is thrown later, when the next piece is requested.
  result.catch(() => {});
  try {
    while (!hasEnded) {
      const next = offered;
      offered = undefined;
      if (next) {
        yield next.written;
        next.resume();
      } else {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    }
    onResult(await result);
  } finally {
    ending.abort();
    await result.catch(() => {});
  }
}
