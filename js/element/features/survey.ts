// Surveys a placement's splats, and stands it upright. Only a page that shows a scene without a camera fetches this.
import type { SurveyFindings } from '../../convert/survey-types.js';
import { prepareSurveyor, statesAxes, withSurveyor } from '../../convert/surveyor.js';
import { distance, IDENTITY, invert, multiply, same, transform, transformBox } from '../../math/matrix.js';
import type { AddOptions, Placement } from '../../render/base/types.js';
import { isStreamed, loadOptionsOf } from '../../render/load/identity.js';
import { fromFile } from '../../render/load/provider.js';
import { withInput } from '../../runtime/input.js';
import type { Source } from '../../runtime/options.js';
import { uprightMatrix } from '../../splat/axes.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { PartSampler } from './start-view.js';

/** The first picture of a streamed scene does not wait for a coarsest level that is larger, or takes longer. */
const [MAX_LEVEL_SPLATS, MAX_LEVEL_MS] = [2_000_000, 8000];

export interface Findings {
  survey: SurveyFindings;
  /** The survey's start and bounds, where the placement's matrix now puts them. */
  placed(matrix: ArrayLike<number>): Pick<SurveyFindings, 'start' | 'bounds'>;
}

/** The stream has just fetched most of these files, so they come from the browser's cache. */
async function sampleCoarsestLevel(index: Source, given: AddOptions, sampler: PartSampler): Promise<void> {
  const options = { ...loadOptionsOf(given), signal: AbortSignal.timeout(MAX_LEVEL_MS) };
  const { lodLevels } = JSON.parse(new TextDecoder().decode(await withInput(index, options, (input) => input.rest())));
  const receiver = { start: sampler.start.bind(sampler), part: sampler.part.bind(sampler), palette() {} };
  const level = { lod: lodLevels - 1, environment: false, maxShDegree: 0, limits: { splats: MAX_LEVEL_SPLATS } };
  await fromFile(index).deliver(receiver, { ...options, ...level, format: 'compact' });
}

/** Whether the page has placed anything in the scene's current space, which rotating the scene would misplace. */
function isSpaceInUse({ element, dom }: ViewerBase, { matrix }: Placement, options: AddOptions): boolean {
  const { views = [] } = element as { views?: readonly unknown[] };
  const hasChosen = (options.sourceAxes ?? options.axes) !== undefined || !same(Array.from(matrix), IDENTITY);
  return hasChosen || views.length > 0 || Boolean(element.meshBounds) || dom.hotspots.assignedElements().length > 0;
}

export async function surveyPlacement(
  viewer: ViewerBase,
  placement: Placement,
  options: AddOptions,
  sampler: PartSampler,
  isWanted: () => boolean,
): Promise<Findings | undefined> {
  const { source } = placement;
  await Promise.all([placement.loaded, prepareSurveyor()]);
  if (isStreamed(source as Source)) await sampleCoarsestLevel(source as Source, options, sampler);
  const { header, parts, stride } = sampler;
  if (!header) return;

  const { suspectedAxes, ...survey } = await withSurveyor(header, (surveyor) => {
    // Parts arrive in any order, and the same file is to get the same start.
    for (const { planes, count } of parts.sort((a, b) => a.first - b.first)) surveyor.add(planes, count, stride);
    const isSettled = header.hasAxesRecord || statesAxes(header.axes, header.metadata?.comments ?? []);
    return surveyor.finish(header.axes, !isSettled && !isSpaceInUse(viewer, placement, options));
  });
  if (!isWanted()) return;
  const rotation = multiply(uprightMatrix(survey.axes), invert(uprightMatrix(header.axes)));
  if (survey.axes !== header.axes) placement.matrix = rotation;
  // The survey's bounds also cut off the tips of a scene, so they are used only if they exclude a sky.
  const core = placement.localBounds && transformBox(rotation, placement.localBounds.core);
  const hasSky = !core || distance(survey.bounds.min, survey.bounds.max) < 0.7 * distance(core.min, core.max);
  return {
    survey,
    placed(matrix) {
      const move = multiply(matrix, invert(rotation));
      const [position, target] = [survey.start.position, survey.start.target].map((point) => transform(move, point));
      return {
        start: { ...survey.start, position, target },
        bounds: transformBox(move, hasSky ? survey.bounds : core),
      };
    },
  };
}
