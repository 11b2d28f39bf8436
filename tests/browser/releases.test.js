// Today's renderers draw each release's files as that release drew them.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { findChangedValues } from '../releases/breaks.js';
import { changelog } from '../releases/changelog.js';
import { callInPage } from '../releases/in-page.js';
import { findInReleases, releases } from '../releases/index.js';
import { recordedPart } from '../releases/readings.js';
import { VIEWER_FOLDER } from '../releases/site.js';
import { needsBrowser, openHarness } from '../support/browser.js';
import { root } from '../support/data.js';

const MIN_PSNR = 50;

const urlIn = (release, path) => `/tests/fixtures/releases/${release}/${path}`;

describe('releases', needsBrowser(), () => {
  let harness;
  let page;
  before(async () => {
    const viewers = releases.map(({ name }) => [urlIn(name, `files/site/${VIEWER_FOLDER}`), join(root, 'dist')]);
    harness = await openHarness({ mounts: Object.fromEntries(viewers) });
    page = await harness.newPage();
  });
  after(() => harness.close());

  for (const { name, record, site } of releases) {
    const url = (path) => urlIn(name, path);

    if (site) {
      test(`the page that ${name} published shows every splat with today's viewer`, async () => {
        const visitor = await harness.newPage(url('files/site/'), { viewport: { width: 96, height: 96 } });
        const shown = await visitor.evaluate(async () => {
          await customElements.whenDefined('splat-viewer');
          const viewer = document.querySelector('splat-viewer');
          await viewer.loaded;
          await viewer.settled();
          return viewer.renderer.stats.splats;
        });
        await visitor.close();
        assert.equal(shown, site.count);
      });
    }

    for (const backEnd of ['webgl2', 'webgpu']) {
      for (const [file, picture] of Object.entries(record('pictures'))) {
        test(`${file} looks as it did in ${name} (${backEnd})`, async (t) => {
          const { renderer } = record('defaults').settings;
          const psnr = await callInPage(page, 'scorePicture', backEnd, url(`files/${file}`), url(picture), renderer);
          t.diagnostic(`${psnr.toFixed(1)} dB`);
          assert.ok(psnr >= MIN_PSNR, `${psnr} dB`);
          assert.deepEqual(page.errors.splice(0), []);
        });
      }
    }
  }

  for (const backEnd of ['webgl2', 'webgpu']) {
    test(`documented settings start as they did, unless CHANGELOG.md records the change (${backEnd})`, async () => {
      const found = await findInReleases(async function* ({ name, record }) {
        const [{ file, settings }, { names }] = [record('defaults'), record('documented')];
        const shown = (owner) => Object.keys(settings[owner]).filter((setting) => names.includes(setting));
        const asked = { renderer: shown('renderer'), placement: shown('placement') };
        const today = await callInPage(page, 'readDefaults', backEnd, urlIn(name, `files/${file}`), asked);
        for (const [owner, own] of Object.entries(asked)) {
          const recorded = Object.fromEntries(own.map((setting) => [setting, settings[owner][setting]]));
          yield* findChangedValues(recorded, recordedPart(today[owner], recorded), `${owner}.`);
        }
      });
      changelog.assertBreaks('setting', found);
    });
  }
});
