import { importFeature } from '../runtime/compile.js';
import type { Source } from '../runtime/options.js';
import type { Inspection, InspectOptions } from './types.js';

export type { SparseSummary } from '../gltf/api/inspect.js';
export type * from './types.js';

/**
 * Describes any file that splatpack reads, and lists all that is wrong with it. A broken file does not reject: its
 * error is among the problems.
 *
 * @example
 * const { type, splats, problems } = await inspect('scene.spz');
 * console.log(type, splats?.count, splats?.layouts?.tight.loss?.position.worst, problems);
 */
export async function inspect(source: Source, options: InspectOptions = {}): Promise<Inspection> {
  return (await importFeature(import('./inspect-file.js'))).inspectFile(source, options);
}
