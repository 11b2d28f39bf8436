import { unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/data.js';
import { installedPackage, linkFolder } from '../support/packed.js';

/** Makes one of this folder's releases of three the one beside `installedPackage()`, and gives its path there. */
export function installThree(alias) {
  const three = join(installedPackage(), 'node_modules/three');
  unlinkSync(three);
  linkFolder(join(root, 'tests/hosts/node_modules', alias), three);
  return three;
}
