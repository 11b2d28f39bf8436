import type { SurveyFindings } from '../convert/survey-types.js';
import type { GltfInspection } from '../gltf/api/inspect.js';
import type { Problem } from '../runtime/errors.js';
import type { LodFacts } from '../splat/reader.js';
import type { Axes, Bounds, ReadOptions, SceneTraits, SplatFileType, SplatFormat } from '../splat/types.js';

export interface InspectOptions extends Omit<ReadOptions, 'worker'> {
  /** Whether to measure what each layout would lose, which takes most of the time. Default true. */
  measureLoss?: boolean;
}

/** An `'error'` stops the file from loading. A `'warning'` does not. Under `strict`, a broken rule is an error. */
export interface InspectedProblem extends Problem {
  severity: 'error' | 'warning';
}

/** Statistics of each splat's largest error, over all splats. */
export interface Deviation {
  worst: number;
  mean: number;
}

/** The errors that packing into a layout, and reading back, cause in the file's own values. */
export interface LayoutLoss {
  /** Distance, in the scene's units. */
  position: Deviation;
  /** Angle, in degrees. */
  rotation: Deviation;
  /** Relative to the larger of the two scales: 0.04 is 4%. */
  scale: Deviation;
  /** The error in a channel of the base colour, where 1 is white. */
  color: Deviation;
  opacity: Deviation;
  /** The error in an SH coefficient. A coefficient that the layout drops counts in full. */
  sh: Deviation;
}

export interface LayoutReport {
  /** The size of all planes, SH included. */
  bytes: number;
  /** The part of `bytes` that is SH. */
  shBytes: number;
  /** `null` with `measureLoss: false`. */
  loss: LayoutLoss | null;
}

export interface SplatsReport extends SceneTraits {
  count: number;
  shDegree: number;
  /** The bounds of the centres. This, `core`, `layouts` and `survey` are `null` if an error stopped the reading. */
  bounds: Bounds | null;
  /** The bounds without far outliers, like a placement's `core`. */
  core: Bounds | null;
  layouts: Record<SplatFormat, LayoutReport> | null;
  /** What `surveySplats` finds, and any axes that it suspects but is not sure of. */
  survey: (SurveyFindings & { suspectedAxes: Axes | null }) | null;
  /** Only for a `lod-meta.json`. */
  lod: LodFacts | null;
}

/** A glTF's generator, extensions, counts, bounds and sparse accessors. */
export type GltfReport = Omit<GltfInspection, 'type' | 'errors'>;

/** What `inspect` found. Plain data, which `JSON.stringify` keeps whole. */
export interface Inspection {
  /** `null` where the file could not be read, or is of no known type. */
  type: SplatFileType | 'gltf' | null;
  /** The version of an SPZ or a SOG, or the compression level of a .ksplat. */
  version: number | null;
  /** The bytes read from the file and its companions. */
  bytes: number;
  /** `null` for a glTF without splats, and where an error came before the header's end. */
  splats: SplatsReport | null;
  /** `null` for other types, and where not even the JSON could be read. */
  gltf: GltfReport | null;
  /** Errors and warnings, in the order that they were found. */
  problems: InspectedProblem[];
}
