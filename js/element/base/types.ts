import type { AddOptions, Camera } from '../../render/base/types.js';
import type { Problem } from '../../runtime/errors.js';
import type { Progress } from '../../runtime/options.js';
import type { Splats, Vec3 } from '../../splat/types.js';

export type Backend = 'webgpu' | 'webgl2';

export interface GlSurface {
  backend: 'webgl2';
  canvas: HTMLCanvasElement;
  gl: WebGL2RenderingContext;
}

export interface GpuSurface {
  backend: 'webgpu';
  canvas: HTMLCanvasElement;
  device: GPUDevice;
  colorFormat: GPUTextureFormat;
  /** `undefined` without the attribute `depth-buffer`. */
  depthFormat: GPUTextureFormat | undefined;
}

/** What a viewer draws on. */
export type Surface = GlSurface | GpuSurface;

export interface FlyToOptions {
  /** In milliseconds. Default 1200 or, when walking, as long as the path takes. */
  duration?: number | undefined;
}

/** A point of a surface, in the upright scene. */
export interface SurfacePoint {
  point: Vec3;
  /** Of unit length, and on the camera's side. */
  normal: Vec3;
}

/** A source, with the options of `renderer.add`. It must be readable again, as is needed after a lost device. */
export interface ViewerSource extends AddOptions {
  source: string | URL | Blob | ArrayBufferLike | ArrayBufferView | Splats;
}

export interface ViewerFailure {
  error: unknown;
  /** What happened and what to do, in a visitor's words. */
  message: string;
  /** `undefined` if the failure is of the viewer as a whole. */
  source: ViewerSource | undefined;
}

/** The `detail` of each of the viewer's events. None bubbles. */
export interface ViewerEvents {
  /** The first picture of a scene is on screen. */
  load: null;
  progress: Progress;
  /** With `preventDefault()`, the viewer shows no message of its own. */
  error: ViewerFailure;
  warning: Problem;
  /** The files that could not be fetched have arrived, or are no longer needed. */
  recover: null;
  /** There is a new `renderer` and a new `surface`: at the start, and after a change or a loss of the back end. */
  ready: null;
  /** A frame has been cleared, and its splats come next. On WebGPU it has the render pass. */
  draw: { camera: Camera; pass: GPURenderPassEncoder | undefined };
  /** The visitor has measured between two points. */
  measure: { from: Vec3; to: Vec3; distance: number };
  'camera-change': { source: 'user-interaction' | 'none' };
}

/** The attributes of `<splat-viewer>`, for JSX. */
export interface SplatViewerAttributes {
  src?: string | undefined;
  poster?: string | undefined;
  alt?: string | undefined;
  loading?: 'lazy' | 'eager' | undefined;
  backend?: Backend | undefined;
  controls?: 'orbit' | 'fly' | 'walk' | 'none' | undefined;
  voxels?: string | undefined;
  'eye-height'?: number | string | undefined;
  measure?: string | undefined;
  'camera-position'?: string | undefined;
  'camera-target'?: string | undefined;
  'field-of-view'?: number | string | undefined;
  'min-distance'?: number | string | undefined;
  'max-distance'?: number | string | undefined;
  'min-elevation'?: number | string | undefined;
  'max-elevation'?: number | string | undefined;
  panning?: 'free' | 'bounds' | 'none' | undefined;
  'hide-buttons'?: string | undefined;
  'view-link'?: string | undefined;
  'splat-budget'?: number | string | undefined;
  'auto-rotate'?: boolean | undefined;
  'whole-page'?: boolean | undefined;
  'depth-buffer'?: boolean | undefined;
  id?: string | undefined;
  class?: string | undefined;
  className?: string | undefined;
  style?: object | string | undefined;
  children?: unknown;
  key?: unknown;
  ref?: unknown;
  [listener: `on${string}`]: ((event: never) => unknown) | undefined;
}
