// Reading from an open input. Both the caller's thread and workers run this.
import type { Input } from '../../runtime/input.js';
import { Decoder, withDecoder } from '../decoder.js';
import { toGaussians, toSplats } from '../planes.js';
import type { Target } from '../target.js';
import type { Gaussians, ReadOptions, Splats } from '../types.js';
import { chooseReader } from './readers.js';

export async function openDecoder(input: Input, target: Target, options: ReadOptions): Promise<Decoder> {
  const reader = await chooseReader(input, options);
  return Decoder.open(reader.module, (job) => reader.open(input, job, options), target, input.context);
}

/** All of a scene: `Gaussians` for a target of floats, otherwise `Splats`. */
export function decodeWhole(opening: Promise<Decoder>): Promise<Splats | Gaussians> {
  return withDecoder(opening, async (decoder) => {
    const planes = await decoder.whole();
    const { header } = decoder;
    return header.format === 'floats' ? toGaussians(header, planes) : toSplats(header, planes, decoder.bounds);
  });
}
