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

/** Draws as fast as the GPU allows, with two frames in flight as under a browser's own frame loop. */
export async function timeFrames(api, frames, draw) {
  const began = performance.now();
  let busy = 0;
  let previous;
  for (let frame = 0; frame < frames; frame++) {
    const start = performance.now();
    draw(frame);
    busy += performance.now() - start;
    const current = finished(api);
    await previous;
    previous = current;
  }
  await previous;
  return { frameMs: (performance.now() - began) / frames, mainMs: busy / frames };
}

const RUNS = 5;

/** Mean milliseconds in the best of five runs, after one that warms up: from frame to frame, and on the main thread. */
export async function bestRun(api, frames, draw) {
  await timeFrames(api, frames, draw);
  const runs = [];
  while (runs.length < RUNS) runs.push(await timeFrames(api, frames, draw));
  runs.sort((a, b) => a.frameMs - b.frameMs);
  return { ...runs[0], slowestMs: runs.at(-1).frameMs };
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
