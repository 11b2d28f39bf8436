import { readFromDevice } from '../../browser/render/page/stage.js';

/** Times every compute and render pass of a WebGPU device, whoever records it. */
export function timePasses(device) {
  const capacity = 512;
  const querySet = device.createQuerySet({ type: 'timestamp', count: capacity });
  const resolved = device.createBuffer({
    size: capacity * 8,
    usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC,
  });
  let labels = null;
  for (const [method, kind] of Object.entries({ beginComputePass: 'compute', beginRenderPass: 'render' })) {
    const begin = GPUCommandEncoder.prototype[method];
    GPUCommandEncoder.prototype[method] = function (descriptor = {}) {
      if (!labels) return begin.call(this, descriptor);
      const at = 2 * (labels.push(descriptor.label || kind) - 1);
      const timestampWrites = { querySet, beginningOfPassWriteIndex: at, endOfPassWriteIndex: at + 1 };
      return begin.call(this, { ...descriptor, timestampWrites });
    };
  }

  /** Runs `frame`, and gives the milliseconds of its passes, summed by label. */
  return async (frame) => {
    const passes = [];
    labels = passes;
    frame();
    labels = null;
    const bytes = await readFromDevice(device, resolved.size, (encoder, buffer) => {
      encoder.resolveQuerySet(querySet, 0, passes.length * 2, resolved, 0);
      encoder.copyBufferToBuffer(resolved, 0, buffer, 0, resolved.size);
    });
    const stamps = new BigInt64Array(bytes);
    const times = {};
    for (const [i, label] of passes.entries())
      times[label] = (times[label] ?? 0) + Number(stamps[2 * i + 1] - stamps[2 * i]) / 1e6;
    return times;
  };
}
