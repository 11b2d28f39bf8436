// The edits that need all of a scene at once. It is read and edited into memory, thinned, and then written from there.
import type { Problem } from '../../runtime/errors.js';
import { type Options, optionsFor, withoutEdits } from '../edit/options.js';
import type { Product, Products } from '../edit/request.js';
import { type Extras, type Inputs, runChecked as run, runRequest } from '../edit/run.js';
import type { WriteProgress } from '../edit/types.js';
import { Work } from '../raster/work.js';
import type { Gaussians } from '../types.js';
import { findKept, LEAST_FOR_FLOATER_WORKER } from './drop-floaters.js';
import { followReading } from './progress.js';
import { pickSplats } from './rows.js';
import { leastForWorkers, simplify } from './simplify.js';

/** How long each step takes, beside the others. */
const WEIGHTS = { floaters: 1, fast: 2, best: 20, file: 1, levels: 5 };

interface Reading {
  scene: Gaussians;
  readCount: number;
  /** Kept back, since a second pass over the inputs gives its own. */
  warnings: Problem[];
  canRepeat: boolean;
}

async function read(inputs: Inputs, options: Options): Promise<Reading> {
  const reading = { readCount: 0, warnings: [] as Problem[], canRepeat: true };
  const extras: Extras = {
    onCounts: (counts) => Object.assign(reading, { readCount: counts.read }),
    onOpened: ({ canReopen }) => Object.assign(reading, { canRepeat: reading.canRepeat && canReopen }),
  };
  const own = { ...optionsFor('scene', options), axes: undefined };
  const scenes: Gaussians[] = [];
  const onWarning = (warning: Problem): void => void reading.warnings.push(warning);
  for await (const scene of runRequest('scene', inputs, { ...own, onWarning }, extras)) scenes.push(scene);
  return { ...reading, scene: scenes[0] };
}

export async function* runOnWholeScene<Wanted extends Product>(
  product: Wanted,
  inputs: Inputs,
  { dropFloaters, simplify: amount, ...options }: Options,
  extras: Extras,
): AsyncGenerator<Products[Wanted]> {
  const progress = followReading(options.onProgress);
  const {
    scene: whole,
    readCount,
    warnings,
    canRepeat,
  } = await read(inputs, { ...options, onProgress: progress.read });
  // Only a PLY has room for further columns, which are not among the arrays.
  const readsAgain = canRepeat && !amount && options.type === 'ply';
  if (!readsAgain) for (const warning of warnings) options.onWarning?.(warning);

  const weights = [
    dropFloaters ? WEIGHTS.floaters : 0,
    amount ? WEIGHTS[amount.quality ?? 'fast'] : 0,
    options.levels ? WEIGHTS.levels : WEIGHTS.file,
  ];
  const [sifting, simplifying, writing] = weights.map((weight) => weight / weights.reduce((sum, one) => sum + one));
  const least = amount ? leastForWorkers(amount) : LEAST_FOR_FLOATER_WORKER;
  const work = new Work({ ...options, onDone: progress.done }, () => whole.count >= least);

  const keep = dropFloaters ? await findKept(whole, dropFloaters, work, sifting) : undefined;
  if (keep && keep.length < whole.count) {
    const message = `${whole.count - keep.length} of ${whole.count} splats were floaters, and were dropped.`;
    options.onWarning?.({ code: 'floaters-dropped', path: '', message });
  }
  const report = work.meter(writing);
  const onProgress = ({ loaded, total, encoded }: WriteProgress): void =>
    report(encoded ?? (0.1 * loaded) / (total || Infinity));
  const last: Extras = { ...extras, onCounts: ({ written }) => extras.onCounts?.({ read: readCount, written }) };
  if (readsAgain) {
    yield* run(
      product,
      inputs,
      { ...options, edits: [...(options.edits ?? []), { keep: keep as Uint32Array }], onProgress },
      last,
    );
  } else {
    const sifted = keep && keep.length < whole.count ? { ...whole, ...pickSplats(whole, keep) } : whole;
    const scene = amount ? await simplify(sifted, amount, work, simplifying) : sifted;
    yield* run(product, [scene], { ...withoutEdits(options), onProgress }, last);
  }
  work.finish();
}
