// Surveys splats that are already decoded, with a module that is much smaller than the whole pipeline.
import { check, type WasmModule, withWasm } from '../runtime/wasm.js';
import { traitOfComment } from '../splat/formats/ply-comments.js';
import { type DecodedHeader, LAYOUTS } from '../splat/planes.js';
import type { Axes } from '../splat/types.js';
import type { MainModule } from '../wasm/survey.js';
import type { SurveyFindings } from './survey-types.js';

const surveyModule: WasmModule<MainModule> = {
  file: 'survey.wasm',
  url: () => new URL('../wasm/survey.wasm', import.meta.url),
  glue: () => import('../wasm/survey.js'),
};

export interface Surveyor {
  /**
   * Adds `count` splats, each of which represents `weight` splats of the scene. The planes are in order, without SH.
   */
  add(planes: readonly Uint32Array[], count: number, weight?: number): void;
  /** If `mayRotate` is false, the scene keeps its axes even if it does not look upright. */
  finish(axes: Axes, mayRotate: boolean): SurveyFindings & { suspectedAxes: Axes | null };
}

/** Whether a file's axes come from glTF's rules or from a comment, rather than from a convention. */
export const statesAxes = (axes: Axes, comments: readonly string[]): boolean =>
  (axes !== 'RUB' && axes !== 'RDF') || comments.some((comment) => traitOfComment(comment)?.axes);

/** Fetches and compiles the module ahead of its use. */
export const prepareSurveyor = (): Promise<void> => withWasm(surveyModule, () => {});

export function withSurveyor<T>(
  { format, origin }: Pick<DecodedHeader, 'format' | 'origin'>,
  work: (surveyor: Surveyor) => T | Promise<T>,
): Promise<T> {
  return withWasm(surveyModule, (job) => {
    const { Surveyor, batchSplats } = job.api;
    const own = job.own(new Surveyor());
    check(own.open(LAYOUTS.indexOf(format), ...origin));
    return work({
      add(planes, count, weight = 1) {
        for (let first = 0; first < count; first += batchSplats) {
          const end = Math.min(count, first + batchSplats);
          for (const [i, plane] of planes.entries()) {
            const words = plane.length / count;
            job.write(own.planeAddress(i), plane.subarray(words * first, words * end));
          }
          own.add(end - first, weight);
        }
      },
      finish(readAxes, mayRotate) {
        const { axes, suspectedAxes, isPlace, position, target, fov, eyeHeight, min, max } = own.finish(
          readAxes,
          mayRotate,
        );
        const kind = isPlace ? 'place' : 'object';
        const start = { position, target, fov };
        return {
          axes,
          kind,
          start,
          eyeHeight: eyeHeight || null,
          bounds: { min, max },
          suspectedAxes: suspectedAxes || null,
        };
      },
    });
  });
}
