// Files that are not what their name says, and types that we recognise and do not read.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { unzipSync, zipSync } from 'fflate';
import { inspect, loadGltf, readGaussians, writeSplats } from 'splatpack';
import { awkward, awkwardBytes, watching } from '../../support/awkward.js';
import { hex, join8, jsonBytes, parseJson } from '../../support/bytes.js';
import { randomGaussians } from '../../support/gaussians.js';
import { assertRefused } from './support.js';

const scene = randomGaussians(16);
const noise = Uint8Array.from({ length: 640 }, (_, i) => (i * i * 37) >> 2);
const startingWith = (magic, rest = noise) => join8(hex(magic), rest.subarray(hex(magic).length));
const JPEG = startingWith('FF D8 FF E0');
const PNG = startingWith('89 50 4E 47 0D 0A 1A 0A');

describe('a file that is named .splat or .ksplat', () => {
  test('and is a PLY is read as that, unless type decides', async () => {
    for (const worker of [false, true]) {
      const { result, warnings } = await watching(readGaussians, awkward('ply-named.splat'), { worker });
      assert.deepEqual(result, await readGaussians(awkwardBytes('ply-named.splat')));
      assert.equal(result.count, 8);
      assert.match(String(warnings), /^wrong-type: .*PLY/);
    }
    assert.equal((await inspect(awkward('ply-named.splat'))).type, 'ply');
    assert.equal((await readGaussians(awkward('ply-named.splat'), { type: 'splat' })).count, 832 / 32);
    await assertRefused(awkward('ply-named.splat'), 'wrong-type', /PLY/, { strict: true });
  });

  test('and is of any other type that we read is read as that', async () => {
    for (const options of [
      { type: 'spz', version: 3 },
      { type: 'spz', version: 4 },
      { type: 'sog' },
      { type: 'glb' },
    ]) {
      const bytes = await writeSplats(scene, { ...options, allowLoss: true });
      for (const name of ['a.splat', 'a.KSPLAT']) {
        assert.deepEqual(await readGaussians(new File([bytes], name)), await readGaussians(bytes));
      }
    }
  });

  test('and is a picture or text is refused as that', async () => {
    const text = Buffer.alloc(640, 'x,y,z,größe\r\n');
    for (const name of ['a.splat', 'a.ksplat']) {
      await assertRefused(new File([JPEG], name), 'wrong-type', /JPEG/);
      await assertRefused(new File([text], name), 'wrong-type', /is text/);
    }
    assert.equal((await readGaussians(new File([JPEG], 'a.splat'), { type: 'splat' })).count, 20);
  });

  test('stays a .splat when its first position happens to spell a magic number', async () => {
    const records = await writeSplats(scene, { type: 'splat', allowLoss: true });
    for (const magic of ['FF D8 FF 3F', '1F 8B 08 3F', '7B 22 80 3F', '67 6C 54 46']) {
      const file = new File([startingWith(magic, records)], 'a.splat');
      assert.equal((await readGaussians(file, { strict: true })).count, 16);
    }
  });
});

describe('a type that we do not read', () => {
  const tiles = { extensionsUsed: ['3DTILES_content_gltf'], ...parseJson(awkwardBytes('tileset.json')) };
  for (const [what, source, message] of [
    ['a tileset', awkward('tileset.json'), /3D Tiles.*GLB/],
    ['a tileset with extensions', jsonBytes(tiles), /3D Tiles/],
    ['RAD', awkward('magic-only.rad'), /RAD.*PLY or SPZ/],
    ['LCC', awkward('meta.lcc'), /LCC.*Convert/],
    ['LCC 2', jsonBytes({ total_splats: 1, lod_level: 1, root: {} }), /LCC/],
    ['a picture', PNG, /PNG/],
  ]) {
    test(`is named by every function: ${what}`, async () => {
      for (const worker of [false, true]) await assertRefused(source, 'unknown-type', message, { worker });
      await assert.rejects(loadGltf(source), { code: 'unknown-type', message });
      const { type, problems } = await inspect(source);
      assert.deepEqual([type, problems.length], [null, 1]);
      assert.match(problems[0].message, message);
    });
  }

  test('is named inside an archive', async () => {
    await assertRefused(zipSync({ scan: { 'meta.lcc': awkwardBytes('meta.lcc') } }), 'unknown-type', /LCC/);
    await assertRefused(zipSync({ 'tileset.json': jsonBytes(tiles), '0.glb': noise }), 'unknown-type', /3D Tiles/);
    await assertRefused(zipSync({ 'scan.ply': noise }), 'unknown-type', /"scan.ply".*unpack/);
  });

  test('is named among the images of a SOG', async () => {
    const files = unzipSync(await writeSplats(scene, { type: 'sog' }));
    const withImage = (bytes) => zipSync({ ...files, 'quats.webp': bytes });
    await assertRefused(withImage(PNG), 'unsupported-feature', /"quats.webp" is a PNG.*cwebp/);
    await assertRefused(withImage(JPEG), 'unsupported-feature', /JPEG.*CDN/);
  });
});
