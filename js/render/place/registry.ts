import { same } from '../../math/matrix.js';
import { expectArgument, type Problem } from '../../runtime/errors.js';
import { type PartsHeader, partsOf } from '../../splat/parts.js';
import type { SplatFormat } from '../../splat/types.js';
import type { StreamStage } from '../../stream/host.js';
import type { AddOptions, Placement } from '../base/types.js';
import type { Stages } from '../copy/stages.js';
import type { LoadingOptions } from '../load/identity.js';
import { Loader, type LoaderOwner } from '../load/loader.js';
import { type Addable, isSplats } from '../load/provider.js';
import type { SplatSet } from '../load/splat-set.js';
import type { Instance, PlacedRun } from '../world/instance.js';
import type { World } from '../world/world.js';
import { Placer, type PlacerOwner } from './placer.js';
import { replaced } from './replacing.js';

/** The rest of the renderer, as the registry sees it. */
export interface RegistryOwner extends Stages, Pick<PlacerOwner, 'stage' | 'failure' | 'editing'> {}

/** A placement of any renderer can be given to `add`. */
const placerBehind = new WeakMap<object, Placer>();

export const loaderBehind = (placement: Placement): Loader | null | undefined => placerBehind.get(placement)?.loader;

/** The placements of a renderer, and the loaders that they share. */
export class Registry implements PlacerOwner, LoaderOwner {
  readonly placers = new Set<Placer>();
  readonly loaders = new Set<Loader>();
  /** How long the last reading took. */
  loadMs = 0;
  readonly #owner: RegistryOwner;

  constructor(owner: RegistryOwner) {
    this.#owner = owner;
  }

  add(source: Addable | Placement, options: AddOptions = {}): Placement {
    expectArgument(
      typeof source === 'string' || (typeof source === 'object' && source !== null),
      'add() takes a source, Splats or a placement.',
    );
    expectArgument(
      !('positions' in Object(source)),
      'add() takes packed Splats. Pass Gaussians through encodeSplats() first.',
    );
    if (isSplats(source)) partsOf(source);
    const original = placerBehind.get(source as object);
    expectArgument(
      !isSplats(original?.source ?? source) ||
        (options?.maxShDegree ?? options?.axes ?? options?.sourceAxes) === undefined,
      'Splats are packed already. Give maxShDegree, axes and sourceAxes to loadSplats() or encodeSplats().',
    );
    const placer = original
      ? new Placer(this, original.source, { ...original.loadOptions, ...options })
      : new Placer(this, source as Addable, options);
    placerBehind.set(placer.placement, placer);
    this.placers.add(placer);
    const previous = replaced.get(options);
    placer.start(previous && placerBehind.get(previous));
    return placer.placement;
  }

  remove(placer: Placer): boolean {
    return this.placers.delete(placer);
  }

  placementOf(instance: Instance): Placement | undefined {
    return [...this.placers].find((placer) => placer.instance === instance)?.placement;
  }

  instanceOf(placement: Placement): Instance | undefined {
    const placer = placerBehind.get(placement);
    return placer && this.placers.has(placer) ? placer.instance : undefined;
  }

  loaderFor(source: Addable, options: LoadingOptions, identity: unknown[]): Loader {
    for (const loader of this.loaders) if (same(loader.identity, identity)) return loader;
    const loader = new Loader(this, source, options, identity);
    this.loaders.add(loader);
    return loader;
  }

  forget(loader: Loader): void {
    this.loaders.delete(loader);
  }

  get streams(): NonNullable<Placer['stream']>[] {
    const streams = [];
    for (const { stream } of this.placers) if (stream) streams.push(stream);
    return streams;
  }

  get busy(): boolean {
    return [...this.placers, ...this.loaders].some((work) => work.busy);
  }

  /**
   * Reloads after `dataFormat` has changed (`'format'`), or after a lost context has been restored empty (`'context'`).
   */
  reload(reason: 'format' | 'context'): void {
    for (const loader of this.loaders) {
      if (reason === 'format') loader.followFormat();
      else loader.load();
    }
    for (const stream of this.streams) stream.reload(reason);
  }

  expect(header: PartsHeader): void {
    if (header.shDegree > 0) this.#owner.backend.expectCopy({ writes: 'color', from: header, to: this.dataFormat });
  }

  allocateInPlace(set: SplatSet): void {
    this.#owner.workBuffer.allocateInPlace(set as SplatSet<PlacedRun>);
  }

  finished(milliseconds: number | null): void {
    this.loadMs = milliseconds ?? this.loadMs;
    this.changed();
  }

  get world(): World {
    return this.#owner.world;
  }

  get stage(): StreamStage {
    return this.#owner.stage;
  }

  get editing(): PlacerOwner['editing'] {
    return this.#owner.editing;
  }

  get failure(): Error | null {
    return this.#owner.failure;
  }

  get dataFormat(): SplatFormat {
    return this.#owner.settings.dataFormat;
  }

  get recovers(): boolean {
    return this.#owner.backend.recovers;
  }

  changed(): void {
    this.#owner.changed();
  }

  warn(warning: Problem): void {
    this.#owner.settings.onWarning?.(warning);
  }

  report(error: unknown): void {
    this.#owner.report(error);
  }
}
