import type { Camera, Viewpoint } from '../base/camera.js';
import type { RendererSettings } from '../base/types.js';
import type { Backend } from '../gpu/backend.js';
import type { Planes } from '../gpu/planes.js';
import type { World } from '../world/world.js';
import type { WorkBuffer } from './work-buffer.js';

/** The scheduler, as the parts that it owns or fetches see it. */
export interface Stages {
  readonly backend: Backend;
  readonly settings: RendererSettings;
  readonly world: World;
  readonly workBuffer: WorkBuffer;
  /** While the context is lost. */
  readonly suspended: boolean;
  /** Checks a caller's camera. */
  viewpoint(camera: Camera): Viewpoint;
  /** Brings the work buffer up to date. `null` if there is nothing in it to draw. */
  update(): Planes | null;
  /** Notes that the picture has changed. However often it is called in one task, the caller hears of it once. */
  changed(): void;
  report(error: unknown): void;
}
