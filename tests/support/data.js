import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** The folder of real files that others made. They are read in place, and are not part of the project. */
export const dataFolder = resolve(root, process.env.SPLATPACK_DATA ?? '../shared/data');

export const dataPath = (path) => join(dataFolder, path);

/** Options for a test that cannot run without something. It skips and says why; in CI its file fails instead. */
export function requires(present, reason) {
  if (present) return {};
  if (process.env.CI) throw new Error(`A test would be skipped: ${reason}`);
  return { skip: reason };
}

/** `test('…', needsData(), () => …)` */
export const needsData = () =>
  requires(existsSync(dataFolder), `no sample files in ${dataFolder}; set SPLATPACK_DATA to their folder`);
