import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { installTarball, temporaryProject } from '../../scripts/lib/install-tarball.js';
import { root } from './data.js';

export { TARBALL } from '../../scripts/lib/install-tarball.js';

const ENGINES = ['three', 'playcanvas', '@babylonjs', '@types', '@react-three', 'react'];

/** On Windows, only a junction can be made without special rights. */
export const linkFolder = (target, path) => symlinkSync(target, path, 'junction');

let project;

/**
 * A project outside the checkout that has installed the packed tarball, with the engines and their types linked beside
 * it. Each process has its own, to write in: a copy of the one that `npm test` installed, if it runs under that.
 */
export function installedPackage() {
  if (project) return project;
  project = temporaryProject();
  cpSync(process.env.SPLATPACK_INSTALLED ?? installTarball(), project, { recursive: true, verbatimSymlinks: true });
  for (const name of ENGINES) linkFolder(join(root, 'node_modules', name), join(project, 'node_modules', name));
  return project;
}
