import type { Surface } from '../shared/surface.js';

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

/** Times frames from their first call until the GPU has finished them. The gap between frames would show only the display's rate. */
export class FrameTimer {
  /** `null` before the first frame. */
  milliseconds: number | null = null;
  #waiting = false;

  /** Draws, and calls `onTimed` later unless an earlier frame is still being timed. */
  measure(surface: Surface, draw: () => void, onTimed: () => void): void {
    const start = performance.now();
    draw();
    if (this.#waiting) return;
    this.#waiting = true;
    void gpuFinished(surface).then(() => {
      this.#waiting = false;
      this.milliseconds = performance.now() - start;
      onTimed();
    });
  }
}
