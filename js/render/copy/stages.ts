import type { Camera, Viewpoint } from '../base/camera.js';
import type { RendererSettings } from '../base/types.js';
import type { RenderBackend } from '../gpu/backend.js';
import type { Planes } from '../gpu/planes.js';
import type { World } from '../world/world.js';
import type { WorkBuffer } from './work-buffer.js';

/** The interface of the scheduler for the parts that it owns or fetches. */
export interface Stages {
  readonly backend: RenderBackend;
  readonly settings: RendererSettings;
  readonly world: World;
  readonly workBuffer: WorkBuffer;
  /** True while the context is lost. */
  readonly suspended: boolean;
  /** Checks a caller's camera. */
  viewpoint(camera: Camera): Viewpoint;
  /** Brings the work buffer up to date. `null` if there is nothing in it to draw. */
  update(): Planes | null;
  /** Notes that the picture has changed. The user is notified at most once in each task. */
  changed(): void;
  report(error: unknown): void;
}
