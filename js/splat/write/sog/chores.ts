// The parts of writing a SOG that take long and need only their arguments, so that any thread can do them.
import { importFeature } from '../../../runtime/compile.js';
import { shareThread } from '../../../runtime/turns.js';
import { check, withWasm } from '../../../runtime/wasm.js';
import { writeModule } from '../../edit/module.js';
import type { Chunk } from '../bytes.js';

/** A `Point` of src/write/spatial_order.hpp, whose last word is its id. */
export const POINT_BYTES = 16;
export const LABEL_BYTES = 4;
/** A vector has this many bytes for each column of its `width`. */
export const VECTOR_VALUE_BYTES = 2;
/** Enough that most cells of the index get visitors, few enough that the thread stays responsive. */
const STEP_POINTS = 1 << 16;

type Signal = AbortSignal | undefined;

async function breathe(signal: Signal): Promise<void> {
  await shareThread();
  signal?.throwIfAborted();
}

/** Puts each run of points in spatial order, and gives their ids. */
function order({ points, runs }: { points: Chunk; runs: number[] }, signal: Signal): Promise<{ ids: Chunk }> {
  return withWasm(writeModule, async (job) => {
    const ordered = job.own(new job.api.PointOrder());
    check(ordered.open(points.length / POINT_BYTES));
    job.write(ordered.address(), points);
    let first = 0;
    for (const count of runs) {
      await breathe(signal);
      ordered.order(first, count);
      first += count;
    }
    job.read(ordered.address(), points);
    const words = new Uint32Array(points.buffer);
    const ids = new Uint32Array(first);
    for (let i = 0; i < ids.length; i++) ids[i] = words[4 * i + 3];
    return { ids: new Uint8Array(ids.buffer) };
  });
}

/** The first centres of a palette, at most `entries`, and the label of each vector. */
function seed({ vectors, width, entries }: { vectors: Chunk; width: number; entries: number }) {
  return withWasm(writeModule, (job) => {
    const rowBytes = VECTOR_VALUE_BYTES * width;
    const count = vectors.length / rowBytes;
    const clusters = job.own(new job.api.Clusters());
    check(clusters.openPoints(count, width));
    job.write(clusters.pointsAddress(), vectors);
    check(clusters.seed(entries));
    return {
      centres: new Uint8Array(job.copy(clusters.centresAddress(), clusters.centreCount() * rowBytes)),
      labels: new Uint8Array(job.copy(clusters.labelsAddress(), count * LABEL_BYTES)),
    };
  });
}

/** Gives each vector the label of a nearer centre, if one is found. What one gets does not depend on the others. */
function label(args: { vectors: Chunk; labels: Chunk; centres: Chunk; width: number }, signal: Signal) {
  const { vectors, labels, centres, width } = args;
  return withWasm(writeModule, async (job) => {
    const rowBytes = VECTOR_VALUE_BYTES * width;
    const count = labels.length / LABEL_BYTES;
    const clusters = job.own(new job.api.Clusters());
    check(clusters.openPoints(Math.min(count, STEP_POINTS), width));
    check(clusters.openCentres(centres.length / rowBytes));
    job.write(clusters.centresAddress(), centres);
    check(clusters.buildIndex());
    for (let first = 0; first < count; first += STEP_POINTS) {
      await breathe(signal);
      const end = Math.min(count, first + STEP_POINTS);
      const own = labels.subarray(first * LABEL_BYTES, end * LABEL_BYTES);
      job.write(clusters.pointsAddress(), vectors.subarray(first * rowBytes, end * rowBytes));
      job.write(clusters.labelsAddress(), own);
      check(clusters.improve(end - first));
      job.read(clusters.labelsAddress(), own);
    }
    return { labels };
  });
}

async function webp({ pixels, width }: { pixels: Chunk; width: number }): Promise<{ bytes: Chunk }> {
  const { encode } = await importFeature(import('../../../codecs/webp-encode.js'));
  return { bytes: await encode(pixels, width, pixels.length / 4 / width) };
}

const CHORES = { order, seed, label, webp };

export type ChoreName = keyof typeof CHORES;
export type ArgsOf<Name extends ChoreName> = Parameters<(typeof CHORES)[Name]>[0];
export type ResultOf<Name extends ChoreName> = Awaited<ReturnType<(typeof CHORES)[Name]>>;

/** Plain data. The arrays among its arguments, and those of its result, are its to move or change. */
export type Chore = { [Name in ChoreName]: { name: Name; args: ArgsOf<Name> } }[ChoreName];

export const doChore = ({ name, args }: Chore, signal: Signal): Promise<object> => CHORES[name](args as never, signal);
