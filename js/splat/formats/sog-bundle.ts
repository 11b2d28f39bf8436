// A ZIP archive of a meta.json and its images (.sog), or of a whole streamed SOG (.ssog).
import { AssetError, quote } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { Archive } from '../containers/archive.js';
import { checkJsonSize } from '../containers/json.js';
import type { SogFiles } from './sog-file.js';

/** The index of a large scene is megabytes of JSON, which deflates to about a fifth. */
const MAX_INDEX_RATIO = 32;

/** Files that identify other kinds of splat archive, with advice for each. */
const OTHER_CONTENTS: readonly (readonly [file: RegExp, advice: string])[] = [
  [/^tileset\.json$/i, 'a 3D Tiles tileset, which splatpack does not read. Load one of its GLB files'],
  [/\.lcc2?$/i, 'an LCC index, which splatpack does not read. Convert it with splat-transform'],
  [/\.(ply|spz|k?splat|sog|glb|gltf)$/i, 'which can be loaded once you unpack it'],
];

function describeContents(archive: Archive): string {
  for (const [file, advice] of OTHER_CONTENTS) {
    const entry = archive.outermost(file);
    if (entry) return `It holds ${quote(entry.name)}, ${advice}.`;
  }
  return 'Unpack it.';
}

/** Returns the files of a SOG, or the index of a streamed SOG. */
export async function openBundle(input: Input): Promise<SogFiles | Input> {
  const { context } = input;
  const archive = new Archive(await input.rest(), context);
  const meta = archive.outermost(/^meta\.json$/i);
  const index = archive.outermost(meta ? /^lod-meta\.json$/i : /^(lod-meta|scene)\.json$/i);
  if (index) {
    checkJsonSize(index.size, context);
    return archive.open(index, MAX_INDEX_RATIO);
  }
  if (!meta) {
    const message = `The file is a ZIP archive without a meta.json, so not a SOG. ${describeContents(archive)}`;
    throw new AssetError('unknown-type', '', message);
  }
  checkJsonSize(meta.size, context);
  return {
    meta: await archive.readVerified(meta, 1),
    archive: archive.bytes,
    async read({ name, path }, checkSize) {
      const entry = archive.find(meta, name, path);
      checkSize(entry.size);
      const stored = await archive.read(entry);
      return { bytes: stored.bytes, stored };
    },
  };
}
