import type { PlacedCamera } from '../convert/picture-types.js';
import type { StreamedSogOptions } from '../convert/write-types.js';

/** What a site has besides its scene. */
export interface PageOptions {
  /** The page's title, which is also the scene's description for screen readers. Default `'A 3D scene'`. */
  title?: string | undefined;
  /** Shown in a corner of the page. The scene's own comments and extras are never published. */
  credit?: string | undefined;
  /** Where the visitor starts, in the upright scene. `fov` is across the shorter side. Default: the survey's. */
  camera?: Pick<PlacedCamera, 'position' | 'target' | 'fov'> | undefined;
  /** `true` treats the scene as a place, which the visitor walks, and `false` as an object. Default: detected. */
  inside?: boolean | undefined;
  /** Without a `camera`: the start's field of view across the shorter side. Default: 45 for an object, 65 in a place. */
  fov?: number | undefined;
  /** The background of the page and the poster, as `'#rrggbb'`. Default `'#14161f'`. */
  background?: string | undefined;
  autoRotate?: boolean | undefined;
}

export interface PublishOptions extends PageOptions, Omit<StreamedSogOptions, 'levels'> {
  /** The most bytes that a visitor downloads besides the viewer's code. The scene is simplified and rounded to fit. */
  maxBytes?: number | undefined;
}
