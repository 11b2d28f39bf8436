// Importing this defines <splat-viewer>. Where there is no DOM, it does nothing.
import './jsx.js';
import { SplatViewer } from './splat-viewer.js';

export type {
  Backend,
  FlyToOptions,
  GlSurface,
  GpuSurface,
  SplatViewerAttributes,
  Surface,
  SurfacePoint,
  ViewerEvents,
  ViewerFailure,
  ViewerSource,
} from './base/types.js';
export { explain } from './explain.js';
export type { Pose, SceneSettings, View } from './settings/types.js';
export { SplatViewer };

// A page may hold two copies, such as those of two published sites.
if (!globalThis.customElements?.get('splat-viewer')) globalThis.customElements?.define('splat-viewer', SplatViewer);
