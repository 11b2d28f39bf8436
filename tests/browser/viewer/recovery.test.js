// <splat-viewer> when its own files hang or fail, and when a host gives wrong answers for a while.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { needsBrowser } from '../../support/browser.js';
import { samplePath, sampleUrl } from '../../support/samples.js';
import { serve } from '../../support/server.js';
import {
  hang,
  inViewer,
  STREAMED,
  sourceOnShow,
  status,
  TOY,
  tag,
  usePages,
  waitingMessage,
  withinTenSeconds,
} from './support.js';

const OTHER = sampleUrl('toy.ply');

describe('<splat-viewer> recovers', needsBrowser(), () => {
  const { open, intercept, interceptOnce, timesAsked } = usePages();

  for (const file of ['wasm/lod.wasm', 'web-worker/start.js', 'web-worker/sog.js', 'web-worker/sort.js']) {
    test(`says within ten seconds that it waits for ${file}, and asks again`, async (t) => {
      // The scene's bytes arrive without the sort worker, and the ten seconds count from its last byte.
      const isSort = file.endsWith('sort.js');
      const src = isSort ? OTHER : STREAMED;
      const page = await open(t, tag('backend="webgl2"'));
      await page.clock.install();
      // Each worker asks for its scripts, so all that ask now must hang.
      const restore = intercept(t, new RegExp(file), hang);
      const othersArrived = page.waitForRequest(new RegExp(file)).then(() => pause(500));
      await inViewer(page, (viewer, src) => viewer.setAttribute('src', src), src);
      await othersArrived;
      if (isSort) await page.waitForFunction((bar) => bar.value === 1, await page.locator('progress').elementHandle());
      await withinTenSeconds(page, waitingMessage(page));
      restore();
      await page.clock.runFor(4000);
      assert.equal(await sourceOnShow(page), src);
    });
  }

  for (const [file, src] of [
    ['start.js', OTHER],
    ['sog.js', TOY],
    ['sog.js', STREAMED],
  ]) {
    test(`shows ${src} after a 503 for the worker's ${file}`, async (t) => {
      const refused = interceptOnce(t, new RegExp(`web-worker/${file}`), status(503));
      const page = await open(t, tag(`src="${src}" backend="webgl2"`));
      await refused;
      assert.equal(await sourceOnShow(page), src);
    });
  }

  test('waits as long as Retry-After asks', async (t) => {
    const page = await open(t, tag('backend="webgl2"'));
    await page.clock.install();
    const refused = interceptOnce(t, /toy\.ply/, (response) => response.writeHead(429, { 'retry-after': 600 }).end());
    await inViewer(page, (viewer, src) => viewer.setAttribute('src', src), OTHER);
    await refused;
    await waitingMessage(page).waitFor();
    assert.equal(timesAsked(OTHER), 1);
    await page.clock.fastForward(600_000);
    assert.equal(await sourceOnShow(page), OTHER);
  });

  const WRONG_ANSWERS = {
    'its index.html': [200, { 'content-type': 'text/html', 'access-control-allow-origin': '*' }, /an HTML or XML page/],
    'an error page without CORS': [502, {}, /no CORS header/],
  };
  for (const [name, [code, headers, words]] of Object.entries(WRONG_ANSWERS)) {
    test(`says that a host answers with ${name}, and recovers when that ends`, async (t) => {
      let isWrong = true;
      const host = await serve(
        { '/': samplePath('') },
        {
          headers: { 'access-control-allow-origin': '*' },
          intercept: (_, response) =>
            isWrong && response.writeHead(code, { ...headers, 'cache-control': 'max-age=600' }).end('<!doctype html>'),
        },
      );
      t.after(host.close);
      const page = await open(t, tag(`src="${host.url}/toy.ply" backend="webgl2"`));
      await page.getByText(words).waitFor();
      isWrong = false;
      await page.getByText(words).waitFor({ state: 'hidden' });
      assert.equal(await sourceOnShow(page), `${host.url}/toy.ply`);
    });
  }
});
