// Reads a splat file part by part, keeping only its bounds, samples of its splats and what each layout loses.
import { type Surveyor, statesAxes, withSurveyor } from '../convert/surveyor.js';
import { coreOf, sampledAmong } from '../math/core.js';
import type { Point } from '../math/matrix.js';
import type { Input } from '../runtime/input.js';
import { check, type WasmModule, withWasm } from '../runtime/wasm.js';
import { type Decoder, withDecoder } from '../splat/decoder.js';
import { openDecoder } from '../splat/formats/readers.js';
import { LAYOUTS, PLANE_INDICES } from '../splat/planes.js';
import { floatTarget } from '../splat/target.js';
import type { MainModule } from '../wasm/splat_loss.js';
import type { Inspection, InspectOptions, LayoutLoss, LayoutReport, SplatsReport } from './types.js';

const lossModule: WasmModule<MainModule> = {
  file: 'splat_loss.wasm',
  url: () => new URL('../wasm/splat_loss.wasm', import.meta.url),
  glue: () => import('../wasm/splat_loss.js'),
};

/** In the order of C++'s `LossMeter::Measure`. */
const MEASURES = ['position', 'rotation', 'scale', 'color', 'opacity', 'sh'] as const;

function toLoss(totals: Float64Array, count: number): LayoutLoss {
  const [position, rotation, scale, color, opacity, sh] = MEASURES.map((_, i) => ({
    worst: totals[2 * i],
    mean: totals[2 * i + 1] / (count || 1),
  }));
  return { position, rotation, scale, color, opacity, sh };
}

/** Reads every splat, gives it to `surveyor`, and leaves some of their centres in `samples`. */
function measureLayouts(
  decoder: Decoder,
  measureLoss: boolean,
  samples: Point[],
  surveyor: Surveyor,
): Promise<SplatsReport['layouts']> {
  const { count, shDegree } = decoder.header;
  return withWasm(lossModule, async (job) => {
    const meter = job.own(new job.api.LossMeter());
    check(meter.open(shDegree));
    let left = count;
    for await (const planes of decoder.parts(job.api.batchSplats)) {
      const splats = Math.min(left, job.api.batchSplats);
      const positions = new Float32Array(planes[0]);
      for (const i of sampledAmong(count - left, splats, count))
        samples.push([positions[3 * i], positions[3 * i + 1], positions[3 * i + 2]]);
      left -= splats;
      surveyor.add(
        planes.slice(0, -1).map((plane) => new Uint32Array(plane)),
        splats,
      );
      if (!measureLoss) continue;
      for (const i of PLANE_INDICES) job.write(meter.planeAddress(i), new Uint8Array(planes[i]));
      meter.add(splats);
    }
    const report = (format: (typeof LAYOUTS)[number]): LayoutReport => {
      const layout = LAYOUTS.indexOf(format);
      const sizes = PLANE_INDICES.map((i) => count * job.api.planeStride(layout, shDegree, i));
      const totals = new Float64Array(job.copy(meter.lossAddress(layout), 16 * MEASURES.length));
      const loss = measureLoss ? toLoss(totals, count) : null;
      return { bytes: sizes.reduce((sum, size) => sum + size), shBytes: sizes[sizes.length - 1], loss };
    };
    return { compact: report('compact'), tight: report('tight'), large: report('large') };
  });
}

/** Fills in `inspection` as it goes, so that what was learnt before an error is kept. */
export function inspectSplats(input: Input, options: InspectOptions, inspection: Inspection): Promise<void> {
  // A scene in map coordinates converts well, so it is described, with a warning.
  return withDecoder(openDecoder(input, floatTarget(options), { allowLoss: true, ...options }), async (decoder) => {
    const { format, origin, ...header } = decoder.header;
    const { version = null, lod = null } = decoder.facts;
    const splats: SplatsReport = { ...header, bounds: null, core: null, layouts: null, survey: null, lod };
    Object.assign(inspection, { type: decoder.fileType, version, splats });
    const samples: Point[] = [];
    await withSurveyor({ format, origin }, async (surveyor) => {
      splats.layouts = await measureLayouts(decoder, options.measureLoss ?? true, samples, surveyor);
      const isStated =
        Boolean(options.sourceAxes ?? options.axes ?? decoder.facts.hasAxesRecord) ||
        statesAxes(header.axes, header.metadata.comments);
      splats.survey = surveyor.finish(header.axes, !isStated);
    });
    splats.bounds = decoder.bounds;
    splats.core = coreOf(samples, decoder.bounds);
  });
}
