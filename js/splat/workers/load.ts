// Loads off the caller's thread. One worker, the coordinator, reads the file and dispatches slices of it to workers
// through ports (coordinator.ts). Each worker sends what it has decoded straight here.
import { discard } from '../../runtime/buffers.js';
import { compile } from '../../runtime/compile.js';
import { LoadContext } from '../../runtime/context.js';
import { rethrowFor } from '../../runtime/errors.js';
import type { Source } from '../../runtime/options.js';
import { shareInput } from '../../runtime/remote-input.js';
import { checkFields } from '../../runtime/schema.js';
import { nameOf, openSource } from '../../runtime/source.js';
import type { AreaWorker } from '../../runtime/task-worker.js';
import { Moved } from '../../runtime/tasks.js';
import { forwardAbort } from '../../runtime/waiting.js';
import { workerCount, workerPool } from '../../runtime/worker-pool.js';
import { FILE_TYPES, typeOfName } from '../file-types.js';
import { collectParts, PART_PLANES, type Parts, type PartsReceiver } from '../parts.js';
import { toGaussians, toSplats } from '../planes.js';
import { LOAD_SPLATS_SCHEMA } from '../schema.js';
import { allocatePlanes } from '../sink.js';
import { packedTarget, type Target } from '../target.js';
import type { Bounds, Gaussians, LoadSplatsOptions, ReadOptions, Splats } from '../types.js';
import { type Decoded, type OutputKind, partOf, partsHeaderOf, type Started } from './outputs.js';
import type * as Tasks from './tasks.js';

/** Each worker costs megabytes and tens of milliseconds to start, and a SOG has only seven images to share out. */
const splatWorkers = () => workerPool<typeof Tasks>('splat', workerCount(8));

type DecodeCallbacks = Pick<Tasks.CoordinatorHost, 'start' | 'decoded' | 'palette'>;

// A failure to prepare is ignored: the real task starts the same thing again, and reports the error.
const ignore = (): void => {};

/**
 * Returns a port to each of `count` slice workers, the first on the coordinator's thread. They run until `ending`
 * aborts.
 */
function startWorkers(
  coordinator: AreaWorker<typeof Tasks>,
  count: number,
  host: Tasks.SliceHost,
  ending: AbortController,
) {
  const ports = Array.from({ length: Math.min(count, splatWorkers().size) }, (_, index) => {
    const { port1, port2 } = new MessageChannel();
    const work = (worker: typeof coordinator) =>
      worker.run('decodeSlices', port2, { signal: ending.signal, transfer: [port2], host });
    (index === 0 ? work(coordinator) : splatWorkers().use(work)).catch((error) => ending.abort(error));
    return port1;
  });
  return new Moved(ports, ports);
}

/** Holds back slices until `start` has been handled. They come through other ports, so they may arrive before it. */
function inOrder(receiver: DecodeCallbacks): DecodeCallbacks {
  let early: Decoded[] | null = [];
  return {
    ...receiver,
    start(started) {
      receiver.start(started);
      for (const decoded of early ?? []) receiver.decoded(decoded);
      early = null;
    },
    decoded: (decoded) => void (early ? early.push(decoded) : receiver.decoded(decoded)),
  };
}

async function load(
  source: Source,
  target: Target,
  output: OutputKind,
  options: ReadOptions,
  receiver: DecodeCallbacks,
): Promise<Bounds> {
  // The renderer and the engines start their loads here, and warn of unknown keys themselves.
  checkFields(options, LOAD_SPLATS_SCHEMA);
  const file = nameOf(source);
  const context = new LoadContext(options, file);
  // The name suggests what the load will need before any byte has arrived. A wrong guess costs only time.
  const type = options.type ?? typeOfName(file);
  const guess = type && FILE_TYPES[type];
  const prepare = (worker: AreaWorker<typeof Tasks>) => type && worker.run('prepare', type).catch(ignore);
  const plain = Object.entries(options).filter(([, value]) => ['string', 'number', 'boolean'].includes(typeof value));
  const ending = new AbortController();

  // The file, the WASM and the worker's code are all fetched in parallel.
  const sharing = openSource(source, options).then((opened) => ({
    ...opened,
    ...shareInput(opened, context, options),
  }));
  for (const module of guess?.modules ?? []) compile(module).catch(ignore);
  const stopFollowing = forwardAbort(options.signal, ending);
  try {
    return await splatWorkers().use(async (coordinator) => {
      void prepare(coordinator);
      const { channel, input, host } = await sharing;
      const length = channel.length ?? channel.roughLength ?? 0;
      if (guess)
        splatWorkers()
          .grow(Math.floor(length / 2 ** 20 / guess.mebibytesPerWorker))
          .forEach(prepare);
      const args = { input, target, output, options: Object.fromEntries(plain) };
      const ordered = inOrder(receiver);
      const coordinatorHost = {
        ...host,
        ...ordered,
        startWorkers: (count: number) => startWorkers(coordinator, count, ordered, ending),
      };
      return coordinator.run('coordinate', args, { signal: ending.signal, host: coordinatorHost });
    });
  } catch (error) {
    return rethrowFor(file, error);
  } finally {
    stopFollowing();
    ending.abort();
    sharing.then(({ close }) => close(), ignore);
  }
}

/** Joins the planes of a layout, or of `Gaussians`, as their runs arrive. */
function assemble(): DecodeCallbacks & { finish(bounds: Bounds): Splats | Gaussians } {
  let started: Started;
  let whole: ArrayBuffer[] | undefined;
  return {
    start(given) {
      started = given;
    },
    decoded({ first, planes }) {
      const { strides, header } = started;
      // Allocate only when the first splats arrive, because a file that declares gigabytes may hold nothing.
      whole ??= allocatePlanes(strides, header.count);
      for (const [i, stride] of strides.entries())
        if (stride > 0) new Uint8Array(whole[i]).set(planes[i], first * stride);
      discard(...planes);
    },
    palette() {},
    finish(bounds) {
      const { strides, header } = started;
      whole ??= allocatePlanes(strides, 0);
      return header.format === 'floats' ? toGaussians(header, whole) : toSplats(header, whole, bounds);
    },
  };
}

function asParts(receiver: PartsReceiver): DecodeCallbacks {
  let started: Started;
  return {
    start(given) {
      started = given;
      receiver.start(partsHeaderOf(started));
    },
    decoded(decoded) {
      const part = partOf(started, decoded);
      const used = new Set(PART_PLANES.map((name) => part[name]?.buffer));
      discard(...decoded.planes.filter(({ buffer }) => !used.has(buffer)));
      receiver.part(part);
    },
    palette: (palette) => receiver.palette(palette),
  };
}

/** Loads a whole scene, for `loadSplats` and `readGaussians`. */
export async function loadWhole(source: Source, target: Target, options: ReadOptions): Promise<Splats | Gaussians> {
  const whole = assemble();
  return whole.finish(await load(source, target, 'whole', options, whole));
}

/** Loads for the renderer, and keeps nothing. */
export async function loadInto(source: Source, options: LoadSplatsOptions, receiver: PartsReceiver): Promise<Bounds> {
  return load(source, packedTarget(options), 'parts', options, asParts(receiver));
}

export async function loadParts(source: Source, options: LoadSplatsOptions): Promise<Parts> {
  const collector = collectParts();
  return collector.finish(await loadInto(source, options, collector));
}
