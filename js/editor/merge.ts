// Joins the editor's changes with those that were made to the file since the editor read it.
import type { SceneSettings } from '../element/settings/types.js';

export type Side = 'editor' | 'file';

type Settings = Record<string, unknown>;

export const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Keeps each item that either side has added or changed. An item that both have changed appears twice. */
function mergeLists(base: unknown[] = [], editor: unknown[] = [], file: unknown[] = []): unknown[] {
  const isIn = (list: unknown[], item: unknown): boolean => list.some((other) => isSame(item, other));
  return [
    ...editor.filter((item) => isIn(file, item) || !isIn(base, item)),
    ...file.filter((item) => !isIn(base, item) && !isIn(editor, item)),
  ];
}

/** `conflicts` names each setting to which the two sides have given different values. There, `winner` decides. */
export function mergeSettings(base: SceneSettings, editor: SceneSettings, file: SceneSettings, winner: Side) {
  const conflicts: string[] = [];
  function mergeValues(key: string, sides: unknown[]): unknown {
    const [before, edited, present] = sides;
    if (isSame(edited, before) || isSame(edited, present)) return present;
    if (isSame(present, before)) return edited;
    if (key === 'views' || key === 'hotspots') return mergeLists(...(sides as unknown[][]));
    if (key === 'limits') return mergeObjects(...(sides as Settings[]));
    conflicts.push(key);
    return winner === 'editor' ? edited : present;
  }
  function mergeObjects(...sides: (object | undefined)[]): Settings {
    const keys = Object.keys(Object.assign({}, ...sides));
    const valuesOf = (key: string): unknown[] => sides.map((side) => Object(side)[key]);
    return Object.fromEntries(keys.map((key) => [key, mergeValues(key, valuesOf(key))]));
  }
  return { settings: mergeObjects(base, editor, file) as SceneSettings, conflicts };
}
