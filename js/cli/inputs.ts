// What a command must know of its inputs before it starts on them.
import { createReadStream, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { AssetError, type Source } from '../node/index.js';
import { localPath } from '../node/local-file.js';
import { expectArgument } from '../runtime/errors.js';
import { withInput } from '../runtime/input.js';
import { nameOf } from '../runtime/source.js';
import type { Arguments } from './arguments.js';

const assetJson = () => import('./asset-json.js');

function isPipe(path: string): boolean {
  try {
    return statSync(path).isFIFO();
  } catch {
    // The path is a URL, or the command will report the error later.
    return false;
  }
}

/** Whether a file is one of the inputs, even under another name or through a link. */
export function isAmong(path: string, inputs: readonly string[]): boolean {
  const identityOf = (local: string | undefined): string | undefined => {
    const stats = local === undefined ? undefined : statSync(local, { bigint: true, throwIfNoEntry: false });
    return stats && `${stats.dev} ${stats.ino}`;
  };
  const identity = identityOf(path);
  return identity !== undefined && inputs.some((input) => identityOf(localPath(input)) === identity);
}

/** An input's name without its ending or, for a scene that is a folder, the folder's name. */
export function stemOf(input: string): string {
  const path = localPath(input);
  const whole = path === undefined ? nameOf(input) : resolve(path);
  const folder = whole.replace(/[/\\](lod-meta|meta|scene)\.json$/i, '');
  return folder === whole ? basename(whole).replace(/(\.compressed)?\.\w+$/i, '') : basename(folder);
}

/** A pipe can be read only once, so its bytes are kept. */
export async function rereadable(path: string): Promise<Source> {
  return isPipe(path) ? new File(await createReadStream(path).toArray(), basename(path)) : path;
}

/** Whether an input that is to become a GLB is a glTF without splats. */
export async function isModel(source: Source): Promise<boolean> {
  return (await withInput(source, {}, (await assetJson()).readAssetJson))?.isModel ?? false;
}

/** Also true for a file that cannot be read, so that the read error is reported instead of a wrong flag. */
export async function hasLevels(path: string): Promise<boolean> {
  if (isPipe(path)) return false;
  if (/\.ssog$/i.test(path)) return true;
  try {
    return (await withInput(path, {}, (await assetJson()).assetKind)) === 'lod';
  } catch (error) {
    if (error instanceof AssetError) return true;
    throw error;
  }
}

/** Rejects the flags that select a level, unless one of the files has levels. */
export async function expectLevels(args: Arguments, paths: string[]): Promise<void> {
  const flag = (['lod', 'no-environment'] as const).find((name) => args.has(name));
  expectArgument(
    !flag || (await Promise.all(paths.map(hasLevels))).includes(true),
    `--${flag} applies only to a lod-meta.json or a scene.json.`,
  );
}
