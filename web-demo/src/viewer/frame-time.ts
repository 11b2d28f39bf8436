import type { Surface } from 'splatpack/viewer';

/** Resolves when the GPU has done all that it has been given. */
async function gpuFinished(surface: Surface): Promise<void> {
  if (surface.backend === 'webgpu') return surface.device.queue.onSubmittedWorkDone().catch(() => {});
  const { gl } = surface;
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  if (!fence) return;
  gl.flush();
  while (gl.clientWaitSync(fence, 0, 0) === gl.TIMEOUT_EXPIRED) await new Promise((resolve) => setTimeout(resolve));
  gl.deleteSync(fence);
}

/**
 * Times frames from their first call until the GPU has finished them. The gap between frames would show only the
 * display's rate.
 */
export class FrameTimer {
  /** `null` before the first frame. */
  milliseconds: number | null = null;
  readonly #onNews: () => void;
  #waiting = false;

  /** `onNews` is called after each frame, and again when it has been timed. */
  constructor(onNews: () => void) {
    this.#onNews = onNews;
  }

  /** Call it as a frame begins. One that begins while another is being timed is not timed. */
  async measure(surface: Surface): Promise<void> {
    const start = performance.now();
    // By then the rest of the frame has been sent.
    await Promise.resolve();
    this.#onNews();
    if (this.#waiting) return;
    this.#waiting = true;
    await gpuFinished(surface);
    this.#waiting = false;
    this.milliseconds = performance.now() - start;
    this.#onNews();
  }
}
