// Driving the demo as `npm run build:demo` leaves it, served from a subfolder as any static host might.
import { join } from 'node:path';
import { importPeer } from '../peers/index.js';
import { openHarness } from './browser.js';
import { root } from './data.js';

const { PNG } = await importPeer('pngjs');

/** A harness with the demo at /demo/. */
export const openDemo = (intercept) => openHarness({ mounts: { '/demo/': join(root, 'web-demo/dist') }, intercept });

/** Waits for the change that was just made to be on screen. */
export const settled = (page) => page.waitForSelector('main[aria-busy="false"]');

const CANVAS_ALONE = `
  body { background: none !important } html { color-scheme: light !important }
  .hint, ::part(buttons), ::part(progress) { visibility: hidden }`;

/** The stage's canvas alone, on transparency. */
export async function picture(page) {
  await settled(page);
  await page.$eval('#viewer', (viewer) => viewer.settled());
  const clip = await page.locator('main').boundingBox();
  return PNG.sync.read(await page.screenshot({ omitBackground: true, style: CANVAS_ALONE, clip }));
}

/** The pixels that pass `test(r, g, b)` among those that are covered, as [x, y]. */
export function covered({ data, width }, passes = () => true) {
  const points = [];
  for (let i = 0; i < data.length; i += 4) {
    if (data[i + 3] > 128 && passes(data[i], data[i + 1], data[i + 2]))
      points.push([(i / 4) % width, Math.floor(i / 4 / width)]);
  }
  return points;
}

/** How much of what is covered lies in the lower half of its own extent. */
export function lowerShare(image) {
  const rows = covered(image).map(([, y]) => y);
  return rows.filter((y) => y > (rows[0] + rows.at(-1)) / 2).length / rows.length;
}

/** The panel's figures, read in one step, since the page replaces the list after each frame. */
export const stats = (page) =>
  page.$eval('#stats', (list) =>
    Object.fromEntries(
      [...list.querySelectorAll('dt')].map((name) => [name.textContent, name.nextSibling.textContent]),
    ),
  );

/** Drops files, which are given by name, on the page. */
export function drop(page, files) {
  return page.evaluate(
    (named) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of named)
        dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], name));
      dispatchEvent(new DragEvent('drop', { dataTransfer, cancelable: true }));
    },
    Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString('base64')]),
  );
}
