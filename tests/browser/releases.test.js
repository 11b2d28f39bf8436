// Today's renderers draw each release's files as that release drew them.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { callInPage } from '../releases/in-page.js';
import { releases } from '../releases/index.js';
import { recordedPart } from '../releases/readings.js';
import { needsBrowser, openHarness } from '../support/browser.js';

const LEAST_PSNR = 50;

describe('releases', needsBrowser(), () => {
  let harness;
  let page;
  before(async () => {
    harness = await openHarness();
    page = await harness.newPage();
  });
  after(() => harness.close());

  for (const { name, record } of releases) {
    const url = (path) => `/tests/fixtures/releases/${name}/${path}`;

    for (const backEnd of ['webgl2', 'webgpu']) {
      for (const [file, picture] of Object.entries(record('pictures'))) {
        test(`${file} looks as it did in ${name} (${backEnd})`, async (t) => {
          const psnr = await callInPage(page, 'scorePicture', backEnd, url(`files/${file}`), url(picture));
          t.diagnostic(`${psnr.toFixed(1)} dB`);
          assert.ok(psnr >= LEAST_PSNR, `${psnr} dB`);
          assert.deepEqual(page.errors.splice(0), []);
        });
      }

      test(`settings start as they did in ${name} (${backEnd})`, async () => {
        const { file, settings } = record('defaults');
        const names = { renderer: Object.keys(settings.renderer), placement: Object.keys(settings.placement) };
        const today = await callInPage(page, 'readDefaults', backEnd, url(`files/${file}`), names);
        assert.deepEqual(recordedPart(today, settings), settings);
      });
    }
  }
});
