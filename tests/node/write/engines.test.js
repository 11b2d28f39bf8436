// What we write, as the engines' own loaders read it. Those that need a browser are in tests/browser/write.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { editGaussians, writeSplats, writeStreamedSog } from 'splatpack';
import { startPlayCanvas, startSpark } from '../../bench/peers.js';
import { importPeer } from '../../peers/index.js';
import { covariance } from '../../support/gaussians.js';
import { vertexElement, writePly } from '../../support/ply.js';
import { assertReadInOrder, assertReadRight, compressedFile, splatsOfRecords } from './read-back.js';
import { convert, latticeScene } from './support.js';

const scene = { ...latticeScene(700, 2), metadata: { comments: ['Café, element vertex 9'] } };
// Spark takes a .splat's angle from w alone, whose byte cannot tell turns of under 14° apart.
for (let at = 0; at < scene.rotations.length; at += 4)
  if (Math.abs(scene.rotations[at + 3]) > 0.98) scene.rotations.subarray(at, at + 4).reverse();
const tagged = vertexElement(scene);
tagged.properties.push({ name: 'segment_id', type: 'uchar', values: [...scene.opacities.keys()].map((i) => i % 9) });

/** Each file's name, and its bytes. */
const FILES = Object.fromEntries([
  ...(await Promise.all(
    Object.entries({
      'plain.ply': { type: 'ply' },
      'inria.ply': { type: 'ply', inriaLayout: true },
      'linear-opacity.ply': { type: 'ply', linearOpacity: true },
      'a.compressed.ply': { type: 'compressed-ply' },
      'v3.spz': { type: 'spz', version: 3, plyAxes: true },
      'v4.spz': { type: 'spz', plyAxes: true },
      'a.splat': { type: 'splat' },
      'level0.ksplat': { type: 'ksplat', compressionLevel: 0 },
      'level1.ksplat': { type: 'ksplat' },
      'level2.ksplat': { type: 'ksplat', compressionLevel: 2 },
      'a.sog': { type: 'sog' },
      'a.glb': { type: 'glb' },
    }).map(async ([name, options]) => [name, await writeSplats(scene, options)]),
  )),
  ['columns.ply', await convert(writePly([tagged]), { type: 'ply' })],
]);

/** `read(bytes, name)` gives a list of splats, each with a position, a covariance, a colour and an opacity. */
async function assertReads(pattern, read) {
  const names = Object.keys(FILES).filter((name) => pattern.test(name));
  assert.ok(names.length > 0);
  for (const name of names) {
    const expected = name.endsWith('.glb') ? await editGaussians(scene, { axes: 'RUB' }) : scene;
    assertReadRight(await read(FILES[name].slice(), name), expected, name);
  }
}

const listOf = (length, make) => Array.from({ length }, (_, i) => make(i));

test('three reads PLY, SPZ, .splat, .ksplat and GLB', async () => {
  const addon = async (name) => (await import(`three/addons/loaders/${name}.js`))[name];
  const LOADERS = { ply: 'GaussianSplatPLYLoader', spz: 'SPZLoader', splat: 'SPLATLoader', ksplat: 'KSPLATLoader' };
  async function geometryOf({ buffer }, ending) {
    if (ending !== 'glb') return new (await addon(LOADERS[ending]))().parse(buffer);
    const Extension = await addon('GLTFGaussianSplatLoaderExtension');
    const loader = new (await addon('GLTFLoader'))().register((parser) => new Extension(parser));
    return (await loader.parseAsync(buffer, '')).scene.children[0].splatGeometry;
  }
  await assertReads(/(?<!compressed)\.(ply|spz|k?splat|glb)$/, async (bytes, name) => {
    const { position, covariance: upper, color } = (await geometryOf(bytes, name.split('.').at(-1))).attributes;
    return listOf(position.count, (i) => ({
      position: [position.getX(i), position.getY(i), position.getZ(i)],
      covariance: [0, 1, 2, 1, 3, 4, 2, 4, 5].map((k) => upper.array[6 * i + k]),
      color: [color.getX(i), color.getY(i), color.getZ(i)],
      opacity: color.getW(i),
    }));
  });
});

