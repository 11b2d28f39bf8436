// What a job is asked to do, as plain data that can go to a worker. bindings/pipeline/requests.hpp reads it.
import { LoadContext } from '../runtime/context.js';
import type { Limits } from '../runtime/options.js';
import { platform } from '../runtime/platform.js';
import { nameOf } from '../runtime/source.js';
import { openGaussians } from '../splat/arrays.js';
import type { SceneHeader } from '../splat/reader.js';
import { floatTarget } from '../splat/target.js';
import type { Axes, GaussiansInput, ReadOptions } from '../splat/types.js';
import type {
  Edit,
  EditedSource,
  EditOptions,
  EditRegion,
  MergeOptions,
  SceneSource,
  SourceOptions,
} from './edit-types.js';
import { asEdited, isGaussians } from './schema.js';

/** One of `Step` in include/splatpack/steps.hpp. A member that is `undefined` has its default there. */
type Step = { kind: string } & Record<string, unknown>;

interface InputRequest {
  /** The input's index in the job's `inputs`. */
  number: number;
  steps: Step[];
}

export interface SceneRequest {
  inputs: InputRequest[];
  environment: InputRequest | undefined;
  steps: Step[];
  axes: Axes | undefined;
  maxShDegree: number;
  maxSplats: number;
  allowLoss: boolean | undefined;
}

/** How one input is opened. Gaussians in memory have a header, and a file has the options of its reader. */
export type InputPlan = { header: SceneHeader } | { name: string; reading: ReadOptions };

export type ModuleName = 'convert' | 'simplify' | 'picture';

export interface JobRequest {
  module: ModuleName;
  /** The argument of the module's binding. `job` names the job to run. */
  work: { job: string } & Record<string, unknown>;
  inputs: InputPlan[];
  limits: Limits;
  strict: boolean;
}

export interface Counts {
  read: number;
  written: number;
}

/** A scene that is spilled to disk may be far larger than one in memory. */
export function limitsOnDisk(limits: Partial<Limits> = {}): Partial<Limits> {
  const { splats = 2 ** 30, inputBytes = 2 ** 39 } = limits;
  return platform.openScratch ? { ...limits, splats, inputBytes } : limits;
}

const copyOf = (values: ArrayLike<number> | undefined): number[] | undefined => values && Array.from(values);

export const mergeSettings = ({ quality, maxOpacity }: MergeOptions) => ({ refits: quality === 'best', maxOpacity });

/** The indices of `keep` and `drop` refer to the same input, so they form one step. */
function selectStep(keep: ArrayLike<number> | undefined, drop: ArrayLike<number> = []): Step {
  const [listed, unlisted] = (keep ? [keep, drop] : [drop, []]) as (ArrayLike<number> & Iterable<number>)[];
  let end = 0;
  for (const index of listed) end = Math.max(end, index + 1);
  const bits = new Uint8Array(Math.ceil(end / 8));
  for (const index of listed) bits[index >>> 3] |= 1 << (index & 7);
  for (const index of unlisted) bits[index >>> 3] &= ~(1 << (index & 7));
  return { kind: 'select', bits, invert: !keep };
}

function regionStep(region: EditRegion, invert: boolean, upright: boolean): Step {
  return 'min' in region && region.min
    ? { kind: 'box', min: copyOf(region.min), max: copyOf(region.max), invert, upright }
    : {
        kind: 'sphere',
        center: copyOf(Reflect.get(region, 'center')),
        radius: Reflect.get(region, 'radius'),
        invert,
        upright,
      };
}

/** The steps that need the whole scene. */
function thinningSteps({ dropFloaters, simplify }: Edit): Step[] {
  const strength = typeof dropFloaters === 'object' ? dropFloaters.strength : undefined;
  const count = simplify?.count && Math.min(simplify.count, Number.MAX_SAFE_INTEGER);
  return [
    ...(dropFloaters ? [{ kind: 'dropFloaters', strength }] : []),
    ...(simplify ? [{ kind: 'simplify', ratio: simplify.ratio, count, ...mergeSettings(simplify) }] : []),
  ];
}

