// The releases that `npm run freeze` has recorded.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/data.js';

export const releasesFolder = join(root, 'tests/fixtures/releases');

/** Each is named by its commit. `record(name)` reads one of its JSON files. */
export const releases = readdirSync(releasesFolder).map((name) => {
  const folder = join(releasesFolder, name);
  return { name, folder, record: (record) => JSON.parse(readFileSync(join(folder, `${record}.json`), 'utf8')) };
});
