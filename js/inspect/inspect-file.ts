import { importFeature } from '../runtime/compile.js';
import { LoadContext } from '../runtime/context.js';
import { AssetError, type Problem, plainProblem } from '../runtime/errors.js';
import { Input } from '../runtime/input.js';
import type { LoadOptions, Source } from '../runtime/options.js';
import { BOOLEAN, checkFields, type Schema, warnOfIgnored } from '../runtime/schema.js';
import { nameOf, openSource } from '../runtime/source.js';
import { jsonKind } from '../splat/containers/json-kind.js';
import { kindOf } from '../splat/formats/readers.js';
import { READ_SCHEMA } from '../splat/schema.js';
import type { InspectedProblem, Inspection, InspectOptions } from './types.js';

type Report = (problem: Problem, severity: InspectedProblem['severity']) => void;

const INSPECT_SCHEMA: Schema<InspectOptions> = { ...READ_SCHEMA, measureLoss: BOOLEAN };

/** The type that is assumed for a file until its header has been read. */
const TYPE_OF_KIND: Record<string, Inspection['type']> = { zip: 'sog', lod: 'sog', gzip: null, json: null };

async function inspectInput(
  input: Input,
  options: InspectOptions,
  inspection: Inspection,
  report: Report,
): Promise<void> {
  const signature = await kindOf(input, options);
  const kind = (signature === 'json' && (await jsonKind(input))) || signature;
  if (kind) inspection.type = kind in TYPE_OF_KIND ? TYPE_OF_KIND[kind] : (kind as Inspection['type']);
  if (kind === 'glb' || kind === 'gltf') {
    const { inspectGltfFile } = await importFeature(import('./gltf.js'));
    return inspectGltfFile(input, options, inspection, (error) => report(error, 'error'));
  }
  return (await importFeature(import('./splats.js'))).inspectSplats(input, options, inspection);
}

export async function inspectFile(source: Source, options: InspectOptions): Promise<Inspection> {
  const ignored = checkFields(options, INSPECT_SCHEMA);
  const inspection: Inspection = { type: null, version: null, bytes: 0, splats: null, gltf: null, problems: [] };
  const seen = new Set<string>();
  const report: Report = (given, severity) => {
    const problem = plainProblem(given);
    const key = JSON.stringify(problem);
    if (seen.has(key)) return;
    seen.add(key);
    inspection.problems.push({ severity, ...problem });
    if (severity === 'warning') options.onWarning?.(plainProblem(problem, nameOf(source)));
  };
  const watching: LoadOptions = {
    ...options,
    onWarning: (warning) => report(warning, 'warning'),
    onProgress(progress) {
      inspection.bytes = Math.max(progress.loaded, progress.total ?? 0);
      options.onProgress?.(progress);
    },
  };
  await warnOfIgnored(ignored, watching.onWarning);
  const context = new LoadContext(watching);
  // A strict load would stop at the first broken rule. Here each is listed.
  context.warn = (problem) => report(problem, options.strict ? 'error' : 'warning');
  try {
    const input = new Input(await openSource(source, watching), context);
    await inspectInput(input, options, inspection, report).finally(() => input.close());
  } catch (error) {
    if (!(error instanceof AssetError) || error === options.signal?.reason) throw error;
    // A 3D Tiles tileset looks like glTF until it is read.
    if (error.code === 'unknown-type' && inspection.type === 'gltf') inspection.type = null;
    report(error, 'error');
  }
  return inspection;
}
