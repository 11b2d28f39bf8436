import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { npmCommand, removeTemporaryFolder, root } from './shell.js';

/** The tarball's name in the project that `installTarball` makes. */
export const TARBALL = 'splatpack.tgz';

/** An empty folder outside the checkout, which is removed when this process ends. */
export function temporaryProject() {
  const project = realpathSync(mkdtempSync(join(tmpdir(), 'splatpack-user-')));
  process.on('exit', () => removeTemporaryFolder(project));
  return project;
}

/** @type {(cwd: string, ...args: string[]) => Buffer} */
const npm = (cwd, ...args) => execFileSync(...npmCommand([...args, '--ignore-scripts']), { cwd, stdio: 'pipe' });

/** Packs the package, and installs it as a user would. npm 10 builds dist/ again as it packs. */
export function installTarball() {
  const project = temporaryProject();
  npm(root, 'pack', '--pack-destination', project);
  renameSync(join(project, readdirSync(project)[0]), join(project, TARBALL));
  writeFileSync(join(project, 'package.json'), '{ "name": "user", "private": true, "type": "module" }');
  npm(project, 'install', '--offline', `./${TARBALL}`);
  return project;
}
