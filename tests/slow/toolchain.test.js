// Only that conda-forge has packages that fit together. Nothing is installed or run.
import assert from 'node:assert/strict';
import { basename, join } from 'node:path';
import { describe, test } from 'node:test';
import { temporaryProject } from '../../scripts/lib/install-tarball.js';
import { findOnPath } from '../../scripts/lib/shell.js';
import { ENVIRONMENT_FILES } from '../../scripts/lib/toolchain.js';
import { requires } from '../support/data.js';
import { runIn } from '../support/hosts/project.js';

const micromamba = findOnPath(['micromamba']);

/** What the solver cannot learn from this machine. */
const SYSTEMS = { 'linux-64': {}, 'osx-arm64': { CONDA_OVERRIDE_OSX: '13.0' }, 'win-64': { CONDA_OVERRIDE_WIN: '10' } };

describe('the toolchain', requires(micromamba, 'no micromamba'), () => {
  for (const [platform, system] of Object.entries(SYSTEMS)) {
    const folder = temporaryProject();
    const args = ['create', '--dry-run', '--json', '--platform', platform, '--prefix', join(folder, 'prefix')];
    const solve = (...specs) => runIn(folder, micromamba, [...args, ...specs], system);

    for (const file of ENVIRONMENT_FILES) {
      test(`${basename(file)} solves for ${platform}`, async (t) => {
        const isMirrored = await solve('--channel', 'conda-forge', 'cmake').catch(() => false);
        if (!isMirrored) return t.skip(`this mirror of conda-forge lacks ${platform}: not even CMake solves`);
        const { actions } = JSON.parse((await solve('--file', file)).stdout);
        const platforms = new Set(actions.LINK.map(({ subdir }) => subdir));
        platforms.delete('noarch');
        assert.deepEqual([...platforms], [platform]);
      });
    }
  }
});
