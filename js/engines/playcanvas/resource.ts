import {
  type BoundingBox,
  Entity,
  type GraphicsDevice,
  GSplatFormat,
  GSplatResourceBase,
  Mat4,
  PIXELFORMAT_R32U,
  PIXELFORMAT_RG32U,
  PIXELFORMAT_RGBA32U,
  Quat,
  type ShaderMaterial,
  Vec2,
  Vec3,
} from 'playcanvas';
import { texelWords } from '../../render/gpu/planes.js';
import { AssetError, allocate, expectArgument } from '../../runtime/errors.js';
import { uprightMatrix } from '../../splat/axes.js';
import { layoutOf, shWords } from '../../splat/layouts.js';
import type { Axes, Splats } from '../../splat/types.js';
import { EVAL_SH_CHUNK, readGlsl, readWgsl } from './read-code.js';

const STREAMS = { color: 'spColor', transformA: 'spTransformA', transformB: 'spTransformB' } as const;
const PLANES = ['color', 'transformA', 'transformB'] as const;

const pixelFormat = (words: number): number =>
  ({ 1: PIXELFORMAT_R32U, 2: PIXELFORMAT_RG32U, 4: PIXELFORMAT_RGBA32U })[texelWords(words)];

const upright = (axes: Axes): Mat4 => new Mat4().set(uprightMatrix(axes));

/**
 * Whether a scene must be mirrored to stand upright. PlayCanvas mirrors the centres of splats, but not their shapes.
 */
export const isLeftHanded = (axes: Axes): boolean => upright(axes).scaleSign < 0;

/** PlayCanvas sorts on the CPU from an array of centres alone. */
function centresOf({ count, transformA }: Splats): Float32Array {
  const words = allocate(Uint32Array, 3 * count);
  for (let i = 0, at = 0; at < words.length; i += 4) {
    words[at++] = transformA[i];
    words[at++] = transformA[i + 1];
    words[at++] = transformA[i + 2];
  }
  return new Float32Array(words.buffer);
}

/** The SH plane has several texels a splat, so it cannot be a stream. Our reader needs its width to be a power of two. */
function shSize(splats: Splats, { maxTextureSize }: GraphicsDevice): Vec2 {
  const words = shWords(splats);
  const texels = splats.count * Math.max(1, words / texelWords(words));
  const width = 2 ** Math.ceil(Math.log2(Math.max(1, texels)) / 2);
  if (width <= maxTextureSize) return new Vec2(width, Math.max(1, Math.ceil(texels / width)));
  const hint = words > 0 ? ' Load it with a lower maxShDegree.' : '';
  const message = `${splats.count} splats do not fit this device's textures of ${maxTextureSize}² texels.${hint}`;
  throw new AssetError('device-limit', '', message);
}

/**
 * Compact or large splats as the resource of a `gsplat` component. Its textures hold the planes as they are.
 *
 * @example
 * entity.addComponent('gsplat', { resource: new SplatResource(app.graphicsDevice, await loadSplats('scene.spz')) });
 */
export class SplatResource extends GSplatResourceBase {
  /** The axes of the resource's coordinates. They are the file's, as in PlayCanvas's own resources. */
  readonly axes: Axes;
  readonly shDegree: number;

  constructor(device: GraphicsDevice, splats: Splats) {
    expectArgument(device?.maxTextureSize > 0, 'A SplatResource takes a graphics device: app.graphicsDevice.');
    const isReadable = splats?.format === 'compact' || splats?.format === 'large';
    expectArgument(isReadable, "A SplatResource takes Splats in the format 'compact' or 'large'.");
    const size = shSize(splats, device);
    const { min, max } = splats.bounds;
    super(device, {
      numSplats: splats.count,
      shBands: splats.shDegree,
      getCenters: () => null,
      calcAabb: (box: BoundingBox) => box.setMinMax(new Vec3(min), new Vec3(max)),
    });
    this.centers = centresOf(splats);
    this.axes = splats.axes;
    this.shDegree = splats.shDegree;
    this.antiAlias = splats.antialiased;

    const layout = layoutOf(splats.format).words;
    const streams = PLANES.map((plane) => ({ name: STREAMS[plane], format: pixelFormat(layout[plane]) }));
    this._format = new GSplatFormat(device, streams, { readGLSL: readGlsl(splats), readWGSL: readWgsl(splats) });
    this.streams.init(this._format, Math.max(1, splats.count));
    for (const plane of PLANES) this.#fill(STREAMS[plane], splats[plane]);
    if (!splats.sh) return;
    this.streams.textures.set('splatSh', this.streams.createTexture('splatSh', pixelFormat(shWords(splats)), size));
    this.#fill('splatSh', splats.sh);
  }

  /** The plane is copied, because it does not fill the texture's last row. */
  #fill(name: string, plane: Uint32Array | null): void {
    const texture = this.getTexture(name);
    if (!texture || !plane) return;
    texture.lock().set(plane);
    texture.unlock();
  }

  override configureMaterialDefines(defines: Map<string, string | number | boolean>): void {
    defines.set('SH_BANDS', this.shDegree);
  }

  override configureMaterial(
    material: ShaderMaterial,
    modifier: { code: string; hash: number } | null,
    declarations: string,
  ): void {
    super.configureMaterial(material, modifier, declarations);
    const language = this.device.isWebGPU ? 'wgsl' : 'glsl';
    material.getShaderChunks(language).set('gsplatEvalSHVS', EVAL_SH_CHUNK[language]);
  }

  /**
   * A new entity that shows the splats, with the rotation that stands them upright.
   *
   * @example
   * app.root.addChild(resource.instantiate());
   */
  override instantiate(): Entity {
    const hint = "Load them with { axes: 'RUB' }.";
    expectArgument(!isLeftHanded(this.axes), `No rotation stands splats with the axes ${this.axes} upright. ${hint}`);
    const entity = new Entity('Splats');
    entity.setLocalRotation(new Quat().setFromMat4(upright(this.axes)));
    entity.addComponent('gsplat', { resource: this });
    return entity;
  }
}
