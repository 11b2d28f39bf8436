// Reads the settings of a scene.json. One that is wrong is left out with a warning, and the others still apply.
import { describe, type Problem } from '../../runtime/errors.js';
import { type IgnoredKey, warnOfIgnored } from '../../runtime/schema.js';
import { isObject } from '../../runtime/values.js';
import { SETTINGS_SCHEMA } from './schema.js';
import type { CheckedSettings, SceneSettings } from './types.js';

type Warn = (warning: Problem) => void;

/** Returns the settings that pass the schema. From a list, only the invalid items are dropped. */
export function validSettings(given: unknown, warn: Warn): SceneSettings {
  const ignore = (path: string, reason: string): void =>
    warn({ code: 'invalid-property', path, message: `A setting of scene.json was ignored: ${reason}` });
  if (!isObject(given)) {
    if (given !== undefined) ignore('/settings', 'settings must be an object.');
    return {};
  }
  const knownKeys = Object.keys(SETTINGS_SCHEMA);
  const unknown: IgnoredKey[] = [];
  const passes = (key: string, value: unknown, index?: number): boolean => {
    const isItem = index !== undefined;
    try {
      SETTINGS_SCHEMA[key as keyof SceneSettings].check(value, isItem ? `${key}[${index}]` : key, unknown);
      return true;
    } catch (error) {
      ignore(isItem ? `/settings/${key}/${index}` : `/settings/${key}`, describe(error));
      return false;
    }
  };
  const settings: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(given)) {
    const isList = (key === 'views' || key === 'hotspots') && Array.isArray(value);
    if (!knownKeys.includes(key)) unknown.push([key, knownKeys, 'settings']);
    else if (isList) settings[key] = value.filter((item, index) => passes(key, [item], index));
    else if (passes(key, value)) settings[key] = value;
  }
  void warnOfIgnored(unknown, warn);
  return settings;
}

/** A file on the host of scene.json gets its query, which may be a token that every file needs. */
function resolve(uri: string | undefined, base: URL): string | undefined {
  try {
    if (uri === undefined) return undefined;
    const url = new URL(uri, base);
    if (url.origin === base.origin && base.search) url.search = base.search + url.search.replace('?', '&');
    return url.href;
  } catch {
    // An invalid URL is reported by whatever uses it, as for an attribute.
    return uri;
  }
}

/** The attribute that each setting stands for. `base` is the URL of the scene.json. */
export function attributesOf(settings: SceneSettings, base: URL): CheckedSettings['attributes'] {
  const { camera, limits } = settings;
  const pointText = (point: ArrayLike<number> | undefined) => point && Array.from(point).join(' ');
  return {
    alt: settings.title,
    poster: resolve(settings.poster, base),
    'camera-position': pointText(camera?.position),
    'camera-target': pointText(camera?.target),
    'field-of-view': camera?.fov?.toString(),
    controls: settings.controls,
    'auto-rotate': settings.autoRotate ? '' : undefined,
    voxels: resolve(settings.voxels, base),
    'eye-height': settings.eyeHeight?.toString(),
    'min-distance': limits?.minDistance?.toString(),
    'max-distance': limits?.maxDistance?.toString(),
    'min-elevation': limits?.minElevation?.toString(),
    'max-elevation': limits?.maxElevation?.toString(),
    panning: limits?.panning,
  };
}

export function readSettings(given: unknown, base: URL, warn: Warn): CheckedSettings {
  const settings = validSettings(given, warn);
  return { settings, attributes: attributesOf(settings, base) };
}
