// The scene.json of a site on disk: reading it, and replacing its settings.
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { SETTINGS_SCHEMA } from '../element/settings/schema.js';
import type { SceneSettings } from '../element/settings/types.js';
import { type SceneJson, sceneJsonText } from '../publish/scene-json.js';
import { ArgumentError, AssetError, describe, expectArgument, quote } from '../runtime/errors.js';
import { checkFields } from '../runtime/schema.js';
import { isObject } from '../runtime/values.js';
import { lockFolder } from './folder-lock.js';
import { StagedFile } from './staged-file.js';

export function readSceneJson(path: string): SceneJson {
  const text = new TextDecoder().decode(readFileSync(path));
  try {
    const json: unknown = JSON.parse(text);
    if (isObject(json) && 'splatpack' in json) return json as unknown as SceneJson;
    throw new Error('It has no member "splatpack".');
  } catch (cause) {
    const reason = describe(cause).replace(/\.?$/, '.');
    const message = `${quote(path)} cannot be read as a site's scene.json. ${reason} Correct it, or delete it.`;
    throw new AssetError('invalid-json', '', message, { cause });
  }
}

/** Throws if a setting is invalid. Returns the names of unknown settings. */
function checkSettings(settings: unknown): string[] {
  expectArgument(isObject(settings), 'settings must be an object.');
  return checkFields(settings, SETTINGS_SCHEMA, 'settings').map(([key, , path]) => `${path}.${key}`);
}

/** Reads the file's settings. An invalid one is an error, since the editor could neither show it nor save it. */
export function readSettings(path: string, { settings = {} } = readSceneJson(path)): SceneSettings {
  try {
    checkSettings(settings);
    return settings;
  } catch (cause) {
    if (!(cause instanceof ArgumentError)) throw cause;
    throw new AssetError('invalid-property', '', `In ${quote(path)}, ${cause.message} Correct it there first.`);
  }
}

/**
 * Atomically replaces the file's settings if they still equal `expected`, and leaves its other members unchanged.
 * Returns the settings that the file has afterwards, and whether they are the new ones.
 */
export function replaceSettings(path: string, expected: unknown, settings: unknown) {
  const unknownKeys = checkSettings(settings);
  // While `publish` runs, the folder is locked, and this fails.
  const unlock = lockFolder(dirname(path));
  let file: StagedFile | undefined;
  try {
    const json = readSceneJson(path);
    const present = readSettings(path, json);
    if (!isDeepStrictEqual(present, expected)) return { isSaved: false, settings: present };
    // Unknown keys that a later release wrote are kept, but no unknown key may be added.
    const tolerated = checkSettings(present);
    const added = unknownKeys.find((key) => !tolerated.includes(key));
    expectArgument(added === undefined, `${quote(added ?? '')} is not a setting.`);
    file = new StagedFile(path);
    file.append(sceneJsonText({ ...json, settings: settings as SceneSettings }));
    file.commit();
    return { isSaved: true, settings };
  } finally {
    file?.discard();
    unlock();
  }
}