/** In a call's top-level options, `dropFloaters` and `simplify` run after `edits`. In a nested edit they run before. */
function stepsOf(edit: Edit, isWithinUpright: boolean, isOfCall = false): Step[] {
  const { keep, drop, crop, erase, filter = [], dropInvisible = false, upright = isWithinUpright, edits = [] } = edit;
  const later = edits.flatMap((one) => stepsOf(one, upright));
  return [
    ...(keep || drop ? [selectStep(keep, drop)] : []),
    ...(crop ? [regionStep(crop, false, upright)] : []),
    ...(erase ? [regionStep(erase, true, upright)] : []),
    ...[filter].flat().map(({ column, min, max, invert }) => ({ kind: 'filter', column, min, max, invert, upright })),
    ...(dropInvisible === false
      ? []
      : [{ kind: 'dropInvisible', minOpacity: dropInvisible === true ? undefined : dropInvisible }]),
    ...(edit.straighten ? [{ kind: 'straighten', height: Object(edit.straighten).height }] : []),
    { kind: 'transform', scale: edit.scale, rotate: copyOf(edit.rotate), translate: copyOf(edit.translate), upright },
    ...(isOfCall ? [...later, ...thinningSteps(edit)] : [...thinningSteps(edit), ...later]),
  ];
}

/** The options that describe a call's scene. They have been checked, and have no unknown keys. */
export type SceneOptions = EditOptions & Omit<SourceOptions, 'onProgress'>;

/** Collects the inputs of one job. The sources stay on the caller's thread, and the rest becomes a request. */
export class RequestBuilder {
  readonly sources: SceneSource[] = [];
  readonly #plans: InputPlan[] = [];
  readonly #options: SceneOptions;
  readonly #limits: Limits;
  readonly #arrayAxes: Axes | undefined;

  /** `arrayAxes` overrides the axes that in-memory Gaussians declare. */
  constructor(options: SceneOptions, arrayAxes?: Axes) {
    this.#options = options;
    this.#limits = new LoadContext(options).limits;
    this.#arrayAxes = arrayAxes;
  }

  /** Opening a decoder checks that the lengths of the arrays match their count. */
  async #headerOf(gaussians: GaussiansInput): Promise<SceneHeader> {
    const { signal } = this.#options;
    const decoder = await openGaussians(gaussians, floatTarget({}), { limits: this.#limits, signal });
    decoder.close();
    return { ...decoder.header, axes: this.#arrayAxes ?? decoder.header.axes };
  }

  #readingOf(own: EditedSource): ReadOptions {
    const { sourceType, sourceAxes, lod, environment, gltfScale, plyValues, maxShDegree } = this.#options;
    // The pipeline reads doubles as they are, so the decoder's rounding of them loses nothing.
    const shared = { environment, gltfScale, plyValues, maxShDegree, allowLoss: true };
    return {
      ...shared,
      type: own.sourceType ?? sourceType,
      sourceAxes: own.sourceAxes ?? sourceAxes,
      lod: own.lod ?? lod,
    };
  }

  async #add(input: SceneSource | EditedSource): Promise<InputRequest> {
    const own = asEdited(input);
    const { source } = own;
    this.#plans.push(
      isGaussians(source)
        ? { header: await this.#headerOf(source) }
        : { name: nameOf(source), reading: this.#readingOf(own) },
    );
    return { number: this.sources.push(source) - 1, steps: stepsOf(own, this.#options.upright ?? false) };
  }

  async scene(
    given: readonly (SceneSource | EditedSource)[],
    environment?: SceneSource | EditedSource,
  ): Promise<SceneRequest> {
    const { axes, allowLoss, maxShDegree = Infinity } = this.#options;
    const inputs: InputRequest[] = [];
    for (const input of given) inputs.push(await this.#add(input));
    return {
      inputs,
      environment: environment ? await this.#add(environment) : undefined,
      steps: stepsOf(this.#options, false, true),
      axes,
      allowLoss,
      maxShDegree: Math.min(maxShDegree, 255),
      // Splat indices have 32 bits.
      maxSplats: Math.min(this.#limits.splats, 2 ** 32 - 1),
    };
  }

  request(module: ModuleName, work: JobRequest['work']): JobRequest {
    return { module, work, inputs: this.#plans, limits: this.#limits, strict: this.#options.strict ?? false };
  }
}
