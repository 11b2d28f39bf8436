import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** @type {(message: string) => never} */
export const fail = (message) => {
  console.error(message);
  process.exit(1);
};

/**
 * Runs a command from the project's root, and ends this process if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(command, args, options = {}) {
  const { status, error, stdout } = spawnSync(command, args, { cwd: root, stdio: 'inherit', ...options });
  if (status !== 0) fail(`${stdout ?? ''}Failed: ${command} ${args.join(' ').slice(0, 200)} ${error?.message ?? ''}`);
}

/**
 * Runs a command that one of the development dependencies provides.
 * @param {string} name
 * @param {string[]} args
 */
export function runTool(name, args) {
  run(join(root, 'node_modules/.bin', name), args);
}

/**
 * The first of `names` that is on PATH.
 * @param {string[]} names
 */
export function findOnPath(names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}
