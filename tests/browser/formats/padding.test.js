import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gunzipSync, gzipSync } from 'node:zlib';
import { loadSplats, writeSplats } from 'splatpack';
import { needsBrowser, openHarness } from '../../support/browser.js';
import { edited, join8 } from '../../support/bytes.js';
import { randomGaussians } from '../../support/gaussians.js';
import { header } from '../../support/spz.js';

/** Runs in Node and in the page. */
async function outcomeOf(load, source, worker) {
  try {
    const { count, transformA } = await load(source, { worker, strict: true });
    return [count, transformA.reduce((hash, word) => (hash * 31 + word) % 2 ** 32, 0)];
  } catch (error) {
    return error.code;
  }
}

test(
  'a gzip SPZ followed by zeros loads in a browser as in Node, and damage still shows',
  needsBrowser(),
  async (t) => {
    const zeros = (count) => new Uint8Array(count);
    const spz = await writeSplats(randomGaussians(5000, 1), { type: 'spz', version: 3, allowLoss: true });
    const tiny = await writeSplats(randomGaussians(1), { type: 'spz', version: 3, allowLoss: true });
    // Over 16 MiB, so that the stream's own last byte is not zero.
    const large = gzipSync(join8(header({ count: 850_000 }), zeros(20 * 850_000)), { level: 1 });
    // Runs of zeros inside the stream, longer than a chunk.
    const stored = gzipSync(join8(header({ count: 9000 }), zeros(20 * 9000)), { level: 0 });
    const sound = [spz, tiny, large, stored];
    const good = [...sound.map((file) => join8(file, zeros(1))), join8(spz, zeros(200_000)), stored];
    const bad = [
      join8(
        edited(spz, (_, bytes) => bytes[bytes.length - 8]++),
        zeros(99),
      ),
      join8(
        edited(spz, (_, bytes) => bytes[bytes.length - 4]++),
        zeros(99),
      ),
      join8(spz.subarray(0, -6), zeros(99)),
    ];
    assert.ok(gunzipSync(large).length > 2 ** 24);

    const files = [...good, ...bad];
    const harness = await openHarness({
      intercept: ({ url }, response) => url.endsWith('.spz') && response.end(files[Number.parseInt(url.slice(1), 10)]),
    });
    t.after(() => harness.close());
    const page = await harness.newPage();
    for (const [i, file] of files.entries()) {
      const inNode = await outcomeOf(loadSplats, file, false);
      assert.equal(inNode === 'decode-failed', i >= good.length);
      for (const worker of [false, true]) {
        const call = `import('splatpack').then(({ loadSplats }) => (${outcomeOf})(loadSplats, '/${i}.spz', ${worker}))`;
        assert.deepEqual(await page.evaluate(call), inNode, `file ${i}`);
      }
    }
  },
);
