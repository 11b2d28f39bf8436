// The files of a SOG, and what single and streamed ones say alike.
import { check } from '../../../runtime/wasm.js';
import type { SogImages, SogTree } from '../../../wasm/write.js';
import { readFloats } from '../../edit/module.js';
import type { Settings } from '../../edit/request.js';
import { saysFlat } from '../../formats/ply-comments.js';
import type { SceneTraits } from '../../types.js';
import { encodeText, holdScene } from '../bytes.js';
import { markedComments } from '../comments.js';
import type { WrittenFile } from '../types.js';
import { expectWhole, type Form, type Writing } from '../writer.js';
import { Crew } from './crew.js';
import { type Image, makeImages } from './images.js';

const MOST_ENTRIES = { 2: 65536, 3: 262144 };

export function sogForm({ version = 2, paletteSize }: Pick<Settings, 'version' | 'paletteSize'>): Form {
  expectWhole(version, 'The version of SOG', 2, 3);
  expectWhole(paletteSize, 'paletteSize', 1, MOST_ENTRIES[version as 2 | 3]);
  return {
    name: `SOG version ${version}`,
    axes: 'RDF',
    maxShDegree: version + 1,
    opacityCure: version === 2 ? 'Version 3 holds opacities up to 1.56.' : undefined,
    driftCure:
      'It has 65,536 steps along each axis, finest near the origin. Crop distant splats, translate the dense part to the origin, or write PLY.',
  };
}

export function modelOf(traits: SceneTraits): string | undefined {
  if (traits.antialiased) return 'antialiased';
  return markedComments(traits).some(saysFlat) ? '2dgs' : undefined;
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

/** Splats of the tree's order that make one SOG: runs that follow one another from `first`. */
export interface FilePlan {
  folder: string;
  first: number;
  runs: number[];
}

export const countOf = ({ runs }: FilePlan): number => runs.reduce((sum, count) => sum + count, 0);

/** Writes parts of a scene that is held, each as a SOG of its own. */
export class SogFiles {
  readonly tree: SogTree;
  readonly #writing: Writing;
  readonly #crew: Crew;
  readonly #version: number;
  readonly #paletteSize: number | undefined;
  /** Those that no part is using. */
  readonly #spare: SogImages[] = [];

  static async hold(writing: Writing, settings: Settings): Promise<SogFiles> {
    const files = new SogFiles(writing, settings);
    writing.scene.job.api.holdForSog(writing.encoder, files.#version);
    await holdScene(writing, 'A SOG');
    return files;
  }

  private constructor(writing: Writing, { version = 2, paletteSize }: Settings) {
    const { scene } = writing;
    this.tree = scene.job.own(new scene.job.api.SogTree());
    this.#writing = writing;
    this.#crew = new Crew(scene, scene.readCount);
    this.#version = version;
    this.#paletteSize = paletteSize;
  }

  /** The images of each SOG in turn, then its `meta.json`. As many are in the making as the crew has hands. */
  async *write(plans: readonly FilePlan[]): AsyncGenerator<WrittenFile> {
    const making: Promise<WrittenFile[]>[] = [];
    this.#writing.scene.progress.advance(0);
    for (const plan of plans) {
      making.push(this.#make(plan));
      // Its failure is thrown when its turn comes.
      making.at(-1)?.catch(() => {});
      if (making.length === this.#crew.size) yield* await (making.shift() as Promise<WrittenFile[]>);
    }
    for (const files of making) yield* await files;
  }

  async #make(plan: FilePlan): Promise<WrittenFile[]> {
    const writing = this.#writing;
    const { job, progress, count: total = 1 } = writing.scene;
    const count = countOf(plan);
    const images = this.#spare.pop() ?? job.own(new job.api.SogImages());
    check(images.open(writing.encoder, this.tree, plan.first, count, this.#version));
    const entries = this.#paletteSize ?? Math.min(MOST_ENTRIES[2], 2 ** (31 - Math.clz32(count)));
    const part = { writing, crew: this.#crew, images, count, runs: plan.runs };
    const made = await makeImages(part, entries, (share) => progress.advance((share * count) / total));
    const meta = encodeText(JSON.stringify(this.#meta(images, count)));
    this.#spare.push(images);
    return [
      ...made.map(({ image, bytes }) => ({ path: `${plan.folder}${image}.webp`, bytes })),
      { path: `${plan.folder}meta.json`, bytes: meta },
    ];
  }

  #meta(images: SogImages, count: number): object {
    const { job, shDegree, traits } = this.#writing.scene;
    const files = (...names: Image[]) => names.map((image) => `${image}.webp`);
    const coded = (address: number, ...names: Image[]) => ({
      codebook: readFloats(job, address, 256).map(shortest),
      files: files(...names),
    });
    const bounds = [...new Float64Array(job.copy(images.meanBoundsAddress(), 6 * 8))];
    const peakOpacity = (Math.round(204 * Math.sqrt(images.peakOpacity())) / 204) ** 2;
    return {
      version: this.#version,
      asset: { generator: 'splatpack' },
      count,
      model: modelOf(traits),
      means: { mins: bounds.slice(0, 3), maxs: bounds.slice(3), files: files('means_l', 'means_u') },
      scales: coded(images.scalesAddress(), 'scales'),
      quats: { files: files('quats') },
      sh0: coded(images.colorsAddress(), 'sh0'),
      ...(peakOpacity > 1 && { opacity: { max: peakOpacity } }),
      ...(shDegree > 0 && {
        shN: {
          count: images.paletteSize(),
          bands: shDegree,
          ...coded(images.shAddress(), 'shN_centroids', 'shN_labels'),
        },
      }),
      ...metadataJson(traits),
    };
  }
}
