// Driving the demo as `npm run build:demo` leaves it, served from a subfolder as any static host might.
import { join } from 'node:path';
import { importPeer } from '../peers/index.js';
import { openHarness } from './browser.js';
import { root } from './data.js';

const { PNG } = await importPeer('pngjs');

/** A harness with the demo at /demo/. */
export const openDemo = () => openHarness({ mounts: { '/demo/': join(root, 'web-demo/dist') } });

/** Waits for the change that was just made to be on screen. */
export const settled = (page) => page.waitForSelector('#stage[aria-busy="false"]');

/** The canvas alone, on transparency. */
export async function picture(page) {
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  await settled(page);
  const style =
    'body { background: none !important } html { color-scheme: light !important } body > :not(#stage) { display: none }';
  return PNG.sync.read(await page.screenshot({ omitBackground: true, style }));
}
