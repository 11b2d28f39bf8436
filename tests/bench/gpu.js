// Runs in the page: what the benchmarks that draw ask of either graphics API.

export function adapterName({ gl, device }) {
  if (gl) return gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
  const { vendor, architecture, description } = device.adapterInfo;
  return `${vendor} ${architecture} ${description}`.trim();
}

export function webGL2Adapter() {
  const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
  return gl && adapterName({ gl });
}

/** Resolves, in a later task, when the GPU has done what it has been given so far. */
export async function finished({ gl, device }) {
  if (device) return device.queue.onSubmittedWorkDone();
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  do await new Promise((resolve) => setTimeout(resolve));
  while (gl.getSyncParameter(fence, gl.SYNC_STATUS) !== gl.SIGNALED);
  gl.deleteSync(fence);
}

/** Counts the page's draws and dispatches from now on. With `skip` they do nothing else. */
export function interceptDraws({ skip }) {
  const counts = { draws: 0, dispatches: 0 };
  const intercept = (type, pattern, kind) => {
    for (const name of Object.keys(type?.prototype ?? {}).filter((name) => pattern.test(name))) {
      const original = type.prototype[name];
      type.prototype[name] = function (...args) {
        counts[kind]++;
        if (!skip) original.apply(this, args);
      };
    }
  };
  intercept(WebGL2RenderingContext, /^draw(Arrays|Elements|RangeElements)/, 'draws');
  intercept(globalThis.GPURenderPassEncoder, /^draw/, 'draws');
  intercept(globalThis.GPUComputePassEncoder, /^dispatch/, 'dispatches');
  return counts;
}
