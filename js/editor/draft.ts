// The settings that are being edited, and the saving of them.
import type { Hotspot, SceneSettings, View } from '../element/settings/types.js';
import { isSame, mergeSettings, type Side } from './merge.js';
import { SETTINGS_PATH } from './page.js';

/** The panel changes these in place. */
export interface DraftSettings extends SceneSettings {
  views?: View[];
  hotspots?: Hotspot[];
}

export type SaveResult =
  | { outcome: 'saved' }
  /** The file had other changes. They are in the draft now, which has not been saved yet. */
  | { outcome: 'merged' }
  /** Nothing has changed, because the owner must first choose which side wins. */
  | { outcome: 'conflict'; keys: string[] };

const NO_SERVER = 'The server does not answer. Your changes are still on this page.';

/** A copy without the members that are `undefined`. */
const copyOf = (settings: SceneSettings): DraftSettings => JSON.parse(JSON.stringify(settings));

export class Draft {
  settings: DraftSettings;
  /** The settings as the file had them when it was last read or written. */
  #saved: SceneSettings;

  constructor(saved: SceneSettings) {
    this.#saved = saved;
    this.settings = copyOf(saved);
  }

  get isChanged(): boolean {
    return !isSame(this.settings, this.#saved);
  }

  /** `winner` settles conflicts with the file. Rejects with a message for the owner if the server refuses. */
  async save(winner?: Side): Promise<SaveResult> {
    const response = await fetch(SETTINGS_PATH, {
      method: 'PUT',
      headers: { authorization: `Bearer ${location.hash.slice(1)}`, 'content-type': 'application/json' },
      body: JSON.stringify({ expected: this.#saved, settings: this.settings }),
    }).catch((cause) => Promise.reject(new Error(NO_SERVER, { cause })));
    const { settings: present, message } = await response.json();
    if (!present) throw new Error(message);
    if (!response.ok) {
      const { settings, conflicts } = mergeSettings(this.#saved, this.settings, present, winner ?? 'editor');
      if (conflicts.length > 0 && !winner) return { outcome: 'conflict', keys: conflicts };
      this.settings = copyOf(settings);
    }
    this.#saved = present;
    return { outcome: response.ok ? 'saved' : 'merged' };
  }
}
