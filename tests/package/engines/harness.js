import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before } from 'node:test';
import { openHarness, screenshotPath } from '../../support/browser.js';
import { installedPackage } from '../../support/packed.js';

const ENGINES = {
  three: '/modules/three/build/three.module.js',
  'three/webgpu': '/modules/three/build/three.webgpu.js',
  'three/tsl': '/modules/three/build/three.tsl.js',
  'three/addons/': '/modules/three/examples/jsm/',
  playcanvas: '/modules/playcanvas/build/playcanvas.mjs',
  '@babylonjs/core/': '/modules/@babylonjs/core/',
};

export const THREE_RENDERERS = ['WebGLRenderer', 'WebGPURenderer on WebGPU', 'WebGPURenderer on WebGL2'];

/**
 * For the suite that calls it: a page on which splatpack is the installed tarball. `run(name, ...args)` calls a function
 * of page/<engine>.js there. A test fails if the page logged an error or asked another host for anything.
 */
export function usePage(engine, { intercept } = {}) {
  const strays = [];
  let harness;
  let page;
  before(async () => {
    const modules = join(installedPackage(), 'node_modules');
    const { exports } = JSON.parse(readFileSync(join(modules, 'splatpack/package.json'), 'utf8'));
    const own = Object.entries(exports)
      .filter(([, target]) => target.default)
      .map(([path, target]) => [`splatpack${path.slice(1)}`, `/modules/splatpack${target.default.slice(1)}`]);
    const imports = { ...Object.fromEntries(own), ...ENGINES };
    harness = await openHarness({ imports, mounts: { '/modules/': modules }, intercept });
    page = await harness.newPage();
    await page.route(
      (url) => url.protocol.startsWith('http') && url.origin !== harness.server.url,
      (route) => {
        strays.push(route.request().url());
        return route.abort();
      },
    );
  });
  afterEach(() => {
    // Some tests ask for a missing file on purpose, and Chromium and PlayCanvas log that.
    const errors = page.errors.splice(0).filter((text) => !/status (of )?404/.test(text));
    const fromCheckout = harness.server.requests.filter((path) => path.startsWith('/dist/'));
    assert.deepEqual([...errors, ...strays.splice(0), ...fromCheckout], []);
  });
  after(() => harness.close());
  return (name, ...args) =>
    page.evaluate(
      async ([url, name, args]) => (await import(url))[name](...args),
      [`/tests/package/engines/page/${engine}.js`, name, args],
    );
}

/** Checks what `against` of page/own.js gave. PSNR alone would pass a picture that is a little too dark. */
export function assertMatches(t, { psnr, meanError, covered, png }, { minPsnr = 35, maxMeanError = 0.02 } = {}) {
  writeFileSync(screenshotPath(t.name.replace(/\W+/g, '-')), png, 'base64');
  t.diagnostic(
    `${psnr.toFixed(1)} dB, mean colour off by ${(100 * meanError).toFixed(2)}%, covers ${covered.toFixed(2)}`,
  );
  assert.ok(covered > 0.1, `the scene covers only ${covered} of the picture`);
  assert.ok(psnr >= minPsnr, `${psnr} dB`);
  assert.ok(meanError <= maxMeanError, `the mean colour is off by ${meanError}`);
}

/** A picture with SH must be much nearer to ours with SH than to ours without. */
export function assertShowsSh(t, { psnr, psnrWithoutSh }) {
  t.diagnostic(`${psnrWithoutSh.toFixed(1)} dB against ours without SH`);
  assert.ok(psnr > psnrWithoutSh + 3, `${psnr} dB with SH, ${psnrWithoutSh} dB without`);
}

/** Colours and points are compared number by number. */
export function assertNear(actual, expected, tolerance = 0.015, what = '') {
  const near = expected.every((value, i) => Math.abs(actual[i] - value) <= tolerance);
  assert.ok(near, `${what} [${actual}] is not within ${tolerance} of [${expected}]`);
}
