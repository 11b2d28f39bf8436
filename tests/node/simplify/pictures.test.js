import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { compareSplats, editGaussians, readGaussians, renderSplats, writeSplats } from 'splatpack';
import { importPeer } from '../../peers/index.js';
import { makeCamera } from '../../support/camera.js';
import { dataPath, needsData } from '../../support/data.js';
import { randomGaussians } from '../../support/gaussians.js';
import { decibels, meanSquaredError, ssim } from '../../support/likeness.js';
import { ball, room, sceneOf, sky } from '../../support/places.js';
import { againstReference, meanOf, pixelOf, reference } from './support.js';

const { PNG } = await importPeer('pngjs');

/** Neither side is a whole number of tiles, or even. */
const SIZE = { width: 101, height: 75 };
const FRONT = makeCamera([0.5, 1, 3], [0, 0, 0], SIZE);

/** Splats of every shape, from under a pixel to half the picture. */
function cloud(shDegree) {
  const scene = randomGaussians(600, shDegree);
  return {
    ...scene,
    positions: scene.positions.map((_, i) => 1.5 * Math.sin(i * i)),
    scales: scene.scales.map((scale) => 0.15 * scale ** 0.4),
    sh: scene.sh?.map((value) => value / 4),
  };
}

async function assertDrawnAsReference(scene, camera, options = {}) {
  const picture = await renderSplats(scene, { camera, maxShDegree: options.shDegree });
  const { psnr, covered } = againstReference(picture, reference(scene, camera, options));
  assert.ok(psnr >= 50 && covered > 0.05, `${psnr} dB, with ${covered} covered`);
}

describe('renderSplats scores 50 dB against the float reference', () => {
  const flat = (scene) => ({ ...scene, scales: scene.scales.map((scale, i) => (i % 3 === 2 ? 0 : scale)) });
  const cases = {
    'at each SH degree': [0, 1, 2, 3, 4].map((degree) => [cloud(degree), FRONT]),
    'with SH cut short': [[cloud(3), FRONT, { shDegree: 1 }]],
    'through an orthographic camera': [[cloud(2), makeCamera([3, -1, 1], [0, 0, 0], { ...SIZE, halfHeight: 2 })]],
    'from among the splats, with any range of depths': [
      [-1, 1],
      [0, 1],
      [1, 0],
    ].map((depthRange) => [cloud(1), makeCamera([0, 0, 0.5], [1, 0, 0], { ...SIZE, depthRange })]),
    'when antialiased': [[{ ...cloud(0), antialiased: true }, FRONT]],
    'with flat splats': [[flat(cloud(0)), FRONT]],
    'with opacities above 1': [[{ ...cloud(0), opacities: cloud(0).opacities.map((value) => 1.5 * value) }, FRONT]],
    'when it stands the scene upright': [[{ ...cloud(2), axes: 'RDF' }, FRONT]],
    'with splats at one depth': [
      [
        { ...cloud(0), positions: cloud(0).positions.map((value, i) => (i % 3 === 2 ? 0 : value)) },
        makeCamera([0, 0, 3], [0, 0, 0], SIZE),
      ],
    ],
    'far from the origin': [
      [
        { ...cloud(1), positions: cloud(1).positions.map((value, i) => (i % 3 === 0 ? value + 4e6 : value)) },
        makeCamera([4e6 + 0.1, 1, 3], [4e6, 0, 0], SIZE),
      ],
    ],
  };
  for (const [name, drawings] of Object.entries(cases)) {
    test(name, async () => {
      for (const drawing of drawings) await assertDrawnAsReference(...drawing);
    });
  }

  test('on a real capture', needsData(), async () => {
    const scene = await readGaussians(dataPath('splats/converted/playbot5.ply'));
    await assertDrawnAsReference(scene, makeCamera([1, 1, 3], [0, 0, 0], { width: 160, height: 120 }));
  });
});

