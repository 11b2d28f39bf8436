// <splat-viewer> without a camera: it stands an unmarked scene upright, and finds where to start.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { writeStreamedSog } from 'splatpack';
import { furnishedRoom, hut, unmarked } from '../../node/survey/scenes.js';
import { saveFiles, scratchFolder } from '../../node/write/support.js';
import { needsBrowser } from '../../support/browser.js';
import { sky } from '../../support/places.js';
import { distanceOf, FRONT, inViewer, poseOf, settled, tag, usePages } from './support.js';

const folder = scratchFolder();

describe('<splat-viewer> without a camera', needsBrowser(), () => {
  const { open } = usePages({ '/own/': folder });

  before(async () => {
    writeFileSync(join(folder, 'hut.spz'), await unmarked([...hut(), ...sky(2500, 60)], 'spz', 'RDF'));
    await saveFiles(join(folder, 'room'), writeStreamedSog([await unmarked(furnishedRoom(), 'ply', 'RFU')]));
  });

  async function openSettled(t, attributes, children) {
    const page = await open(t, tag(`backend="webgl2" ${attributes}`, children));
    await settled(page);
    return page;
  }

  const findingsOf = (page) =>
    inViewer(page, ({ survey, placement }) => [survey?.axes, survey?.kind, placement.matrix[5]]);

  test('stands an object upright, and frames it without its sky', async (t) => {
    const page = await openSettled(t, 'src="/own/hut.spz"');
    const pose = await poseOf(page);
    assert.deepEqual(await findingsOf(page), ['RDF', 'object', -1]);
    assert.ok(distanceOf(pose) < 10 && Math.abs(pose.target[1] - 0.9) < 0.1, JSON.stringify(pose));
  });

  test('starts inside a streamed room that has Z up, at eye height', async (t) => {
    const page = await openSettled(t, 'src="/own/room/lod-meta.json"');
    const [x, y, z] = (await poseOf(page)).position;
    assert.deepEqual(await findingsOf(page), ['RFU', 'place', 0]);
    assert.ok(Math.abs(x) < 3 && Math.abs(y - 1.6) < 0.1 && Math.abs(z) < 4, `${x} ${y} ${z}`);
  });

  test('leaves a scene that has hotspots, and with a camera does not fetch the survey', async (t) => {
    const marked = await openSettled(t, 'src="/own/hut.spz"', '<b slot="hotspot" data-position="0 0 0">A</b>');
    assert.deepEqual(await findingsOf(marked), ['RUB', 'object', 1]);
    const page = await openSettled(t, `src="/own/hut.spz" ${FRONT}`);
    const fetched = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
    assert.deepEqual(
      [await findingsOf(page), fetched.filter((url) => /survey/.test(url))],
      [[undefined, undefined, 1], []],
    );
  });
});
