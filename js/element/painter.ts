import type { Camera, RendererOptions, SplatRenderer } from '../render/types.js';
import type { Surface } from './types.js';

/** A canvas of either back end, with its splat renderer. It is cleared to transparent, so that the page shows through. */
export interface Painter {
  readonly surface: Surface;
  readonly renderer: SplatRenderer;
  /** Clears the canvas, and calls `drawOpaque` before it draws the splats. */
  paint(camera: Camera, drawOpaque: (pass?: GPURenderPassEncoder) => void): void;
  dispose(): void;
}

export interface PainterOptions {
  canvas: HTMLCanvasElement;
  hasDepth: boolean;
  settings: RendererOptions;
  /** Hears that the painter is of no more use. */
  broken(error: Error): void;
}
