// The few parts of a material that a preview shows. The loader does not check materials, so any part may be invalid.
import type { Gltf, Problem } from 'splatpack';

export interface Picture {
  /** Every mip level, largest first. */
  levels: ImageBitmap[];
  /** GL's constants, as in the file. */
  wrap: [s: number, t: number];
  nearest: boolean;
}

export interface Material {
  /** Linear. */
  color: number[];
  picture: Picture | undefined;
  texCoord: number;
  /** The two rows that take a texture coordinate to its place, each padded to four. */
  uvTransform: number[];
  /** Fragments with less alpha are left out. Blended materials are cut out too. */
  cutoff: number;
  lit: boolean;
}

interface TextureTransform {
  offset?: number[];
  rotation?: number;
  scale?: number[];
  texCoord?: number;
}

const REPEAT = 10497;
const NEAREST = 9728;
/** Every device supports this size, and a preview needs no more. */
const LARGEST_SIDE = 2048;

async function decodeLevels(bytes: Uint8Array): Promise<ImageBitmap[]> {
  const exact = { premultiplyAlpha: 'none', colorSpaceConversion: 'none' } as const;
  const levels = [await createImageBitmap(new Blob([bytes.slice()]), exact)];
  for (let last = levels[0]; last.width > 1 || last.height > 1; levels.push(last)) {
    const [resizeWidth, resizeHeight] = [last.width, last.height].map((side) => Math.max(1, side >> 1));
    last = await createImageBitmap(last, { ...exact, resizeWidth, resizeHeight });
  }
  return levels.filter(({ width, height }) => Math.max(width, height) <= LARGEST_SIDE);
}

/** The file's materials, and then the default one. */
export function readMaterials(gltf: Gltf, warn: (problem: Problem) => void): Promise<Material[]> {
  const { materials, textures, samplers } = gltf.json;
  const decoding = new Map<number, Promise<ImageBitmap[] | undefined>>();

  async function readPicture(index = -1): Promise<Picture | undefined> {
    const texture = textures?.[index];
    const webp = texture?.extensions?.EXT_texture_webp as { source?: number } | undefined;
    const source = webp?.source ?? texture?.source ?? -1;
    const bytes = gltf.images[source]?.bytes;
    if (!bytes) return undefined;
    const fail = (): undefined => {
      warn({ code: 'decode-failed', path: `/images/${source}`, message: `This browser cannot show image ${source}.` });
    };
    if (!decoding.has(source)) decoding.set(source, decodeLevels(bytes).catch(fail));
    const levels = await decoding.get(source);
    const sampler = samplers?.[texture?.sampler ?? -1];
    const nearest = sampler?.magFilter === NEAREST;
    return levels && { levels, wrap: [sampler?.wrapS ?? REPEAT, sampler?.wrapT ?? REPEAT], nearest };
  }

  return Promise.all(
    [...(Array.isArray(materials) ? materials : []), {}].map(async (json): Promise<Material> => {
      const { baseColorFactor, baseColorTexture: info } = json?.pbrMetallicRoughness ?? {};
      const { offset, rotation, scale, texCoord } = (info?.extensions?.KHR_texture_transform ?? {}) as TextureTransform;
      const [cos, sin] = [Math.cos(rotation ?? 0), Math.sin(rotation ?? 0)];
      const [su, sv] = [scale?.[0] ?? 1, scale?.[1] ?? 1];
      return {
        color: [0, 1, 2, 3].map((i) => baseColorFactor?.[i] ?? 1),
        picture: await readPicture(info?.index),
        texCoord: texCoord ?? info?.texCoord ?? 0,
        uvTransform: [cos * su, sin * sv, offset?.[0] ?? 0, 0, -sin * su, cos * sv, offset?.[1] ?? 0, 0],
        cutoff: json?.alphaMode === 'MASK' ? (json.alphaCutoff ?? 0.5) : json?.alphaMode === 'BLEND' ? 0.1 : -1,
        lit: !json?.extensions?.KHR_materials_unlit,
      };
    }),
  );
}
