// The steps that src/write/palette.hpp lists, with the searches shared among a crew.
import { check } from '../../../runtime/wasm.js';
import { type Chunk, gatherRows } from '../bytes.js';
import { LABEL_BYTES, VECTOR_VALUE_BYTES } from './chores.js';
import type { Part } from './images.js';

/** Of Lloyd's method. */
const ROUNDS = 3;
/** Each share of a search builds an index of its own, and holds its vectors. */
const [LEAST_SHARE, MOST_SHARE] = [1 << 15, 1 << 19];
/** Of the palette's progress. The search of the whole scene has the rest. */
const [SEED_WEIGHT, ROUND_WEIGHT] = [0.2, 0.1];

interface Search {
  count: number;
  vectors(first: number, count: number): Chunk | Promise<Chunk>;
  /** An address is asked for when it is used: once the scene is closed, that throws. */
  labelsAddress(): number;
  weight: number;
}

/** Leaves each splat of a part with its final label. `advance` gets shares of this work. */
export async function labelSplats(part: Part, mostEntries: number, advance: (share: number) => void): Promise<void> {
  const { writing, crew, images, count } = part;
  const { job } = writing.scene;
  const copy = (address: number, bytes: number): Chunk => new Uint8Array(job.copy(address, bytes));
  const entries = Math.min(mostEntries, count);
  check(images.openPalette(entries));
  const width = images.vectorWidth();
  const rowBytes = VECTOR_VALUE_BYTES * width;
  const sample: Search = {
    count: images.sampleCount(),
    vectors: (first, rows) => copy(images.sampleAddress(first), rows * rowBytes),
    labelsAddress: () => images.sampleLabelsAddress(),
    weight: ROUND_WEIGHT,
  };

  const seeded = await crew.run('seed', async () => ({
    vectors: await sample.vectors(0, sample.count),
    width,
    entries,
  }));
  const centreBytes = seeded.centres.length;
  check(images.openCentres(centreBytes / rowBytes));
  job.write(images.centresAddress(), seeded.centres);
  job.write(images.sampleLabelsAddress(), seeded.labels);
  advance(SEED_WEIGHT);

  async function improve(search: Search): Promise<void> {
    const shares = Math.max(1, Math.min(crew.idle, Math.floor(search.count / LEAST_SHARE)));
    const size = Math.min(MOST_SHARE, Math.ceil(search.count / shares));
    const firsts = Array.from({ length: Math.ceil(search.count / size) }, (_, i) => i * size);
    const improveShare = async (first: number): Promise<void> => {
      const rows = Math.min(size, search.count - first);
      const { labels } = await crew.run('label', async () => ({
        vectors: await search.vectors(first, rows),
        labels: copy(search.labelsAddress() + first * LABEL_BYTES, rows * LABEL_BYTES),
        centres: copy(images.centresAddress(), centreBytes),
        width,
      }));
      job.write(search.labelsAddress() + first * LABEL_BYTES, labels);
      advance((search.weight * rows) / search.count);
    };
    await Promise.all(firsts.map(improveShare));
  }

  // With entries to spare, every different vector of the sample has its own, as in a scene that was a SOG before.
  const rounds = centreBytes < entries * rowBytes ? 0 : ROUNDS;
  for (let round = 0; round < rounds; round++) {
    await improve(sample);
    check(images.moveCentres());
  }
  check(images.startLabels());
  const weight = 1 - SEED_WEIGHT - rounds * ROUND_WEIGHT;
  if (sample.count === count) advance(weight);
  else {
    const vectors = (start: number, rows: number) =>
      gatherRows(writing, rows, rowBytes, (first, size) => images.quantize(writing.encoder, start + first, size));
    await improve({ count, vectors, labelsAddress: () => images.labelsAddress(), weight });
  }
  check(images.dropUnused());
}
