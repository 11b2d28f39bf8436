import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, realpathSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from './data.js';

/** The tarball's name in the project that `installedPackage` makes. */
export const TARBALL = 'splatpack.tgz';

const ENGINES = ['three', 'playcanvas', '@babylonjs', '@types'];

let project;

/**
 * A project outside the checkout that has installed the packed tarball, as a user would. The engines and their types
 * are linked beside it. It is made once for each process, and removed when that ends.
 */
export function installedPackage() {
  if (project) return project;
  project = realpathSync(mkdtempSync(join(tmpdir(), 'splatpack-user-')));
  process.on('exit', () => rmSync(project, { recursive: true, force: true }));
  const npm = (cwd, ...args) => execFileSync('npm', [...args, '--ignore-scripts'], { cwd, stdio: 'pipe' });
  npm(root, 'pack', '--pack-destination', project);
  renameSync(join(project, readdirSync(project)[0]), join(project, TARBALL));
  writeFileSync(join(project, 'package.json'), '{ "name": "user", "private": true, "type": "module" }');
  npm(project, 'install', '--offline', `./${TARBALL}`);
  for (const name of ENGINES) symlinkSync(join(root, 'node_modules', name), join(project, 'node_modules', name));
  return project;
}
