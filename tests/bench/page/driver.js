// Runs in a contender's page, and holds the clock. The page's `show` starts its library, its load and its frame loop.
// After each frame it calls `afterFrame` with the scene's count of splats if all of them were drawn, and else with none.
import { countGpuBytes } from '../../browser/render/page/gpu-bytes.js';
import { compare, ink } from '../../browser/render/page/pictures.js';
import { readFramebuffer, readTexture } from '../../browser/render/page/stage.js';
import { makeCamera } from '../../support/camera.js';
import { adapterName, interceptDraws } from '../gpu.js';

const canvas = document.querySelector('canvas');
const { width, height } = canvas;
/** From here all six copies of the large scene are in sight. */
const [EYE, FOV] = [[0, 5, 6], 60];
const VIEW = {
  eye: EYE,
  fov: FOV,
  webgl2: makeCamera(EYE, [0, 0, 0], { width, height, fov: FOV }),
  webgpu: makeCamera(EYE, [0, 0, 0], { width, height, fov: FOV, depthRange: [0, 1] }),
};

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The page's `gl`, or its `device` and `context`, once it has made them; and their `memory`, if that is counted. */
const gpu = {};
/** When the main thread waited for what is no library's work: a new context, and the reading back of the picture. */
const excused = [];
let contender;
let onWholeFrame;

function excuse(work) {
  const start = performance.now();
  const result = work();
  excused.push({ start, duration: performance.now() - start });
  return result;
}

function watchContexts({ countBytes }) {
  const getContext = canvas.getContext.bind(canvas);
  canvas.getContext = (type, attributes) => {
    const context = excuse(() => getContext(type, attributes));
    gpu[type === 'webgpu' ? 'context' : 'gl'] = context;
    if (countBytes && gpu.gl) gpu.memory ??= countGpuBytes(gpu.gl);
    return context;
  };
  const { requestDevice } = globalThis.GPUAdapter?.prototype ?? {};
  if (!requestDevice) return;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    gpu.device = await requestDevice.call(this, descriptor);
    if (countBytes) gpu.memory = countGpuBytes(gpu.device);
    return gpu.device;
  };
}

/** Gives a function for the longest task since, less what is excused. Browsers tell only of 50 ms and more: else 0. */
function watchLongTasks() {
  const tasks = [];
  new PerformanceObserver((list) => tasks.push(...list.getEntries())).observe({ type: 'longtask' });
  const ownTime = ({ startTime, duration }) =>
    excused
      .filter(({ start }) => start >= startTime - 1 && start < startTime + duration)
      .reduce((left, wait) => left - wait.duration, duration);
  return (until) => Math.max(0, ...tasks.filter(({ startTime }) => startTime < until).map(ownTime));
}

function readPicture() {
  if (gpu.device) return readTexture(gpu.device, gpu.context.getCurrentTexture());
  const { gl } = gpu;
  if (!gl) return undefined;
  // An engine may have left a framebuffer of its own bound.
  const bound = gl.getParameter(gl.READ_FRAMEBUFFER_BINDING);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
  const picture = excuse(() => readFramebuffer(gl, canvas));
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, bound);
  return picture;
}

/** Resolves with the picture of the next frame that has every splat. */
function nextWholePicture(count) {
  return new Promise((resolve, reject) => {
    onWholeFrame = (drawn) => {
      onWholeFrame = undefined;
      if (drawn >= count) resolve(readPicture());
      else reject(new Error(`The final frame has ${drawn} of ${count} splats.`));
    };
  });
}

/** A clock that stopped on an empty or unfinished picture would flatter its contender. */
async function checkPicture(picture, count) {
  await sleep(200);
  const later = await nextWholePicture(count);
  if (ink(later) === 0 || later.data.every((value, i) => i % 4 === 3 || value === 0))
    throw new Error('The picture is empty.');
  const { psnr } = compare(picture, later);
  if (psnr < 50) throw new Error(`The picture changed after the clock had stopped: ${psnr.toFixed(1)} dB.`);
}

/** Shows the scene at `url`. Gives the milliseconds until all of it was read back, and of the longest task till then. */
export async function load({ url, count, options, idleMs, skipDraws, countBytes }) {
  if (skipDraws) interceptDraws({ skip: true });
  watchContexts({ countBytes });
  const longestTaskUntil = watchLongTasks();
  await sleep(idleMs);

  const start = performance.now();
  const whole = nextWholePicture(count).then((picture) => ({ picture, end: performance.now() }));
  const afterFrame = (drawn) => drawn && onWholeFrame?.(drawn);
  const shown = globalThis.show({ canvas, url, count, view: VIEW, afterFrame, ...options });
  const [{ picture, end }, handle] = await Promise.all([whole, shown]);
  contender = handle;

  if (picture && !skipDraws) await checkPicture(picture, count);
  // The last task is reported after it has ended.
  await sleep(50);
  return { ms: end - start, longestTaskMs: longestTaskUntil(end), adapter: picture && adapterName(gpu) };
}

/** GPU bytes now and at their peak, and the contender's own figure if it has one. */
export function gpuBytes() {
  return { held: gpu.memory.bytes, peak: gpu.memory.peak, stated: contender?.statedBytes() };
}

/** Slows the page's frame loop, so that pages at rest leave the processor to the one that is loading. */
export function rest() {
  globalThis.requestAnimationFrame = (frame) => setTimeout(() => frame(performance.now()), 500);
}
