import { importFeature } from '../../runtime/compile.js';
import { check } from '../../runtime/wasm.js';
import type { SogImages, SogTree } from '../../wasm/write.js';
import { readBounds, readFloats } from '../edit/module.js';
import type { Scene } from '../edit/scene.js';
import { saysFlat } from '../formats/ply-comments.js';
import type { SceneTraits } from '../types.js';
import { encodeText, holdScene } from './bytes.js';
import { markedComments } from './comments.js';
import type { SogOptions, WrittenFile } from './types.js';
import { expectWhole, type Form, type MakeWriter, nonZeroCount, type Writer } from './writer.js';

/** In the order of C++'s `ImageWriter::Image`. The last two are there only with SH. */
const IMAGES = ['means_l', 'means_u', 'quats', 'scales', 'sh0', 'shN_centroids', 'shN_labels'] as const;
type Image = (typeof IMAGES)[number];

const MOST_ENTRIES = { 2: 65536, 3: 262144 };

export function sogForm({ version = 2, paletteSize }: SogOptions): Form {
  expectWhole(version, 'The version of SOG', 2, 3);
  expectWhole(paletteSize, 'paletteSize', 1, MOST_ENTRIES[version as 2 | 3]);
  return {
    name: `SOG version ${version}`,
    axes: 'RDF',
    maxShDegree: version + 1,
    opacityCure: version === 2 ? 'Version 3 holds opacities up to 1.56.' : undefined,
  };
}

export function metadataJson(traits: SceneTraits): object {
  const comments = markedComments(traits);
  return { extras: traits.metadata.extras, ...(comments.length > 0 && { comments }) };
}

/** The shortest decimal that gives the same f32. */
export function shortest(value: number): number {
  const candidates = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  return candidates.find((candidate) => Math.fround(candidate) === value) ?? value;
}

/** Writes runs of a scene that is held and ordered, each as a SOG of its own. */
export class SogFiles {
  readonly tree: SogTree;
  readonly #scene: Scene;
  readonly #images: SogImages;
  readonly #version: number;
  readonly #paletteSize: number | undefined;

  static async hold(scene: Scene, options: SogOptions): Promise<SogFiles> {
    const files = new SogFiles(scene, options);
    scene.job.api.holdForSog(scene.bench, files.#version);
    await holdScene(scene, 'A SOG');
    return files;
  }

  private constructor(scene: Scene, { version = 2, paletteSize }: SogOptions) {
    const { job } = scene;
    this.tree = job.own(new job.api.SogTree());
    this.#images = job.own(new job.api.SogImages());
    this.#scene = scene;
    this.#version = version;
    this.#paletteSize = paletteSize;
  }

  /** The images of `count` splats of the tree's order from `first`, then their `meta.json`. */
  async *write(first: number, count: number, folder = ''): AsyncGenerator<WrittenFile> {
    const scene = this.#scene;
    const images = this.#images;
    const { encode } = await importFeature(import('../../codecs/webp-encode.js'));
    const entries = this.#paletteSize ?? Math.min(MOST_ENTRIES[2], 2 ** (31 - Math.clz32(count)));
    check(images.open(scene.bench, this.tree, first, count, this.#version, entries));
    while (!images.isReady()) {
      await scene.breathe();
      check(images.step());
    }

    for (const [i, image] of IMAGES.slice(0, scene.shDegree > 0 ? undefined : -2).entries()) {
      await scene.breathe();
      check(images.draw(i));
      const [width, height] = [images.width(i), images.height(i)];
      const pixels = scene.job.copy(images.pixelsAddress(), 4 * width * height);
      yield { path: `${folder}${image}.webp`, bytes: await encode(new Uint8Array(pixels), width, height) };
    }
    yield { path: `${folder}meta.json`, bytes: encodeText(JSON.stringify(this.#meta(count))) };
  }

  #meta(count: number): object {
    const { job, shDegree, traits } = this.#scene;
    const images = this.#images;
    const files = (...names: Image[]) => names.map((image) => `${image}.webp`);
    const coded = (...names: Image[]) => ({
      codebook: readFloats(job, images.codebookAddress(IMAGES.indexOf(names[0])), 256).map(shortest),
      files: files(...names),
    });
    const { min, max } = readBounds(job, images.meanBoundsAddress());
    const peakOpacity = (Math.round(204 * Math.sqrt(images.peakOpacity())) / 204) ** 2;
    const isFlat = markedComments(traits).some(saysFlat);
    return {
      version: this.#version,
      asset: { generator: 'splatpack' },
      count,
      model: traits.antialiased ? 'antialiased' : isFlat ? '2dgs' : undefined,
      means: { mins: min.map(shortest), maxs: max.map(shortest), files: files('means_l', 'means_u') },
      scales: coded('scales'),
      quats: { files: files('quats') },
      sh0: coded('sh0'),
      ...(peakOpacity > 1 && { opacity: { max: peakOpacity } }),
      ...(shDegree > 0 && {
        shN: { count: images.paletteSize(), bands: shDegree, ...coded('shN_centroids', 'shN_labels') },
      }),
      ...metadataJson(traits),
    };
  }
}

/** A SOG as loose files, `meta.json` last. */
export function folderWriter(options: SogOptions): Writer<WrittenFile> {
  const form = sogForm(options);
  return {
    ...form,
    async *write(scene) {
      const files = await SogFiles.hold(scene, options);
      const count = nonZeroCount(scene, form.name);
      check(files.tree.open(scene.bench, 0));
      yield* files.write(0, count);
    },
  };
}

export const bundleWriter: MakeWriter = (options) => {
  const folder = folderWriter(options);
  return {
    ...folder,
    async *write(scene) {
      const { zip } = await importFeature(import('../../codecs/zip.js'));
      const files: Record<string, Uint8Array> = {};
      for await (const { path, bytes } of folder.write(scene)) files[path] = bytes;
      yield zip(files);
    },
  };
};
