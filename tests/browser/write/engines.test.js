// Writing in a page's workers, and the loaders of Babylon that need a page.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { writeSplats } from 'splatpack';
import { generatedPly } from '../../bench/generated.js';
import { splatpack } from '../../node/cli/support.js';
import { assertReadInOrder, assertReadRight, compressedFile, splatsOfRecords } from '../../node/write/read-back.js';
import { convert, latticeScene, scratchFolder } from '../../node/write/support.js';
import { needsBrowser, openHarness } from '../../support/browser.js';

const folder = scratchFolder();

describe('written files, in a browser', needsBrowser(), () => {
  let harness;
  before(async () => {
    const imports = { '@babylonjs/': '/node_modules/@babylonjs/', fflate: '/node_modules/fflate/esm/browser.js' };
    harness = await openHarness({ imports, mounts: { '/written/': folder } });
  });
  after(() => harness.close());

  test('workers write the same bytes as Node does alone', async () => {
    // Enough splats for a SOG's work to be shared out.
    const source = await convert(generatedPly(21000), { type: 'ply', maxShDegree: 1 });
    writeFileSync(join(folder, 'source.ply'), source);
    const page = await harness.newPage();
    for (const options of [{ type: 'sog', paletteSize: 64 }, { type: 'spz' }, { type: 'glb' }]) {
      const hash = await page.evaluate(async (options) => {
        const { convertSplats } = await import('splatpack');
        const bytes = await new Response(
          convertSplats('/written/source.ply', { ...options, worker: true }),
        ).arrayBuffer();
        return [...new Uint8Array(await crypto.subtle.digest('SHA-256', bytes))];
      }, options);
      assert.deepEqual(
        hash,
        [
          ...createHash('sha256')
            .update(await convert(source, options))
            .digest(),
        ],
        options.type,
      );
    }
    assert.deepEqual(page.errors, []);
  });

  test('Babylon reads our SOG, and through its library our SPZ, also when written to a size limit', async () => {
    const scene = latticeScene(700, 1);
    // It reads a SOG's images through a 2D canvas, whose premultiplying coarsens the colours of faint splats.
    scene.opacities = scene.opacities.map((opacity) => 0.8 + 0.2 * opacity);
    const files = {
      'a.sog': { type: 'sog', fullPrecision: true },
      'v3.spz': { type: 'spz', version: 3, plyAxes: true },
      'v4.spz': { type: 'spz', plyAxes: true },
    };
    for (const [name, options] of Object.entries(files))
      writeFileSync(join(folder, name), await writeSplats(scene, options));
    const small = {
      'small.sog': await compressedFile({ type: 'sog' }),
      'small.spz': await compressedFile({ type: 'spz', plyAxes: true }),
    };
    for (const [name, { bytes }] of Object.entries(small)) writeFileSync(join(folder, name), bytes);
    const names = Object.keys({ ...files, ...small });
    const page = await harness.newPage();
    const read = await page.evaluate(async (names) => {
      const [{ Engine }, { Scene }, { LoadAssetContainerAsync }, fflate] = await Promise.all([
        ...['Engines/engine', 'scene', 'Loading/sceneLoader'].map((path) => import(`@babylonjs/core/${path}.js`)),
        import('fflate'),
        import('@babylonjs/loaders/SPLAT/splatFileLoader.js'),
      ]);
      const engine = new Engine(document.createElement('canvas'));
      const spzLibraryUrl = `${location.origin}/tests/peers/node_modules/@adobe/spz/dist/spz.js`;
      const pluginOptions = { splat: { fflate, spzLibraryUrl, keepInRam: true } };
      const results = [];
      for (const name of names) {
        const [mesh] = (await LoadAssetContainerAsync(`/written/${name}`, new Scene(engine), { pluginOptions })).meshes;
        results.push({ records: [...new Uint8Array(mesh.splatsData)], scaling: mesh.scaling.asArray() });
      }
      return results;
    }, names);
    for (const [i, name] of names.entries()) {
      const splats = splatsOfRecords(Uint8Array.from(read[i].records).buffer);
      if (name in small) assertReadInOrder(splats, small[name].scene, name);
      else assertReadRight(splats, scene, name);
      // It stands upright in a left-handed world only if its numbers are RDF.
      assert.deepEqual(read[i].scaling, [1, -1, 1]);
    }
  });

  test("Babylon streams a site's export, and decodes all of its finest level", async () => {
    writeFileSync(join(folder, 'capture.ply'), await writeSplats(latticeScene(4000, 0), { type: 'ply' }));
    // Babylon draws the finest level within five units of its camera.
    assert.equal((await splatpack(folder, 'publish', 'capture.ply', 'site', '--scale', '0.02')).code, 0);
    assert.equal((await splatpack(folder, 'convert', 'site/scene.json', 'export/lod-meta.json')).code, 0);
    const page = await harness.newPage();
    const shown = await page.evaluate(async () => {
      const [{ Engine }, { Scene }, { ImportMeshAsync }] = await Promise.all([
        ...['Engines/engine', 'scene', 'Loading/sceneLoader'].map((path) => import(`@babylonjs/core/${path}.js`)),
        import('@babylonjs/loaders/SPLAT/splatFileLoader.js'),
      ]);
      const scene = new Scene(new Engine(Object.assign(document.createElement('canvas'), { width: 32, height: 32 })));
      const [{ TargetCamera }, { Vector3 }] = await Promise.all(
        ['Cameras/targetCamera', 'Maths/math.vector'].map((path) => import(`@babylonjs/core/${path}.js`)),
      );
      new TargetCamera('camera', new Vector3(0, 0, -1), scene);
      const [stream] = (await ImportMeshAsync('/written/export/lod-meta.json', scene)).meshes;
      // It waits ten frames before it changes a level.
      await stream.whenSettledAsync(30);
      return { levels: stream.maxLodLevel + 1, splats: stream.renderedSplatCount };
    });
    const { counts } = JSON.parse(readFileSync(join(folder, 'export/lod-meta.json'), 'utf8'));
    assert.deepEqual([shown, page.errors], [{ levels: 2, splats: counts[0] }, []]);
  });
});
