import { inspectGltf } from '../gltf/api/inspect.js';
import { bytesChannel } from '../runtime/channel.js';
import { importFeature } from '../runtime/compile.js';
import { AssetError, type Problem } from '../runtime/errors.js';
import type { Input } from '../runtime/input.js';
import { innerInput } from '../splat/containers/inner-input.js';
import { SPLAT_EXTENSIONS } from '../splat/formats/gltf-primitives.js';
import type { Inspection, InspectOptions } from './types.js';

/** A glTF with splats is read twice. A stream cannot be, so its files are kept in memory. */
async function rereadable(input: Input): Promise<() => Input> {
  const bytes = await input.rest();
  const companions = new Map<string, Promise<Uint8Array>>();
  const openCompanion = async (uri: string) => {
    const reading =
      companions.get(uri) ?? input.companion(uri, '').then((file) => file.rest().finally(() => file.close()));
    companions.set(uri, reading);
    return { ...bytesChannel(await reading), name: uri };
  };
  return () => innerInput({ channel: { ...bytesChannel(bytes), name: input.name }, openCompanion }, input.context);
}

export async function inspectGltfFile(
  input: Input,
  options: InspectOptions,
  inspection: Inspection,
  onError: (error: Problem) => void,
): Promise<void> {
  const reopen = await rereadable(input);
  const { type, errors, ...gltf } = await inspectGltf(reopen(), { extensions: SPLAT_EXTENSIONS });
  inspection.gltf = gltf;
  for (const error of errors) onError(error);
  if (errors.length > 0 || !gltf.extensionsUsed.some((name) => SPLAT_EXTENSIONS.includes(name))) return;
  try {
    await (await importFeature(import('./splats.js'))).inspectSplats(reopen(), options, inspection);
  } catch (error) {
    // A file may list the extension without using it.
    if (!(error instanceof AssetError && error.code === 'wrong-type')) throw error;
  } finally {
    inspection.type = type;
  }
}
