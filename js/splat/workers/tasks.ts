// The tasks of the 'splat' area. This file runs in workers; load.ts is the caller's side.
import { onAbort } from '../../runtime/abort.js';
import { buffersBehind } from '../../runtime/buffers.js';
import type { LoadContext } from '../../runtime/context.js';
import { type InputHost, type RemoteInput, receiveInput } from '../../runtime/remote-input.js';
import type { Moved, TaskScope } from '../../runtime/tasks.js';
import { type Decoder, warnOfInvalid, withDecoder } from '../decoder.js';
import { openDecoder } from '../formats/read.js';
import type { Palette } from '../parts.js';
import type { ReaderOptions } from '../reader.js';
import { boundsOf, checkPacking, Sink, type SinkPlan, type Tally } from '../sink.js';
import type { Target } from '../target.js';
import type { Bounds, ReadOptions } from '../types.js';
import { Crew, SLICE_SPLATS } from './crew.js';
import { Hand } from './hand.js';
import { chooseShForm, type Decoded, type Output, type Started, shPlanesFor } from './outputs.js';

export { prepare } from './hand.js';

export interface LeadArgs {
  input: RemoteInput;
  target: Target;
  output: Output;
  /** The options that choose and steer a reader. */
  options: ReadOptions;
}

export type HandHost = { decoded(decoded: Decoded): void };

export type LeadHost = InputHost &
  HandHost & {
    start(started: Started): void;
    palette(palette: Palette): void;
    /** A worker cannot start workers everywhere, so it asks for ports to at most `count` hands. */
    hire(count: number): Moved<MessagePort[]>;
  };

const deliver = (scope: TaskScope<HandHost>, decoded: Decoded): Promise<void> =>
  scope.call('decoded', [decoded], buffersBehind([...decoded.planes, decoded.labels]));

/** For a scene that has to be read from its start, such as an ASCII PLY. */
async function decodeAlone(decoder: Decoder, plan: SinkPlan, context: LoadContext, scope: TaskScope<HandHost>) {
  const { count } = plan.header;
  const sink = new Sink(decoder.job, plan);
  let first = 0;
  for await (const planes of sink.drain(decoder.scene.batches, { count, size: SLICE_SPLATS }, context)) {
    const run = { first, count: Math.min(SLICE_SPLATS, count - first) };
    await deliver(scope, { ...run, planes: planes.map((plane) => new Uint8Array(plane)) });
    first += run.count;
  }
  return [sink.tally];
}

export async function lead(args: LeadArgs, scope: TaskScope<LeadHost>): Promise<Bounds> {
  const { target, output } = args;
  const input = receiveInput(args.input, scope);
  const crew = new Crew((count) => scope.call('hire', [count]), scope.signal);
  const options: ReaderOptions = { ...args.options, delegate: (piece) => crew.decodePiece(piece) };

  const decode = async (decoder: Decoder): Promise<Bounds> => {
    const { header, scene } = decoder;
    decoder.checkOutputSize();
    const shForm = chooseShForm(header, output, scene.hasPalette ?? false);
    const started = { header, strides: decoder.sink.strides, shForm, hasAxesRecord: decoder.facts.hasAxesRecord };
    const plan = { ...decoder.plan, shPlanes: shPlanesFor(started) };
    const onPalette = (palette: Palette) => scope.call('palette', [palette], buffersBehind([palette.words]));
    crew.takeOn(plan, { heavy: decoder.fileType === 'sog' });
    // Making room on a GPU takes the caller's thread a while, so the hands are asked for first.
    if (scene.deal) crew.hire();
    const starting = scope.call('start', [started]);
    const decoding: Promise<Tally[]> = scene.deal
      ? crew.dealOut(scene.deal, shForm === 'labels' ? onPalette : null)
      : starting.then(() => decodeAlone(decoder, plan, input.context, scope));
    const [tallies] = await Promise.all([decoding, starting]);
    const invalid = tallies.reduce((sum, tally) => sum + tally.invalid, 0);
    warnOfInvalid(input.context, invalid, header.count);
    await checkPacking(header, tallies, input.context);
    return boundsOf(tallies);
  };
  try {
    return await withDecoder(openDecoder(input, target, options), decode);
  } finally {
    crew.dismiss();
  }
}

/** Works for the lead at the other end of `port`, until the task is aborted. */
export async function help(port: MessagePort, scope: TaskScope<HandHost>): Promise<void> {
  const hand = new Hand(port, (decoded) => deliver(scope, decoded), scope.signal);
  await new Promise((ended) => onAbort(scope.signal, ended));
  await hand.close();
}
