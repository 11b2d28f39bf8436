import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { build } from 'rolldown';
import { needsBrowser, openHarness } from '../../support/browser.js';
import { needsData, root } from '../../support/data.js';
import { sheetRig } from '../../support/rigs.js';
import { samplePath, sampleUrl } from '../../support/samples.js';

const SIMPLE = sampleUrl('sparse.gltf');
const SIMPLE_VIEW = { eye: [3.3, 2.6, 9], target: [3, 2, 0], seconds: [0] };
const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

describe('glTF in a browser', needsBrowser(), () => {
  let harness;
  let page;
  before(async () => {
    const output = { file: join(root, 'build/test-pages/babylon.js'), format: 'esm', codeSplitting: false };
    await build({ input: join(root, 'tests/browser/gltf/page/babylon.js'), output, logLevel: 'silent' });
    harness = await openHarness({
      imports: { babylon: '/build/test-pages/babylon.js', draw: '/tests/browser/gltf/page/draw.js' },
      intercept: (request, response) =>
        request.url === '/locked' &&
        response.writeHead(200, { 'content-type': 'text/html', 'content-security-policy': POLICY }).end('<p>'),
    });
    page = await harness.newPage();
  });
  after(() => harness.close());

  /** Loads a file on a fresh page under a strict policy, and gives the package's files that it fetched. */
  async function fetchedBy(url) {
    const locked = await harness.newPage('/locked');
    const first = harness.server.requests.length;
    const isView = await locked.evaluate(async (url) => {
      const { loadGltf } = await import('/dist/index.js');
      const bytes = await (await fetch(url)).arrayBuffer();
      const gltf = await loadGltf(bytes);
      if (!gltf.bounds) throw new Error('It has no vertices.');
      return gltf.meshes[0].primitives[0].attributes.POSITION.array.buffer === bytes;
    }, url);
    await locked.close();
    const fetched = harness.server.requests.slice(first).filter((path) => path.startsWith('/dist/'));
    return {
      isView,
      features: ['sparse', 'meshopt', 'draco', 'splat.wasm'].filter((name) => fetched.join().includes(name)),
    };
  }

  test('a file fetches only the passes that it needs, and they run under a strict Content Security Policy', async () => {
    const edgeCases = '/tests/fixtures/gltf/edge-cases';
    assert.deepEqual(await fetchedBy(sampleUrl('plain.glb')), { isView: true, features: [] });
    assert.deepEqual((await fetchedBy(`${edgeCases}/zero-base.glb`)).features, ['sparse']);
    assert.deepEqual((await fetchedBy(`${edgeCases}/meshopt-KHR-sparse.glb`)).features, ['sparse', 'meshopt']);
    assert.deepEqual((await fetchedBy(sampleUrl('draco.glb'))).features, ['draco']);
  });

  /** Khronos's glTF Asset Generator numbers the files of each set. */
  const assetSet = (set, length) =>
    Array.from({ length }, (_, n) => `/data/gltf/asset-generator/${set}/${set}_${String(n).padStart(2, '0')}.gltf`);

  async function assertPlainLooksSparse(urls, camera) {
    for (const url of urls) {
      const { drawn, ours, stripped } = await page.evaluate(
        async ([url, camera]) => {
          const [{ loadGltf }, { drawWithBabylon }, { countDifferent }] = await Promise.all(
            ['splatpack', 'babylon', 'draw'].map((name) => import(name)),
          );
          const picturesOf = async (source, edit) => (await drawWithBabylon(source, { ...camera, edit })).pictures;
          const original = await picturesOf(url);
          const against = (others) => original.reduce((sum, pixels, i) => sum + countDifferent(pixels, others[i]), 0);
          const strip = (json) => {
            for (const accessor of json.accessors) delete accessor.sparse;
          };
          const plain = await (await loadGltf(url)).toGlb();
          return {
            drawn: against([]),
            ours: against(await picturesOf(plain)),
            stripped: against(await picturesOf(url, strip)),
          };
        },
        [url, camera],
      );
      assert.ok(drawn > 500 && ours === 0 && stripped > 0, `${url}: ${JSON.stringify({ drawn, ours, stripped })}`);
    }
  }

  test('Babylon draws our plain GLB as it draws the sparse original, and not as it does without overrides', () =>
    assertPlainLooksSparse([SIMPLE], SIMPLE_VIEW));

  test("so it does for Khronos's sparse assets", needsData(), () => {
    const urls = [...assetSet('Accessor_Sparse', 4), ...assetSet('Accessor_SparseType', 7)];
    return assertPlainLooksSparse(urls, { eye: [0.4, 0.5, 3], target: [0, 0, 0], seconds: [0.7, 1.6] });
  });

  for (const backend of ['webgl2', 'webgpu']) {
    test(`our picture of a sparse strip on ${backend} is Babylon's, pixel for pixel`, async () => {
      const [drawn, different] = await page.evaluate(
        async ([url, camera, backend]) => {
          const [{ loadGltf }, { drawWithBabylon }, { draw, countDifferent }] = await Promise.all(
            ['splatpack', 'babylon', 'draw'].map((name) => import(name)),
          );
          const { pictures, matrix } = await drawWithBabylon(url, camera);
          const { pixels } = await draw[backend]((await loadGltf(url)).meshes[0].primitives[0], matrix);
          return [countDifferent(pixels), countDifferent(pixels, pictures[0])];
        },
        [SIMPLE, SIMPLE_VIEW, backend],
      );
      assert.ok(drawn > 2000);
      assert.equal(different, 0);
    });
  }

  async function assertBackEndsAgree(urls) {
    const results = await page.evaluate(async (urls) => {
      const [{ loadGltf }, { draw, countDifferent }] = await Promise.all([import('splatpack'), import('draw')]);
      const camera = [1.51, 0.13, 0, 0, -0.13, 1.51, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
      const results = [];
      for (const url of urls) {
        const [primitive] = (await loadGltf(url)).meshes[0].primitives;
        const [a, b] = [draw.webgl2(primitive, camera).pixels, (await draw.webgpu(primitive, camera)).pixels];
        results.push({ url, drawn: countDifferent(a), different: countDifferent(a, b, 1) });
      }
      return results;
    }, urls);
    // The two APIs may end a line on different pixels, and no figure has over twelve.
    for (const result of results) assert.ok(result.drawn > 200 && result.different <= 12, JSON.stringify(result));
  }

  test('WebGPU draws every mode, index type and colour format as WebGL2, which has them all, does', () =>
    assertBackEndsAgree(readdirSync(samplePath('stars')).map((name) => sampleUrl(`stars/${name}`))));

  test("so it does for Khronos's assets of each mode and colour format", needsData(), () =>
    assertBackEndsAgree([...assetSet('Mesh_PrimitiveMode', 16), ...assetSet('Mesh_PrimitiveVertexColor', 6)]),
  );

  test('packed morphs draw as their blend on the CPU does, on both back ends', async () => {
    const results = await page.evaluate(
      async (bytes) => {
        const [{ loadGltf }, { draw, countDifferent }] = await Promise.all([import('splatpack'), import('draw')]);
        const [primitive] = (await loadGltf(Uint8Array.from(bytes))).meshes[0].primitives;
        const array = primitive.morph(primitive.targets.map((_, t) => 1 / (t + 1)));
        const blended = { ...primitive, attributes: { POSITION: { ...primitive.attributes.POSITION, array } } };
        const camera = [0.8, 0, 0, 0, 0, 0.5, 0, 0, 0, 0.9, 0, 0, 0, 0, 0, 1];
        const results = [];
        for (const paint of Object.values(draw)) {
          const { pixels } = await paint(primitive, camera, await primitive.packMorphs());
          for (const other of [blended, primitive])
            results.push(countDifferent(pixels, (await paint(other, camera)).pixels));
        }
        return results;
      },
      [...sheetRig({ mode: 0, density: 0.3 })],
    );
    assert.ok(
      results.every((different, i) => (i % 2 === 0 ? different <= 2 : different > 500)),
      `${results}`,
    );
  });

  test('quantized attributes stay quantized, and draw as their floats do', async () => {
    const results = await page.evaluate(async () => {
      const { draw, countDifferent } = await import('draw');
      const corners = [-100, -100, 0, 100, -90, 0, 0, 100, 0];
      const camera = [0.008, 0, 0, 0, 0, 0.008, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
      const vec3 = (array, componentType, normalized = false) => ({
        array,
        count: 3,
        type: 'VEC3',
        componentType,
        normalized,
      });
      const colors = [255, 0, 0, 0, 255, 0, 0, 0, 255];
      const floats = {
        POSITION: vec3(Float32Array.from(corners), 5126),
        COLOR_0: vec3(
          Float32Array.from(colors, (c) => c / 255),
          5126,
        ),
      };
      const quantized = {
        POSITION: vec3(Int16Array.from(corners), 5122),
        COLOR_0: vec3(Uint8Array.from(colors), 5121, true),
      };
      const results = [];
      for (const paint of Object.values(draw)) {
        const [a, b] = [await paint({ attributes: floats }, camera), await paint({ attributes: quantized }, camera)];
        results.push([countDifferent(a.pixels) > 4000, countDifferent(a.pixels, b.pixels), ...b.formats]);
      }
      return results;
    });
    assert.deepEqual(results, [
      [true, 0, 5122, 5121],
      [true, 0, 'sint16x4', 'unorm8x4'],
    ]);
  });
});
