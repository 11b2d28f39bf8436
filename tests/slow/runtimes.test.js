// Deno and Bun take the package's entries for Node.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { installPrefixes, programFolders } from '../../scripts/lib/conda.js';
import { findOnPath, root } from '../../scripts/lib/shell.js';
import { makeProject, runIn, writeFiles } from '../support/hosts/project.js';
import { serveScene } from '../support/hosts/scene.js';

const [prefix] = installPrefixes([join(root, 'tests/slow/runtimes.yml')], 'Deno and Bun');

/** Neither may fetch a package, and Deno may reach only the scene. */
const ARGUMENTS = {
  deno: ({ host }) => [
    'run',
    '--no-remote',
    '--no-lock',
    '--node-modules-dir=manual',
    '--allow-read',
    `--allow-net=${host}`,
  ],
  bun: () => ['--no-install'],
};

for (const [name, argumentsFor] of Object.entries(ARGUMENTS)) {
  test(`${name} reads and writes to the bytes that Node gives, in workers too, and then exits`, async (t) => {
    const program = programFolders(prefix)
      .map((path) => findOnPath([name], { path }))
      .find(Boolean);
    const project = makeProject('tests/slow');
    const scene = await serveScene();
    t.after(scene.close);
    writeFiles(project, {
      'local.sog': scene.files['scene.sog'],
      'user.js': `
        import { loadSplats } from 'splatpack';
        import { convertAll } from './shared/convert.js';
        const { count } = await loadSplats('local.sog');
        console.log(JSON.stringify([count, await convertAll('${scene.url}')]));`,
    });
    const caches = { DENO_DIR: join(project, 'cache'), BUN_RUNTIME_TRANSPILER_CACHE_PATH: '0' };
    const { stdout } = await runIn(project, program, [...argumentsFor(new URL(scene.url)), 'user.js'], caches);
    assert.deepEqual(JSON.parse(stdout), [scene.converted.inspected, scene.all]);
    t.diagnostic((await runIn(project, program, ['--version'], caches)).stdout.split('\n')[0]);
  });
}
