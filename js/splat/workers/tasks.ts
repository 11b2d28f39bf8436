// The tasks of the 'splat' area. This file runs in workers; load.ts is the caller's side.
import { buffersBehind } from '../../runtime/buffers.js';
import type { LoadContext } from '../../runtime/context.js';
import { type InputHost, type RemoteInput, receiveInput } from '../../runtime/remote-input.js';
import type { Moved, TaskScope } from '../../runtime/tasks.js';
import { onAbort } from '../../runtime/waiting.js';
import { type Decoder, warnOfInvalid, withDecoder } from '../decoder.js';
import { openDecoder } from '../formats/readers.js';
import type { Palette } from '../parts.js';
import type { ReaderOptions } from '../reader.js';
import { boundsOf, checkPacking, Sink, type SinkPlan, type SinkStats } from '../sink.js';
import type { Target } from '../target.js';
import type { Bounds, ReadOptions } from '../types.js';
import { Coordinator, SLICE_SPLATS } from './coordinator.js';
import { chooseShKind, type Decoded, type OutputKind, type Started, shPlanesFor } from './outputs.js';
import { SliceWorker } from './slice-worker.js';

export { prepare } from './slice-worker.js';

export interface CoordinatorArgs {
  input: RemoteInput;
  target: Target;
  output: OutputKind;
  /** The options that choose and configure a reader. */
  options: ReadOptions;
}

export type SliceHost = { decoded(decoded: Decoded): void };

export type CoordinatorHost = InputHost &
  SliceHost & {
    start(started: Started): void;
    palette(palette: Palette): void;
    /** Not every platform has nested workers, so the caller starts up to `count` and returns their ports. */
    startWorkers(count: number): Moved<MessagePort[]>;
  };

const deliver = (scope: TaskScope<SliceHost>, decoded: Decoded): Promise<void> =>
  scope.call('decoded', [decoded], buffersBehind([...decoded.planes, decoded.labels]));

/** For a scene that has to be read from its start, such as an ASCII PLY. */
async function decodeSequentially(decoder: Decoder, plan: SinkPlan, context: LoadContext, scope: TaskScope<SliceHost>) {
  const { count } = plan.header;
  const sink = new Sink(decoder.job, plan);
  let first = 0;
  for await (const planes of sink.drain(decoder.scene.batches, { count, size: SLICE_SPLATS }, context)) {
    const run = { first, count: Math.min(SLICE_SPLATS, count - first) };
    await deliver(scope, { ...run, planes: planes.map((plane) => new Uint8Array(plane)) });
    first += run.count;
  }
  return [sink.stats];
}

export async function coordinate(args: CoordinatorArgs, scope: TaskScope<CoordinatorHost>): Promise<Bounds> {
  const { target, output } = args;
  const input = receiveInput(args.input, scope);
  const coordinator = new Coordinator((count) => scope.call('startWorkers', [count]), scope.signal);
  const options: ReaderOptions = { ...args.options, delegate: (piece) => coordinator.decodePiece(piece) };

  const decode = async (decoder: Decoder): Promise<Bounds> => {
    const { header, scene } = decoder;
    decoder.checkOutputSize();
    const shKind = chooseShKind(header, output, scene.hasPalette ?? false);
    const started = { header, strides: decoder.sink.strides, shKind, hasAxesRecord: decoder.facts.hasAxesRecord };
    const plan = { ...decoder.plan, shPlanes: shPlanesFor(started) };
    const onPalette = (palette: Palette) => scope.call('palette', [palette], buffersBehind([palette.words]));
    coordinator.setPlan(plan, { heavy: decoder.fileType === 'sog' });
    // Allocating on the GPU keeps the caller's thread busy for a while, so the workers are requested first.
    if (scene.dispatch) coordinator.startWorkers();
    const starting = scope.call('start', [started]);
    const decoding: Promise<SinkStats[]> = scene.dispatch
      ? coordinator.decodeAll(scene.dispatch, shKind === 'labels' ? onPalette : null)
      : starting.then(() => decodeSequentially(decoder, plan, input.context, scope));
    const [sinkStats] = await Promise.all([decoding, starting]);
    const invalid = sinkStats.reduce((sum, stats) => sum + stats.invalid, 0);
    warnOfInvalid(input.context, invalid, header.count);
    await checkPacking(header, sinkStats, input.context);
    return boundsOf(sinkStats);
  };
  try {
    return await withDecoder(openDecoder(input, target, options), decode);
  } finally {
    coordinator.close();
  }
}

/** Decodes slices for the coordinator at the other end of `port`, until the task is aborted. */
export async function decodeSlices(port: MessagePort, scope: TaskScope<SliceHost>): Promise<void> {
  const worker = new SliceWorker(port, (decoded) => deliver(scope, decoded), scope.signal);
  await new Promise((ended) => onAbort(scope.signal, ended));
  await worker.close();
}
