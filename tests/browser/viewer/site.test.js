// A published site, served from a sub-path, in each browser.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { splatpack } from '../../node/cli/support.js';
import { scratchFolder } from '../../node/write/support.js';
import { needsBrowser, openHarness } from '../../support/browser.js';
import { dataPath, needsData } from '../../support/data.js';
import { samplePath } from '../../support/samples.js';

const folder = scratchFolder();
const [MAX_REQUESTS, MAX_BYTES] = [20, 300_000];
const HOME = '/any/where/';

/** In the page: opens a site in a frame, and marks the moment of its first picture in the server's log. */
async function visit(path) {
  const frame = Object.assign(document.createElement('iframe'), { src: path, width: 390, height: 500 });
  await new Promise((resolve) => document.body.appendChild(frame).addEventListener('load', resolve));
  const viewer = frame.contentDocument.querySelector('splat-viewer');
  // Nothing finer is asked for until the frame after the first picture.
  await viewer.loaded;
  const first = viewer.renderer.stats.splats;
  await viewer.settled();

  const canvas = Object.assign(document.createElement('canvas'), { width: 64, height: 64 });
  const context = canvas.getContext('2d');
  const pixelsOf = (image, top) => {
    Object.assign(context, { fillStyle: '#14161f', imageSmoothingQuality: 'high' }).fillRect(0, 0, 64, 64);
    context.drawImage(
      image,
      0,
      top,
      image.naturalWidth ?? image.width,
      image.naturalWidth ?? image.width,
      0,
      0,
      64,
      64,
    );
    return [...context.getImageData(0, 0, 64, 64).data];
  };
  const drawn = new Promise((resolve) => viewer.addEventListener('draw', resolve, { once: true }));
  viewer.requestFrame();
  await drawn;
  const { canvas: live } = viewer.surface;
  const poster = frame.contentDocument.querySelector('img');
  const urls = frame.contentWindow.performance.getEntriesByType('resource').map(({ name }) => name);
  return {
    first,
    last: viewer.renderer.stats.splats,
    live: pixelsOf(live, (live.height - live.width) / 2),
    poster: pixelsOf(poster, 0),
    outside: urls.filter((url) => !url.startsWith(location.origin + path) && !url.startsWith('data:')),
  };
}

describe('a published site', needsBrowser(), () => {
  let harness;
  before(async () => {
    // As static hosts do. Without it, each worker would fetch its script anew.
    const intercept = (_, response) => void response.setHeader('cache-control', 'max-age=600');
    harness = await openHarness({ mounts: { [HOME]: folder }, intercept });
  });
  after(() => harness.close());

  async function check(t, input, name, splats) {
    assert.equal((await splatpack(folder, 'publish', input, name)).code, 0);
    const page = await harness.newPage();
    const { first, last, live, poster, outside } = await page.evaluate(visit, `${HOME}${name}/`);
    const { counts } = JSON.parse(readFileSync(join(folder, name, 'scene.json'), 'utf8')).data;
    const coarsest = counts.at(-1).reduce((sum, count) => sum + count);
    assert.deepEqual([first, last, outside, page.errors], [coarsest, splats, [], []]);

    // All that was asked for, but for the finer levels, which come after the first picture.
    const isFiner = (path) => Number(/scene\/(\d+)-/.exec(path)?.[1]) < counts.length - 1;
    const paths = harness.server.requests.filter((path) => path.startsWith(`${HOME}${name}/`) && !isFiner(path));
    const fileOf = (path) => join(folder, path.slice(HOME.length).replace(/\/$/, '/index.html'));
    const bytes = paths.reduce((sum, path) => sum + gzipSync(readFileSync(fileOf(path))).length, 0);
    t.diagnostic(`${paths.length} requests and ${bytes} bytes gzipped`);
    assert.ok(paths.length <= MAX_REQUESTS && bytes <= MAX_BYTES, paths.join(' '));

    const meanDifference = (a, b) => a.reduce((sum, value, i) => sum + Math.abs(value - b[i % b.length]), 0) / a.length;
    const [toPoster, toBlank] = [poster, [0x14, 0x16, 0x1f, 255]].map((other) => meanDifference(live, other));
    assert.ok(toPoster < toBlank / 3, `The picture is ${toPoster} from its poster, and ${toBlank} from a blank.`);
    await page.close();
  }

  test('of a generated scene opens on its coarsest level, and refines to what its poster shows', (t) =>
    check(t, samplePath('fine.compressed.ply'), 'toy', 20_000));

  test('of PLAYBOT does so within 20 requests and 300 KB', needsData(), (t) =>
    check(t, dataPath('splats/playbot/lod-meta.json'), 'playbot', 500_000),
  );
});
