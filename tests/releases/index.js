// The releases that `npm run freeze` has recorded.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/data.js';

export const releasesFolder = join(root, 'tests/fixtures/releases');

/** Each is named by its commit. `record(name)` reads one of its JSON files. One that could publish has a `site`. */
export const releases = readdirSync(releasesFolder).map((name) => {
  const folder = join(releasesFolder, name);
  const record = (file) => JSON.parse(readFileSync(join(folder, `${file}.json`), 'utf8'));
  return { name, folder, record, site: existsSync(join(folder, 'site.json')) ? record('site') : null };
});

/** Gathers all that `find(release)` gives or yields, for each release in turn. */
export async function findInReleases(find) {
  const found = [];
  for (const release of releases) for await (const one of find(release)) found.push(one);
  return found;
}