describe('renderSplats', () => {
  const dot = (more) => sceneOf([{ position: [0, 0, 0], scale: [1, 1, 1], color: [1, 0.5, 0], opacity: 0.5 }], more);
  const middle = async (scene, options) => pixelOf(await renderSplats(scene, { camera: FRONT, ...options }), 50, 37);

  test('lays the scene over a background, and does not premultiply', async () => {
    assert.deepEqual(await middle(dot()), [127, 64, 0, 255]);
    assert.deepEqual(await middle(dot(), { background: '#0000ff' }), [127, 64, 128, 255]);
    assert.deepEqual(
      await middle({ ...dot(), colors: Float32Array.of(1, 0.4, 0) }, { background: 'transparent' }),
      [255, 102, 0, 127],
    );
    assert.deepEqual(await middle(dot(), { background: [0, 0, 1, 0.5] }), [170, 85, 85, 191]);
  });

  test('draws linear colours as sRGB', async () => {
    const [, green] = await middle(dot({ colorSpace: 'linear' }), { background: 'transparent' });
    assert.equal(green, Math.round(255 * (1.055 * 0.5 ** (1 / 2.4) - 0.055)));
  });

  test('a placed camera is the camera with those matrices', async () => {
    for (const [placed, lens] of [
      [{ fov: 30 }, { fov: 30 }],
      [{ orthographicHeight: 3 }, { halfHeight: 1.5 }],
    ]) {
      const pictures = [
        await renderSplats(cloud(1), { ...SIZE, camera: { position: [2, 3, 4], target: [0, 0.5, 0], ...placed } }),
        await renderSplats(cloud(1), { camera: makeCamera([2, 3, 4], [0, 0.5, 0], { ...SIZE, ...lens }) }),
      ];
      assert.ok(decibels(meanSquaredError(...pictures)) > 60 && meanOf(pictures[0], 0) > 0.1);
    }
    const fromAbove = await renderSplats(dot(), { ...SIZE, camera: { position: [0, 5, 0] } });
    assert.equal(pixelOf(fromAbove, 50, 37)[0], 127);
  });

  test('leaves out what is beyond the far plane', async () => {
    assert.deepEqual(
      await middle(dot(), { camera: makeCamera([0, 0, 3], [0, 0, 0], { ...SIZE, far: 2.9 }) }),
      [0, 0, 0, 255],
    );
  });

  test('frames the subject, whatever strays and sky there are', async () => {
    const red = ball(2000, { centre: [5, 6, 7], radius: 0.1, colorAt: () => [1, 0, 0] });
    const stray = { position: [1e6, 0, 0], scale: [1, 1, 1] };
    const blue = sky(1500).map((splat) => ({ ...splat, color: [0, 0, 1] }));
    for (const splats of [red, [...red, stray], [...blue, stray, ...red]]) {
      const picture = await renderSplats(sceneOf(splats), { width: 64, height: 64 });
      // A disc that touched the sides would cover 0.79.
      assert.ok(meanOf(picture, 0) > 0.5 && meanOf(picture, 0) < 0.75, `${meanOf(picture, 0)} is red`);
    }
  });

  test('from inside, a room fills the picture', async () => {
    const picture = await renderSplats(sceneOf(room(3000)), { width: 64, inside: true, background: 'transparent' });
    assert.deepEqual([picture.width, picture.height], [64, 36]);
    assert.ok(meanOf(picture, 3) > 0.9);
  });

  test('draws splats that each cover all of a large picture', async () => {
    // They are more than the lists of the tiles hold at once.
    const haze = Array.from({ length: 300 }, (_, i) => ({ position: [0, 0, -i], scale: [1e4, 1e4, 1], opacity: 0.25 }));
    const picture = await renderSplats(sceneOf(haze.map((splat) => ({ ...splat, color: [0.4, 0.4, 0.4] }))), {
      camera: { position: [0, 0, 1], target: [0, 0, 0] },
      width: 32,
      height: 16384,
    });
    assert.ok(picture.data.every((value, i) => value === (i % 4 === 3 ? 255 : 102)));
  });

  test('an empty scene is refused, and invalid splats are not drawn', async () => {
    await assert.rejects(renderSplats(sceneOf([])), { code: 'empty-result' });
    const sound = { position: [0, 0, 0], scale: [1, 1, 1] };
    const broken = [{ position: [Number.NaN, 0, 0] }, { scale: [1 / 0, 1, 1] }, { color: [Number.NaN, 1, 1] }];
    const scenes = [[sound], [sound, ...broken.map((fault) => ({ ...sound, ...fault }))]];
    const [alone, among] = await Promise.all(scenes.map((splats) => renderSplats(sceneOf(splats), { camera: FRONT })));
    assert.deepEqual(among, alone);
    assert.ok(meanOf(await renderSplats(sceneOf(scenes[1]), SIZE), 0) > 0.05);
  });

  test('a file, in a worker, gives the picture of its splats', async () => {
    const file = await writeSplats(cloud(1), { type: 'ply' });
    assert.deepEqual(
      await renderSplats(file, { ...SIZE, worker: true }),
      await renderSplats(await readGaussians(file), SIZE),
    );
  });

  test('refuses wrong options, and names them', async () => {
    const wrong = [
      [{ width: 0 }, /width/],
      [{ height: 16385 }, /height/],
      [{ background: 'red' }, /background/],
      [{ background: [255, 0, 0] }, /background/],
      [{ camera: {} }, /camera/],
      [{ camera: { position: [0, 0, 0], target: [0, 0, 0] } }, /camera.target/],
      [{ camera: { position: [0, 0, 1], fov: 180 } }, /camera.fov/],
      [{ camera: { ...FRONT, view: [1] } }, /camera.view/],
    ];
    for (const [options, message] of wrong)
      await assert.rejects(renderSplats(dot(), options), { name: 'TypeError', message });
    await assert.rejects(renderSplats({ ...dot(), count: 2 }), { name: 'TypeError', message: /positions/ });
  });
});

