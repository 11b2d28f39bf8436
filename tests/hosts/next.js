// Next.js with no configuration: a page that is rendered on the server, and a route.
import assert from 'node:assert/strict';
import { toolScript } from '../../scripts/lib/shell.js';
import { fetchJson, makeProject } from '../support/hosts/project.js';
import { assertPageWorks, assertShowsScene, useBrowserAndScene } from '../support/hosts/scene.js';

export const NEXT = toolScript('next', 'next', 'tests/hosts');
export const BUNDLERS = ['turbopack', 'webpack'];

export const makeNextProject = () => makeProject('tests/hosts', 'tests/hosts/next');

/** For the suite that calls it: a function that checks the app at a URL. */
export function useNextChecks() {
  const shared = useBrowserAndScene();

  return async (t, url) => {
    await t.test('a route reads every type and writes a SOG', async () => {
      assert.deepEqual(await fetchJson(`${url}/api/convert?files=${shared.scene.url}`), shared.scene.all);
    });
    await t.test('a page does so too, and draws, by itself and through useLoader', async () => {
      assert.match(await (await fetch(url)).text(), /<h1>Rendered on the server/);
      assertShowsScene((await assertPageWorks(shared.browser, url, shared.scene)).inThree);
    });
  };
}
