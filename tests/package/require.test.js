import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../support/data.js';
import { runIn, writeFiles } from '../support/hosts/project.js';
import { serveScene } from '../support/hosts/scene.js';
import { installedPackage } from '../support/packed.js';

test('require() gives what import does, and that reads and writes, in workers too', async (t) => {
  const project = installedPackage();
  const scene = await serveScene();
  t.after(scene.close);
  cpSync(join(root, 'tests/support/hosts/app'), project, { recursive: true });
  writeFiles(project, {
    'user.cjs': `
      const assert = require('node:assert');
      const entries = Object.keys(require('splatpack/package.json').exports).filter((path) => !/[*]|json/.test(path));
      const required = entries.map((path) => require('splatpack' + path.slice(1)));
      (async () => {
        for (const [i, path] of entries.entries()) assert.deepEqual({ ...required[i] }, { ...(await import('splatpack' + path.slice(1))) });
        console.log(JSON.stringify(await require('./convert.js').convertAll(process.argv[2])));
      })();`,
  });
  const { stdout } = await runIn(project, process.execPath, ['user.cjs', scene.url]);
  assert.deepEqual(JSON.parse(stdout), scene.all);
});
