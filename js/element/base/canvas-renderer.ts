import type { Camera, RendererOptions, SplatRenderer } from '../../render/base/types.js';
import type { Surface } from './types.js';

/** A canvas of either back end, with its splat renderer. It is cleared to transparent, so that the page shows through. */
export interface CanvasRenderer {
  readonly surface: Surface;
  readonly renderer: SplatRenderer;
  /** Clears the canvas, and calls `drawOpaque` before it draws the splats. */
  render(camera: Camera, drawOpaque: (pass?: GPURenderPassEncoder) => void): void;
  /** How many of the frames that `render` has begun the GPU has yet to finish. */
  framesInFlight(): number;
  dispose(): void;
}

export interface CanvasOptions {
  canvas: HTMLCanvasElement;
  hasDepth: boolean;
  settings: RendererOptions;
  /** Called when the context or the device can no longer be used. */
  onLost(error: Error): void;
}