describe('compareSplats', () => {
  const scene = sceneOf(ball(1500));
  const other = sceneOf(ball(700));

  test('looks at a room from inside, and so sees that its contents are gone', async () => {
    const whole = room(10_000);
    const { psnr, close, far } = await compareSplats(sceneOf(whole), sceneOf(whole.slice(0, -3000)), { width: 64 });
    assert.ok(psnr < 30, `${psnr} dB`);
    assert.deepEqual([close.psnr, far], [psnr, undefined]);
  });

  test("scores an object's close and far views apart, with or without workers", async () => {
    const result = await compareSplats(scene, other, { width: 48 });
    const { psnr, close, far } = result;
    assert.ok(close.psnr < far.psnr - 1, `${close.psnr} and ${far.psnr} dB`);
    assert.ok(Math.abs(psnr - decibels((10 ** (-close.psnr / 10) + 10 ** (-far.psnr / 10)) / 2)) < 1e-9);
    assert.deepEqual(await compareSplats(scene, other, { width: 48, worker: true }), result);
  });

  test('draws the worst view of both scenes side by side, with their difference', async () => {
    const cameras = [
      [0, 0, 9],
      [0, 0, 2],
      [0, 0, 6],
    ].map((eye) => makeCamera(eye, [0, 0, 0], SIZE));
    const { sideBySide, close } = await compareSplats(scene, other, { cameras, sideBySide: true });
    const [a, b] = await Promise.all(
      [scene, other].map(async (s) => (await renderSplats(s, { camera: cameras[1] })).data),
    );
    const difference = a.map((value, i) => (i % 4 === 3 ? 255 : 8 * Math.abs(value - b[i])));
    const row = (y) =>
      [a, b, difference].flatMap((data) => [...data.subarray(4 * SIZE.width * y, 4 * SIZE.width * (y + 1))]);
    const { width, data } = PNG.sync.read(Buffer.from(sideBySide));
    assert.deepEqual([width, close], [3 * SIZE.width, undefined]);
    assert.ok(data.equals(Buffer.from(Array.from({ length: SIZE.height }, (_, y) => row(y)).flat())));
  });

  test('gives the PSNR and SSIM of the pictures, with or without workers', async () => {
    const cameras = [FRONT, makeCamera([-3, 0, 1], [0, 0, 0], SIZE), makeCamera([0, -2, -2], [0, 0, 0], SIZE)];
    const pairs = await Promise.all(
      cameras.map((camera) => Promise.all([scene, other].map((s) => renderSplats(s, { camera })))),
    );
    const mean = (measure) => pairs.reduce((sum, pair) => sum + measure(...pair), 0) / pairs.length;
    const result = await compareSplats(scene, other, { cameras });
    assert.ok(Math.abs(result.psnr - decibels(mean(meanSquaredError))) < 1e-9);
    assert.ok(Math.abs(result.ssim - mean(ssim)) < 1e-4 && result.ssim < 0.99);
    assert.deepEqual(await compareSplats(scene, other, { cameras, worker: true }), result);
  });

  test('a scene is like itself in any axes, and its views go all round it', async () => {
    const same = { psnr: Number.POSITIVE_INFINITY, ssim: 1 };
    assert.deepEqual(await compareSplats(scene, scene, { width: 48 }), { ...same, close: same, far: same });
    assert.ok((await compareSplats(scene, await editGaussians(scene, { axes: 'RDF' }), { width: 48 })).psnr > 60);
    const darkBack = {
      ...scene,
      colors: scene.colors.map((value, i) => (scene.positions[i - (i % 3) + 2] < -0.7 ? 0 : value)),
    };
    assert.ok((await compareSplats(scene, darkBack, { width: 48 })).psnr < 25);
  });

  test('reports progress, and stops when it is aborted', async () => {
    const controller = new AbortController();
    const seen = [];
    const onProgress = ({ loaded, total }) => {
      seen.push(loaded / total);
      if (loaded > total / 2) controller.abort(new Error('enough'));
    };
    await assert.rejects(compareSplats(scene, other, { width: 48, onProgress, signal: controller.signal }), /enough/);
    assert.ok(seen.length > 3 && seen.at(-1) < 0.7);
  });
});
