import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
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
 * The script behind a command that an installed package provides. Node runs that anywhere, while Windows would need a
 * shell for what is in node_modules/.bin.
 * @param {string} name the package
 * @param {string} command
 * @param {string} [folder] where it is installed, relative to the project's root
 */
export function toolScript(name, command, folder = '.') {
  const installed = join(root, folder, 'node_modules', name);
  const { bin } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  return join(installed, typeof bin === 'string' ? bin : bin[command]);
}

const TOOL_PACKAGES = { biome: '@biomejs/biome', tsc: 'typescript', vite: 'vite' };

/**
 * Runs a command that one of the development dependencies provides.
 * @param {keyof typeof TOOL_PACKAGES} command
 * @param {string[]} args
 */
export function runTool(command, args) {
  run(process.execPath, [toolScript(TOOL_PACKAGES[command], command), ...args]);
}

/**
 * The first of the programs `names` that is on PATH. On Windows that is an .exe, since a .bat or .cmd needs a shell.
 * @param {string[]} names
 */
export function findOnPath(names, { platform = process.platform, path = process.env.PATH ?? '' } = {}) {
  const files = platform === 'win32' ? names.map((name) => `${name}.exe`) : names;
  const folders = path.split(platform === 'win32' ? ';' : ':');
  return files.flatMap((file) => folders.map((folder) => join(folder, file))).find((file) => existsSync(file));
}

/**
 * The program and the arguments that run npm. On Windows `npm` is a .cmd, so Node is given its script.
 * @param {string[]} args
 * @returns {[string, string[]]}
 */
export function npmCommand(args, { platform = process.platform, script = process.env.npm_execpath } = {}) {
  // Other package managers set that variable too.
  if (script?.endsWith('npm-cli.js')) return [process.execPath, [script, ...args]];
  if (platform !== 'win32') return ['npm', args];
  return [process.execPath, [join(dirname(process.execPath), 'node_modules/npm/bin/npm-cli.js'), ...args]];
}

/**
 * The project's files that match Git's patterns, committed or not, relative to its root.
 * @param {string[]} patterns
 */
export function listFiles(patterns) {
  const listed = execFileSync('git', ['ls-files', '-co', '--exclude-standard', ...patterns], { cwd: root });
  return String(listed)
    .split('\n')
    .filter((file) => file && existsSync(join(root, file)));
}

/**
 * A path with forward slashes, for patterns and URLs.
 * @param {string} path
 */
export const slashed = (path) => path.replaceAll(sep, '/');

/**
 * Removes a temporary folder. A failure is only reported, since it says nothing about the work that used the folder.
 * @param {string} folder
 */
export function removeTemporaryFolder(folder) {
  // The `maxRetries` of `rmSync` does not look again for files that have appeared since it listed a folder.
  for (let triesLeft = 5; triesLeft-- > 0; ) {
    try {
      return rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    } catch (error) {
      if (triesLeft === 0) console.error(`${folder} was left behind: ${error}`);
    }
  }
}
