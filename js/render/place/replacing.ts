import type { AddOptions, Placement } from '../base/types.js';

export const replaced = new WeakMap<AddOptions, Placement | undefined>();

/**
 * Marks the options of an `add` that loads a removed placement's source again, as on a new renderer after a lost device.
 * The new placement has the states, updates and uniforms of the old one from its first frame.
 */
export function replacing(previous: Placement | undefined, options: AddOptions): AddOptions {
  replaced.set(options, previous);
  return options;
}
