// The images of one SOG. Each step starts when those that it needs are done, so a crew can have several at once.
import { allocate } from '../../../runtime/errors.js';
import { check } from '../../../runtime/wasm.js';
import type { SogImages } from '../../../wasm/write.js';
import { shCoefficients } from '../../layouts.js';
import { type Chunk, gatherRows, inBatches } from '../bytes.js';
import type { Writing } from '../writer.js';
import { POINT_BYTES } from './chores.js';
import type { Crew } from './crew.js';
import { labelSplats } from './palette.js';

/** In the order of C++'s `ImageWriter::Image`. */
const SPLAT_IMAGES = ['means_l', 'means_u', 'quats', 'scales', 'sh0'] as const;
const PALETTE_IMAGES = ['shN_centroids', 'shN_labels'] as const;
export type Image = (typeof SPLAT_IMAGES | typeof PALETTE_IMAGES)[number];

const PIXEL_BYTES = 4;
const ENTRIES_PER_ROW = 64;
/** How long a palette takes, where an image takes 1. */
const PALETTE_WEIGHT = 12;

/** The splats that make one SOG, which `images` has been opened for. */
export interface Part {
  writing: Writing;
  crew: Crew;
  images: SogImages;
  count: number;
  /** The lengths of the runs that splats must stay within. */
  runs: number[];
}

/** An image with room for `count` pixels, of which the last is repeated to its end by `finish`. */
class Canvas {
  readonly pixels: Chunk;
  readonly width: number;
  readonly #count: number;

  constructor(count: number, width: number, height: number) {
    this.pixels = allocate<Chunk>(Uint8Array, PIXEL_BYTES * width * height);
    this.width = width;
    this.#count = count;
  }

  /** Nearly square, with sides that are multiples of four. */
  static forSplats(count: number): Canvas {
    const width = 4 * Math.ceil(Math.sqrt(count) / 4);
    return new Canvas(count, width, 4 * Math.ceil(count / width / 4));
  }

  finish(): { pixels: Chunk; width: number } {
    const words = new Uint32Array(this.pixels.buffer);
    words.fill(words[this.#count - 1], this.#count);
    return { pixels: this.pixels, width: this.width };
  }
}

async function orderSplats({ writing, crew, images, count, runs }: Part): Promise<void> {
  const list = (first: number, size: number) => images.listPoints(writing.encoder, first, size);
  const { ids } = await crew.run('order', async () => ({
    points: await gatherRows(writing, count, POINT_BYTES, list),
    runs,
  }));
  writing.scene.job.write(images.orderAddress(), ids);
}

async function fitCodebooks({ writing, images, count }: Part): Promise<void> {
  await inBatches(writing, count, (first, size) => images.survey(first, size));
  images.fit();
}

/** `draw` leaves a batch of rows of each canvas in the encoder's window, with a whole batch's room for each. */
function paint({ writing }: Part, canvases: Canvas[], rows: number, rowBytes: number, draw: SogImages['drawLabels']) {
  const { scene, encoder } = writing;
  return inBatches(writing, rows, (first, size) => {
    draw(encoder, first, size);
    for (const [i, { pixels }] of canvases.entries()) {
      const address = encoder.bytesAddress() + i * scene.job.api.batchSplats * rowBytes;
      scene.job.read(address, pixels, first * rowBytes, size * rowBytes);
    }
  });
}

async function drawSplats(part: Part): Promise<Canvas[]> {
  const { images, count } = part;
  const canvases = SPLAT_IMAGES.map(() => Canvas.forSplats(count));
  await paint(part, canvases, count, PIXEL_BYTES, images.drawSplats.bind(images));
  return canvases;
}

async function drawLabels(part: Part): Promise<Canvas> {
  const canvas = Canvas.forSplats(part.count);
  await paint(part, [canvas], part.count, PIXEL_BYTES, part.images.drawLabels.bind(part.images));
  return canvas;
}

async function drawCentroids(part: Part): Promise<Canvas> {
  const { writing, images, count } = part;
  await inBatches(writing, count, (first, size) => images.average(first, size));
  check(images.fitPalette());
  const [entries, width] = [images.paletteSize(), shCoefficients(writing.scene.shDegree)];
  const canvas = new Canvas(entries * width, ENTRIES_PER_ROW * width, Math.ceil(entries / ENTRIES_PER_ROW));
  await paint(part, [canvas], entries, PIXEL_BYTES * width, images.drawCentroids.bind(images));
  return canvas;
}

/** Each image as WebP. `advance` gets shares of this work. */
export async function makeImages(
  part: Part,
  paletteSize: number,
  advance: (share: number) => void,
): Promise<{ image: Image; bytes: Chunk }[]> {
  const hasSh = part.writing.scene.shDegree > 0;
  const names = [...SPLAT_IMAGES, ...(hasSh ? PALETTE_IMAGES : [])];
  const imageShare = 1 / (names.length + (hasSh ? PALETTE_WEIGHT : 0));
  const compress = async (canvas: Canvas): Promise<Chunk> => {
    const { bytes } = await part.crew.run('webp', () => canvas.finish());
    advance(imageShare);
    return bytes;
  };

  // The palette is the longest chain of steps, so it starts first.
  const labelled = hasSh && labelSplats(part, paletteSize, (share) => advance(share * PALETTE_WEIGHT * imageShare));
  const ordered = orderSplats(part);
  const ofSplats = Promise.all([ordered, fitCodebooks(part)])
    .then(() => drawSplats(part))
    .then((canvases) => Promise.all(canvases.map(compress)));
  const ofPalette = Promise.all([labelled, ordered]).then(async () => {
    if (!hasSh) return [];
    const labels = await drawLabels(part);
    return (await Promise.all([compress(labels), drawCentroids(part).then(compress)])).reverse();
  });
  return (await Promise.all([ofSplats, ofPalette])).flat().map((bytes, i) => ({ image: names[i], bytes }));
}
