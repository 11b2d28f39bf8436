import { SRGBColorSpace, type Texture } from 'three';
import type { Placement } from '../../render/base/types.js';
import type { Instance } from '../../render/world/instance.js';
import type { Bridge } from './bridge.js';
import type { Content } from './content.js';
import { editsOf, type MeshModifier, plainRegion, plainValue } from './mesh-edits.js';
import { Preloaded } from './preloaded.js';
import type { SplatMesh } from './splat-mesh.js';

/**
 * A mesh that is missing from one pass may be back in the next, as with another scene, other layers or a mirror.
 * Freeing its slots would cost a sort each time, so for this many passes it is only put on standby.
 */
const MASKED_PASSES = 32;

/** A mesh's placement in one adapter, kept in step with the mesh. */
export class MeshEntry {
  readonly mesh: SplatMesh;
  readonly content: Content;
  readonly placement: Placement;
  readonly instance: Instance;
  lastPass = 0;
  /** For a mesh that must be in every frame: the first version of the world that has it. */
  urgentSince: number | null = null;
  readonly #bridge: Bridge;
  readonly #listening = new AbortController();
  #modifier: MeshModifier | null = null;
  /** Each texture among the uniforms, with its version when it was last passed on. */
  readonly #versions = new Map<string, [Texture, number]>();

  /** An urgent one is uploaded at once. `removed` is called when the mesh is disposed. */
  constructor(bridge: Bridge, mesh: SplatMesh, content: Content, isUrgent: boolean, removed: () => void) {
    const { source, options } = content;
    if (source instanceof Preloaded) source.isUrgent = isUrgent;
    // The cast is needed because a preloaded scene is not part of the public type.
    this.placement = bridge.splats.add(source as Placement['source'], {
      ...options,
      matrix: mesh.matrixWorld.elements,
    });
    this.instance = bridge.scheduler.registry.instanceOf(this.placement) as Instance;
    this.mesh = mesh;
    this.content = content;
    this.#bridge = bridge;
    if (isUrgent) this.urgentSince = bridge.scheduler.world.version;
    const { signal } = this.#listening;
    // Most code clears a scene by disposing each mesh's geometry.
    for (const owner of [mesh, mesh.geometry] as SplatMesh['geometry'][]) {
      owner.addEventListener('dispose', removed);
      signal.addEventListener('abort', () => owner.removeEventListener('dispose', removed));
    }
    editsOf(mesh).attach(this.placement, signal);
    // A failed entry stays, or every frame would try again.
    this.placement.loaded.catch((error) => signal.aborted || bridge.scheduler.report(error));
  }

  show(pass: number): void {
    const { mesh, placement } = this;
    const { material, clipBox } = mesh;
    // A tint multiplies stored colours. One that is given as sRGB then looks as it would on a texture.
    const { r, g, b } =
      material.color?.getRGB({ r: 1, g: 1, b: 1 }, this.content.isLinear ? undefined : SRGBColorSpace) ?? {};
    // A placement merges the LOD options that it is given with those that it had.
    const unset = Object.fromEntries(Object.keys(placement.lod).map((name) => [name, undefined]));
    const hadSlots = this.instance.shown.size > 0;
    this.#followModifier();
    Object.assign(placement, {
      matrix: mesh.matrixWorld.elements,
      opacity: Math.max(0, Math.min(1, material.opacity)),
      tint: [r ?? 1, g ?? 1, b ?? 1],
      clipBox: clipBox && { min: clipBox.min.toArray(), max: clipBox.max.toArray() },
      lod: { ...unset, ...mesh.lod },
      regions: mesh.regions.map(plainRegion),
      highlight: mesh.highlight,
      visible: true,
      standby: false,
    });
    if (!hadSlots && this.instance.shown.size > 0) this.urgentSince = this.#bridge.scheduler.world.version;
    this.lastPass = pass;
  }

  /** Called for a pass that does not include the mesh. */
  skipPass(pass: number): void {
    if (pass - this.lastPass > MASKED_PASSES) this.placement.visible = false;
    else this.placement.standby = true;
  }

  #followModifier(): void {
    const { mesh, placement } = this;
    const isNew = mesh.modifier !== this.#modifier;
    if (isNew) this.#versions.clear();
    const values = Object.entries(mesh.uniforms).flatMap(([name, value]) => {
      const texture = value as Texture;
      if (!texture?.isTexture) return [[name, plainValue(value)]];
      return this.#hasChanged(name, texture) ? [[name, this.#bridge.textureOf(texture)]] : [];
    });
    this.#modifier = mesh.modifier;
    if (isNew) placement.modifier = mesh.modifier && { ...mesh.modifier, uniforms: Object.fromEntries(values) };
    Object.assign(placement.uniforms, Object.fromEntries(values));
  }

  /** There is no way to tell when a render target has been drawn to, so it always counts as changed. */
  #hasChanged(name: string, texture: Texture): boolean {
    const [last, version] = this.#versions.get(name) ?? [];
    this.#versions.set(name, [texture, texture.version]);
    return last !== texture || version !== texture.version || texture.isRenderTargetTexture;
  }

  remove(): void {
    this.#listening.abort();
    this.placement.remove();
  }
}
