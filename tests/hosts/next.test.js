import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needsBrowser } from '../support/browser.js';
import { runIn, startServer } from '../support/hosts/project.js';
import { BUNDLERS, makeNextProject, NEXT, useNextChecks } from './next.js';

describe('next build', needsBrowser(), () => {
  const check = useNextChecks();

  for (const bundler of BUNDLERS) {
    test(`with ${bundler}`, async (t) => {
      const project = makeNextProject();
      const { stdout, stderr } = await runIn(project, process.execPath, [NEXT, 'build', `--${bundler}`]);
      assert.doesNotMatch(stdout + stderr, /node_modules.splatpack/, 'a warning names our code');
      const start = (port) => [process.execPath, [NEXT, 'start', '--hostname', '127.0.0.1', '--port', port]];
      await check(t, await startServer(t, project, start));
    });
  }
});
