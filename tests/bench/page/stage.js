// What both passes of the page benchmark need: a host, a browser, and a way to have a contender show a scene.
import { basename, join } from 'node:path';
import { inspect } from 'splatpack';
import { root } from '../../support/data.js';
import { chooseBrowser } from '../browser.js';
import { benchPath } from '../measure.js';
import { buildPage } from './build.js';
import { host, preload } from './host.js';

export const DRIVER = '/tests/bench/page/driver.js';

/** Each contender's page is at the root of a host of its own, which is where Vite expects it. */
export async function openStage(contenders, browserOptions) {
  const shared = { '/tests/': join(root, 'tests'), '/scenes/': benchPath('.') };
  const hosts = new Map();
  for (const contender of contenders)
    hosts.set(contender, await host({ ...shared, '/': await buildPage(contender.page, contender.packageFolder) }));
  const browser = await chooseBrowser(browserOptions, [...hosts.values()][0].url);

  /** Adds `count` and `url` to a row of the table of scenes. */
  async function prepare(scene) {
    const path = await scene.path();
    preload(path);
    return { ...scene, count: (await inspect(path)).splats.count, url: `/scenes/${basename(path)}` };
  }

  /** Gives the load's result with its `page`, which the caller closes; or an `excuse`, in words. */
  async function show(contender, { type, url, count }, settings) {
    if (contender.cannotRead === type) return { excuse: `cannot read ${type.toUpperCase()}` };
    const page = await browser.open(hosts.get(contender).url);
    try {
      const { options } = contender;
      const result = await page.call(DRIVER, 'load', {
        url,
        count,
        options,
        skipDraws: browser.isSoftware,
        ...settings,
      });
      if (result.adapter) browser.checkAdapter(result.adapter);
      return { ...result, page };
    } catch (error) {
      await page.close();
      console.error(`${contender.name} failed on ${url}: ${error.message}`);
      process.exitCode = 1;
      return { excuse: 'FAILED' };
    }
  }

  function close() {
    for (const one of hosts.values()) one.close();
  }

  return { browser, prepare, show, close };
}
