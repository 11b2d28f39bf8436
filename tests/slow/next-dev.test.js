import { describe, test } from 'node:test';
import { BUNDLERS, makeNextProject, NEXT, useNextChecks } from '../hosts/next.js';
import { needsBrowser } from '../support/browser.js';
import { startServer } from '../support/hosts/project.js';

describe('next dev', needsBrowser(), () => {
  const check = useNextChecks();

  for (const bundler of BUNDLERS) {
    test(`with ${bundler}`, async (t) => {
      const start = (port) => [
        process.execPath,
        [NEXT, 'dev', `--${bundler}`, '--hostname', '127.0.0.1', '--port', port],
      ];
      await check(t, await startServer(t, makeNextProject(), start));
    });
  }
});
