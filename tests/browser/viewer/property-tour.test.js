// The manual's property tour, on generated rooms that are published with no flags.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { writeSplats } from 'splatpack';
import { splatpack } from '../../node/cli/support.js';
import { blocks } from '../../node/manual/pages.js';
import { scratchFolder } from '../../node/write/support.js';
import { needsBrowser, screenshotPath } from '../../support/browser.js';
import { building, sceneOf } from '../../support/places.js';
import { first, inViewer, poseOf, settled, TOUCH, usePages } from './support.js';

const folder = scratchFolder();
const VIEWS = [
  { name: 'Hall', position: [1.5, 1.6, 3], target: [4, 1.4, 1] },
  { name: 'Kitchen', position: [5, 1.6, 5], target: [7, 1, 6] },
];
const SCREENS = {
  desktop: { viewport: { width: 640, height: 400 } },
  phone: { viewport: { width: 320, height: 560 }, ...TOUCH },
};

describe("the manual's property tour", needsBrowser(), () => {
  const { open } = usePages({ '/agent/': folder });
  before(async () => {
    writeFileSync(
      join(folder, 'flat.ply'),
      await writeSplats(sceneOf(building(2, 60), { axes: 'RUB' }), { type: 'ply' }),
    );
    await splatpack(folder, 'publish', 'flat.ply', 'flat');
    const file = join(folder, 'flat/scene.json');
    const scene = JSON.parse(readFileSync(file, 'utf8'));
    scene.settings.views = VIEWS;
    writeFileSync(file, JSON.stringify(scene));
    const { code } = blocks('html').find(({ code }) => code.includes('A flat by the sea'));
    writeFileSync(join(folder, 'index.html'), code.replace('<title>', '<link rel="icon" href="data:,"><title>'));
  });

  async function assertAt(page, { position }) {
    await settled(page);
    const [x, y, z] = (await poseOf(page)).position;
    assert.ok(Math.hypot(x - position[0], z - position[2]) < 0.01 && y > 1.3 && y < 2, `${[x, y, z]}`);
  }

  for (const [screen, options] of Object.entries(SCREENS)) {
    test(`walks to a room by its button and by a link, on a ${screen}`, async (t) => {
      const page = await open(t, '', { path: '/agent/', ...options });
      await page.getByText('where to go').waitFor();
      await page.getByRole('button', { name: 'Hall' }).click();
      await page.waitForFunction(() => Math.abs(document.querySelector('splat-viewer').pose.position[2] - 3) < 0.01);
      await assertAt(page, VIEWS[0]);
      await page.screenshot({ path: screenshotPath(`property-${screen}`) });

      await page.evaluate(() => {
        const viewer = document.querySelector('splat-viewer');
        globalThis.seen = [];
        viewer.addEventListener('camera-change', () => globalThis.seen.push(viewer.pose.position));
      });
      await page.getByRole('link').click();
      await page.waitForFunction('Math.abs(seen.at(-1)?.[0] - 5) < 0.01 && Math.abs(seen.at(-1)[2] - 5) < 0.01');
      await assertAt(page, VIEWS[1]);
      // The straight line between the views crosses two walls.
      const seen = await page.evaluate('seen');
      assert.ok(
        seen.some(([x, , z]) => Math.abs(z - 3 - ((x - 1.5) * 2) / 3.5) > 0.5),
        'it did not go round by the doors',
      );
      assert.ok(await page.getByRole('button', { name: 'Measure' }).isVisible());
      const { width, height } = await first(page).boundingBox();
      const { point } = await inViewer(page, (viewer, [x, y]) => viewer.pick(x, y), [width / 2, height / 2]);
      assert.ok(point[0] > 6, `${point}`);
      assert.deepEqual(page.errors, []);
    });
  }
});