test('Spark reads both kinds of PLY, SPZ, .splat, .ksplat and SOG, and files written to a size limit', async () => {
  const [spark, { utils }] = await Promise.all([startSpark(), importPeer('@sparkjsdev/spark')]);
  async function read(fileBytes, pathName) {
    const { numSplats, extArrays } = await spark('loadExtSplats', { fileBytes, pathName });
    return listOf(numSplats, (i) => {
      const { center, quaternion, scales, color, opacity } = utils.decodeExtSplat(extArrays, i);
      const shape = covariance({ rotation: quaternion.toArray(), scale: scales.toArray() });
      return { position: center.toArray(), covariance: shape, color: color.toArray(), opacity };
    });
  }
  await assertReads(/\.(ply|spz|k?splat|sog)$/, read);
  for (const type of ['sog', 'spz']) {
    const { bytes, scene } = await compressedFile({ type });
    assertReadInOrder(await read(bytes, `small.${type}`), scene, `small.${type}`);
  }
});

test('PlayCanvas reads both kinds of PLY, and takes an antialiased streamed SOG for one', async () => {
  const { GSplatOctreeResource, Quat, Vec3, Vec4 } = await import('playcanvas');
  const load = await startPlayCanvas();
  await assertReads(/\.ply$/, async (bytes, name) => {
    const { gsplatData } = await load(bytes, name);
    const [position, rotation, scale, color] = [new Vec3(), new Quat(), new Vec3(), new Vec4()];
    const splats = gsplatData.createIter(position, rotation, scale, color);
    return listOf(gsplatData.numSplats, (i) => {
      splats.read(i);
      // Its iterator for a compressed PLY leaves the scales as logarithms.
      const sizes = scale.toArray().map(name.includes('compressed') ? Math.exp : Number);
      const shape = covariance({ rotation: rotation.normalize().toArray(), scale: sizes });
      return { position: position.toArray(), covariance: shape, color: color.toArray().slice(0, 3), opacity: color.w };
    });
  });
  for (const antialiased of [true, false]) {
    let index;
    for await (const { bytes } of writeStreamedSog([{ ...latticeScene(20, 0), antialiased }])) index = bytes;
    assert.equal(
      new GSplatOctreeResource('lod-meta.json', JSON.parse(Buffer.from(index)), null).antiAlias,
      antialiased,
    );
  }
});

test('Babylon reads both kinds of PLY, SPZ, .splat and GLB', async (t) => {
  const [{ NullEngine }, { Scene }, { GaussianSplattingMesh }, { LoadAssetContainerAsync }] = await Promise.all(
    ['Engines/nullEngine', 'scene', 'Meshes/GaussianSplatting/gaussianSplattingMesh', 'Loading/sceneLoader'].map(
      (path) => import(`@babylonjs/core/${path}.js`),
    ),
  );
  for (const path of ['SPLAT/splatFileLoader', 'glTF/2.0/glTFLoader', 'glTF/2.0/Extensions/KHR_gaussian_splatting'])
    await import(`@babylonjs/loaders/${path}.js`);
  // Every loader ends by giving its mesh the records of a .splat.
  let records;
  for (const method of ['updateData', 'updateDataAsync']) {
    t.mock.method(GaussianSplattingMesh.prototype, method, (data) => {
      records = data;
    });
  }
  const engine = new NullEngine();
  t.after(() => engine.dispose());
  // Without its library for SPZ, which needs a page, it has a reader of its own for version 3.
  const pluginOptions = { splat: { spzLibraryUrl: undefined } };
  await assertReads(/\.(ply|splat|glb)$|v3/, async (bytes, name) => {
    const url = `data:;base64,${Buffer.from(bytes).toString('base64')}`;
    await LoadAssetContainerAsync(url, new Scene(engine), { pluginExtension: /\.\w+$/.exec(name)[0], pluginOptions });
    return splatsOfRecords(records);
  });
});
