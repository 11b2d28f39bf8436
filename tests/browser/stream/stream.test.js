import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { faultyReplies } from '../../node/stream/faults.js';
import { BACK_ENDS, needsBrowser, openHarness, screenshotPath } from '../../support/browser.js';
import { needsData } from '../../support/data.js';
import { sampleJson, samplePath } from '../../support/samples.js';

const SMALL = 'streamed';
const readJson = (path) => sampleJson(`${SMALL}/${path}`);

describe('streamed scenes', needsBrowser(), () => {
  const fileOf = (url) => /^\/faulty\/.*\//.test(url) && samplePath(SMALL + url.slice('/faulty'.length));
  const faults = faultyReplies(fileOf, { seed: 6, share: 0.15, maxDelayMs: 40 });
  let harness;
  let page;
  let finest;
  let coarsest;
  before(async () => {
    [finest, coarsest] = readJson('lod-meta.json').counts.map((count) => count + readJson('env/meta.json').count);
    harness = await openHarness({ mounts: { '/faulty/': samplePath(SMALL) }, intercept: faults });
    page = await harness.newPage();
  });
  after(() => harness.close());

  /** Runs a scenario of page/scenarios.js. */
  async function run(name, backEnd, on = page) {
    const call = async ([name, backEnd]) => (await import('/tests/browser/stream/page/scenarios.js'))[name](backEnd);
    const { png, ...result } = await on.evaluate(call, [name, backEnd]);
    if (png) writeFileSync(screenshotPath(`stream-${name}-${backEnd}`), png, 'base64');
    if (on === page) assert.deepEqual(page.errors, []);
    return result;
  }

  function assertSame({ psnr, meanError, covered }) {
    assert.ok(covered > 0.1, `only ${covered} of the picture is covered`);
    assert.ok(psnr >= 55 && meanError < 0.002, `${psnr} dB, and a mean colour that is off by ${meanError}`);
  }

  test('a page that does not stream fetches none of the code for it', async () => {
    await run('whole', 'webgl2');
    assert.deepEqual(
      harness.server.requests.filter((path) => /^\/dist\/.*(stream\/|lod)/.test(path)),
      [],
    );
  });

  for (const backEnd of BACK_ENDS) {
    test(
      `${backEnd}: PLAYBOT starts at its coarsest level, and ends as its finest drawn as one file`,
      needsData(),
      async (t) => {
        const { first, last, same } = await run('playbot', backEnd);
        t.diagnostic(`${same.psnr} dB`);
        assert.deepEqual([first, last], [1873, 500_000]);
        assertSame(same);
      },
    );

    test(`${backEnd}: a scene of several files and an environment is the same in every layout, switched in mid-stream`, async (t) => {
      const { counts, same, minInk } = await run('formats', backEnd);
      t.diagnostic(same.map(({ psnr }) => `${psnr} dB`).join(', '));
      assert.deepEqual(counts, [coarsest, finest, finest, finest]);
      same.forEach(assertSame);
      assert.ok(minInk > 0.7, `a frame had only ${minInk} of the ink of the last`);
    });

    test(`${backEnd}: streamed placements blend with a whole one, share files, and are tinted by level`, async () => {
      const { same, sourceBytes, red, orange, afterRemoval } = await run('beside', backEnd);
      assertSame(same);
      assert.equal(sourceBytes[1], sourceBytes[0]);
      assert.ok(red[0] > 3 * red[1] && orange[1] > 2 * orange[2] && orange[0] > orange[1], `${red}; ${orange}`);
      assert.equal(afterRemoval, 0);
    });

    test(`${backEnd}: the picture settles once a failing server has recovered`, async () => {
      const own = await harness.newPage();
      await own.exposeFunction('stopFaults', () => {
        faults.on = false;
      });
      Object.assign(faults, { on: true, count: 0 });
      const { same, overBudget, overCache, warnings } = await run('flight', backEnd, own);
      assert.ok(faults.count > 0 && warnings.length > 0);
      assert.deepEqual([overBudget, overCache, new Set(warnings).size], [0, 0, warnings.length]);
      assertSame(same);
      assert.deepEqual(
        own.errors.filter((text) => !text.startsWith('Failed to load resource')),
        [],
      );
      await own.close();
    });
  }

  test('a lost WebGL2 context is streamed into again', async () => {
    assertSame((await run('contextLoss', 'webgl2')).same);
  });

  test('a missing index rejects, and wrong options throw', async () => {
    const own = await harness.newPage();
    assert.deepEqual(await run('mistakes', 'webgl2', own), {
      missing: 'read-failed',
      thrown: ['TypeError', 'TypeError', 'TypeError', 'TypeError'],
    });
  });
});
