import type { PlacedCamera } from '../convert/picture-types.js';
import type { StreamedSogOptions } from '../convert/write-types.js';

/** What a site has besides its scene. */
export interface PageOptions {
  /** The page's title, which also describes the scene to those who cannot see it. Default `'A 3D scene'`. */
  title?: string | undefined;
  /** Where the visitor starts, in the upright scene. `fov` is across the shorter side. Default: framed from the front. */
  camera?: Pick<PlacedCamera, 'position' | 'target' | 'fov'> | undefined;
  /** For a room: the visitor flies, and without a `camera` starts in the middle. */
  inside?: boolean | undefined;
  /** Of the page and the poster, as `'#rrggbb'`. Default `'#14161f'`. */
  background?: string | undefined;
  autoRotate?: boolean | undefined;
}

export interface PublishOptions extends PageOptions, Omit<StreamedSogOptions, 'levels'> {}
