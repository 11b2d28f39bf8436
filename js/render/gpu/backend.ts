// Everything that the stages need from a GPU. They know neither WebGL2 nor WebGPU, so they run in Node against a mock.
import type { Shape } from '../../splat/parts.js';
import type { SplatFormat } from '../../splat/types.js';
import type { CameraDefaults } from '../base/camera.js';
import type { Plane, PlaneStore, Planes } from './planes.js';

/** Which shader a copy needs. */
export interface CopyKind {
  /** `'geometry'` writes `transformA` and `transformB`. `'color'` evaluates SH, if there is any, and writes `color`. */
  writes: 'geometry' | 'color';
  from: Shape;
  to: SplatFormat;
}

export const copyLabel = ({ writes, from, to }: CopyKind): string =>
  writes === 'geometry'
    ? `geometry ${from.format} ${to}`
    : `color ${from.format} ${from.shDegree} ${from.shKind} ${to}`;

/** An edit's shaders, with all that they read beside the splats. Only the back end that made it knows its form. */
export type CopyProgram = object;

/** What one draw or dispatch copies. */
export interface CopyJob<P extends Plane = Plane> extends CopyKind {
  /** Replaces the plain shader of this kind. */
  program: CopyProgram | undefined;
  source: Planes<P> & { palette?: P | undefined };
  target: Planes<P>;
  /** `COPY_RUN` records. */
  runs: Uint32Array;
  splats: number;
}

export interface RenderBackend<P extends Plane = Plane> extends PlaneStore<P>, CameraDefaults {
  /** Whether its memory can be lost and then be usable again. */
  readonly recovers: boolean;
  /** Starts to compile the shader for a copy that will be needed soon. */
  expectCopy(kind: CopyKind): void;
  copy(jobs: CopyJob<P>[]): void;
  /** Called when the work buffer has been freed, so that the resources for drawing it can be freed too. */
  idle(): void;
}
