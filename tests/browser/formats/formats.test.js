import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { describe, test } from 'node:test';
import { zipSync } from 'fflate';
import { loadSplats } from 'splatpack';
import { filesUnder } from '../../node/formats/support.js';
import { needsBrowser, openHarness } from '../../support/browser.js';
import { dataPath, needsData } from '../../support/data.js';
import { sampleBytes, samplePath, sampleUrl, TOY_SPLATS } from '../../support/samples.js';

const GENERATED = [
  ...['ply', 'compressed.ply', 'v3-aa.spz', 'spz', 'splat', 'ksplat', 'sog', 'v3.sog', 'glb'].map(
    (end) => `toy.${end}`,
  ),
  'loose/meta.json',
  'streamed/lod-meta.json',
];
/** Of kinds that we do not write. */
const REAL = [
  'splats/converted/playbot5.v2.spz',
  'splats/converted/playbot5.v4-extframe.spz',
  'splats/converted/playbot5.level2.ksplat',
  'splats/converted/lod-with-env/lod-meta.json',
  'splats/playcanvas-logo/meta.json',
  'gltf/splats/cesium-native/basic.glb',
  'gltf/splats/cesium-2024-draft/0.gltf',
];

/** Runs in the page. Code that a test injects is exempt from the policy, so this is served as a script. */
async function pageScript() {
  const { inspect, loadSplats } = await import('/dist/index.js');
  const digest = async ({ color, transformA, transformB, sh }) => {
    const bytes = await new Blob([color, transformA, transformB, sh ?? '']).arrayBuffer();
    return btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.digest('SHA-256', bytes))));
  };
  const results = { evalWorks: await (async () => new Function('return true')())().catch(() => false) };
  for (const url of await (await fetch('/urls')).json()) {
    results[url] = [];
    for (const worker of [false, true])
      results[url].push(await loadSplats(url, { worker }).then(digest, (e) => e.code));
  }
  results.inspected = (await inspect('/build/samples/toy.sog')).splats.count;
  return results;
}

describe('in a browser', needsBrowser(), () => {
  /** `paths` has the file behind each URL, and `made` the bytes behind further URLs. */
  async function assertLoadsAsInNode(t, paths, made = {}) {
    const sources = { ...Object.fromEntries(paths), ...made };
    const answers = {
      '/strict': ['text/html', '<!doctype html><link rel="icon" href="data:,"><script src="/page.js"></script>'],
      '/page.js': ['text/javascript', `globalThis.results = (${pageScript})();`],
      '/urls': ['application/json', JSON.stringify(Object.keys(sources))],
    };
    const harness = await openHarness({
      intercept({ url }, response) {
        // A worker has the policy of its own script.
        response.setHeader('content-security-policy', "script-src 'self' 'wasm-unsafe-eval'");
        const [type, body] = answers[url] ?? ['application/octet-stream', made[url]];
        return body && response.writeHead(200, { 'content-type': type }).end(body);
      },
    });
    t.after(() => harness.close());

    const expected = { evalWorks: false, inspected: TOY_SPLATS };
    const digest = ({ color, transformA, transformB, sh }) =>
      [color, transformA, transformB, sh ?? '']
        .reduce((hash, plane) => hash.update(plane), createHash('sha256'))
        .digest('base64');
    for (const [url, source] of Object.entries(sources)) {
      expected[url] = Array(2).fill(url === '/cut.spz' ? 'decode-failed' : digest(await loadSplats(source)));
    }
    const page = await harness.newPage('/strict');
    assert.deepEqual(await page.evaluate(() => globalThis.results), expected);
    assert.deepEqual(page.errors, []);
  }

  test('every type loads as in Node, with and without a worker, under a strict policy', (t) =>
    assertLoadsAsInNode(
      t,
      GENERATED.map((name) => [sampleUrl(name), samplePath(name)]),
      {
        '/deflated.sog': zipSync(filesUnder(samplePath('loose')), { level: 1 }),
        '/cut.spz': sampleBytes('toy.v3-aa.spz').subarray(0, -100),
      },
    ));

  test("so do others' files", needsData(), (t) =>
    assertLoadsAsInNode(
      t,
      REAL.map((name) => [`/data/${name}`, dataPath(name)]),
    ),
  );
});
