// The text of a scene.json, and which of its settings a person has chosen.
import type { SceneSettings } from '../element/settings/types.js';
import { isObject } from '../runtime/values.js';

export interface SceneJson {
  splatpack: number;
  settings?: SceneSettings;
  /** The values that `publish` chose. A setting that differs from its entry here was set by the site's owner. */
  defaults?: SceneSettings;
  data: unknown;
}

/** Formats the settings for a person to edit, with each point on one line. The other members are compact. */
export function sceneJsonText({ splatpack, settings = {}, ...others }: SceneJson): string {
  const laidOut = JSON.stringify({ splatpack, settings }, null, 2)
    // A string cannot hold a raw line break, so this matches only a list of numbers.
    .replace(/\[\n[-+\d.e,\s]*\]/g, (list) => JSON.stringify(JSON.parse(list)).replaceAll(',', ', '))
    .slice(0, -'\n}'.length);
  const members = Object.entries(others).map(([key, value]) => `  ${JSON.stringify(key)}: ${JSON.stringify(value)}`);
  return `${[laidOut, ...members].join(',\n')}\n}\n`;
}

/** The settings that came from a flag, from the editor or from an edit by hand. They have not been checked. */
export function authoredSettings({ settings, defaults }: SceneJson): SceneSettings {
  const isAuthored = ([key, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(Object(defaults)[key]);
  return Object.fromEntries(Object.entries(isObject(settings) ? settings : {}).filter(isAuthored));
}
