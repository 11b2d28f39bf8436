// Chooses each setting of a new site: from an option, or else from the site that it replaces, or else by default.
import type { SceneSettings } from '../element/settings/types.js';
import type { SceneJson } from './scene-json.js';
import type { PageOptions } from './types.js';

/** The options that decide each setting. */
const DECIDED_BY: Record<string, (keyof PageOptions)[] | undefined> = {
  title: ['title'],
  credit: ['credit'],
  background: ['background'],
  camera: ['camera', 'fov'],
  controls: ['inside'],
  autoRotate: ['autoRotate'],
};

const without = (settings: SceneSettings, isLeftOut: (key: string) => boolean | undefined): SceneSettings =>
  Object.fromEntries(Object.entries(settings).filter(([key]) => !isLeftOut(key)));

/** Leaves out the settings for which an option has been given. */
export const withoutGiven = (settings: SceneSettings, options: PageOptions): SceneSettings =>
  without(
    settings,
    (key) => Object.hasOwn(DECIDED_BY, key) && DECIDED_BY[key]?.some((name) => options[name] !== undefined),
  );

/** `chosen` comes from the options and the scene. `kept` has the old site's settings that still apply. */
export function joinSettings(
  chosen: SceneSettings,
  kept: SceneSettings,
  options: PageOptions,
): Pick<SceneJson, 'settings' | 'defaults'> {
  return { settings: { ...chosen, ...kept }, defaults: without(withoutGiven(chosen, options), (key) => key in kept) };
}
