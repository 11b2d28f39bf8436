import { HIT_CELLS, type Trace } from '../pick/trace.js';
import { endOfAll, type GpuBackend, placedBindings, spanRecords } from './backend.js';
import { pickProgram } from './programs/pick.js';
import { TILE } from './programs/tiles.js';

/** The cells of ../pick/trace.ts. */
export function trace(backend: GpuBackend, { format, planes, table, spans, uniforms }: Trace): Promise<Uint32Array> {
  const ray = backend.createWith(uniforms, GPUBufferUsage.UNIFORM);
  const live = backend.createWith(spanRecords(spans));
  // The last texel counts the hits.
  const hits = backend.create(HIT_CELLS + 1, 4);
  backend.submit((encoder) => {
    const pass = encoder.beginComputePass({ label: 'splatpack pick' });
    const pipeline = backend.computePipeline(`pick ${format}`, () => pickProgram(format));
    backend.dispatch(
      pass,
      pipeline,
      [placedBindings(planes, table, ray), [live, hits]],
      Math.ceil(endOfAll(spans) / TILE),
    );
    pass.end();
  });
  const reading = backend.readBack(hits);
  for (const plane of [ray, live, hits]) backend.destroy(plane);
  return reading;
}
