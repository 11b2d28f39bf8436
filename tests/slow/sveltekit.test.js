import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { toolScript } from '../../scripts/lib/shell.js';
import { needsBrowser } from '../support/browser.js';
import { fetchJson, makeProject, runIn, startServer, writeFiles } from '../support/hosts/project.js';
import { assertPageWorks, useBrowserAndScene } from '../support/hosts/scene.js';

const VITE = toolScript('vite', 'vite', 'tests/slow');

describe('SvelteKit', needsBrowser(), () => {
  const shared = useBrowserAndScene();

  function makeApp() {
    const project = makeProject('tests/slow', 'tests/slow/sveltekit');
    renameSync(join(project, 'shared'), join(project, 'src/shared'));
    return project;
  }

  async function assertWorks(url) {
    assert.deepEqual(await fetchJson(`${url}/convert?files=${shared.scene.url}`), shared.scene.all);
    assert.match(await (await fetch(url)).text(), /<h1>Rendered on the server/);
    await assertPageWorks(shared.browser, url, shared.scene);
  }

  test('in development', async (t) => {
    const start = (port) => [process.execPath, [VITE, 'dev', '--host', '127.0.0.1', '--port', port]];
    await assertWorks(await startServer(t, makeApp(), start));
  });

  // The adapter bundles the one kind into its server, and leaves the other installed.
  for (const kind of ['dependencies', 'devDependencies']) {
    test(`built for Node, with splatpack among the ${kind}`, async (t) => {
      const project = makeApp();
      writeFiles(project, { 'package.json': JSON.stringify({ type: 'module', [kind]: { splatpack: '*' } }) });
      await runIn(project, process.execPath, [VITE, 'build']);
      const start = (port) => [process.execPath, ['build'], { HOST: '127.0.0.1', PORT: port }];
      await assertWorks(await startServer(t, project, start));
    });
  }
});
