// A mesh's edits in three's types. The mesh keeps them, because a placement lasts only from a render to `dispose()`.
import type { Camera, Color, Matrix4, Texture, Vector2, Vector3, Vector4 } from 'three';
import type { Lasso, Modifier, Region, SplatState, UniformValue, Volume } from '../../render/base/edit-types.js';
import type { Placement } from '../../render/base/types.js';
import { PatchList } from '../../render/edit/patch-list.js';
import { STATES, States } from '../../render/edit/states.js';
import { expectArgument } from '../../runtime/errors.js';
import type { Splats } from '../../splat/types.js';
import type { Content } from './content.js';

export type MeshUniform = number | ArrayLike<number> | Vector2 | Vector3 | Vector4 | Color | Matrix4 | Texture;

export interface MeshModifier extends Omit<Modifier, 'uniforms'> {
  uniforms?: Readonly<Record<string, MeshUniform>>;
}

export interface MeshVolume extends Omit<Volume, 'matrix'> {
  matrix?: Matrix4 | ArrayLike<number>;
}

export interface MeshRegion extends MeshVolume, Omit<Region, 'matrix'> {}

/** A polygon's corners are in CSS pixels from the top left of the canvas. */
export type MeshQuery =
  MeshVolume | { camera: Camera; polygon: Lasso['polygon'] | readonly Vector2[] } | { state: SplatState };

export const plainValue = (value: unknown): UniformValue =>
  (value as Partial<Vector3>)?.toArray?.() ?? (value as UniformValue);

export const plainRegion = (region: MeshRegion): Region =>
  region?.matrix ? { ...region, matrix: plainValue(region.matrix) as number[] } : (region as Region);

function indexedScene(content: Content | undefined): NonNullable<Content['scene']> {
  expectArgument(content?.scene !== undefined, 'The splats of a streamed scene have no indices.');
  return content.scene;
}

export class MeshEdits {
  #states: States | null = null;
  readonly #patches = new PatchList();
  readonly #placements = new Set<Placement>();

  /** Applies the edits so far to a placement, and then each later edit until `signal` aborts. */
  attach(placement: Placement, signal: AbortSignal): void {
    this.#placements.add(placement);
    signal.addEventListener('abort', () => this.#placements.delete(placement));
    // These fail only with the placement, which is reported.
    for (const { first, splats } of this.#patches.patches) placement.update(first, splats).catch(() => {});
    if (!this.#states) return;
    for (const state of ['selected', 'hidden'] as const)
      placement.setState(this.#states.indicesOf(state), state).catch(() => {});
  }

  #statesOf(content: Content | undefined): States {
    const { count } = indexedScene(content);
    this.#states ??= new States(count);
    return this.#states;
  }

  indicesOf(content: Content | undefined, state: SplatState): Uint32Array {
    return this.#statesOf(content).indicesOf(state);
  }

  async setState(content: Content | undefined, indices: ArrayLike<number>, state: SplatState): Promise<void> {
    this.#statesOf(content).set(indices, state);
    await Promise.all([...this.#placements].map((placement) => placement.setState(indices, state)));
  }

  async update(content: Content | undefined, first: number, splats: Splats): Promise<void> {
    this.#patches.add(first, splats, indexedScene(content));
    await Promise.all([...this.#placements].map((placement) => placement.update(first, splats)));
  }

  /** For a clone. */
  copy(source: MeshEdits, content: Content | undefined): void {
    for (const { first, splats } of source.#patches.patches) void this.update(content, first, splats);
    if (!source.#states) return;
    for (const state of STATES) void this.setState(content, source.indicesOf(content, state), state);
  }
}

const kept = new WeakMap<object, MeshEdits>();

export function editsOf(mesh: object): MeshEdits {
  const edits = kept.get(mesh) ?? new MeshEdits();
  kept.set(mesh, edits);
  return edits;
}
