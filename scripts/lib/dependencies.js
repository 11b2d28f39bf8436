import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { npmCommand, root, run } from './shell.js';

/**
 * Runs `npm ci` in `folder` unless every direct dependency is there at its locked version.
 * @param {string} folder relative to the project's root
 */
export function installDependencies(folder = '.') {
  const cwd = join(root, folder);
  /** @type {(path: string) => { version?: string, devDependencies: Record<string, string> }} */
  const manifest = (path) => JSON.parse(readFileSync(join(cwd, path, 'package.json'), 'utf8'));
  const installed = Object.entries(manifest('.').devDependencies).every(([name, version]) => {
    const path = join('node_modules', name);
    return existsSync(join(cwd, path)) && manifest(path).version === version.replace(/^npm:.*@/, '');
  });
  // `npm pack --json` owns stdout.
  const options = { cwd, stdio: /** @type {['ignore', 2, 2]} */ (['ignore', 2, 2]) };
  // With scripts, our own `prepare` would start a second build.
  if (!installed) run(...npmCommand(['ci', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund']), options);
}
