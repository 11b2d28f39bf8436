import { importFeature } from '../../runtime/compile.js';
import type { Input } from '../../runtime/input.js';
import { jsonKind } from '../containers/json-kind.js';
import type { SplatReader } from '../reader.js';

/** Chooses the reader for a JSON file by its keys. */
export async function jsonReader(input: Input): Promise<SplatReader | undefined> {
  const kind = await jsonKind(input);
  if (kind === 'sog') return (await importFeature(import('./sog.js'))).reader;
  if (kind === 'lod') return (await importFeature(import('./lod.js'))).reader;
  return kind && (await importFeature(import('./gltf.js'))).reader;
}
