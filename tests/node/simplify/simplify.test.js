import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { compareSplats, editGaussians, renderSplats } from 'splatpack';
import { makeCamera } from '../../support/camera.js';
import { assertClose, covariance, randomGaussians, splatAt } from '../../support/gaussians.js';
import { ball, room, sceneOf, sky, wall, wire } from '../../support/places.js';
import { ARRAYS, isAllFinite, meanOf } from './support.js';

const QUALITIES = ['fast', 'best'];
const simplified = (scene, simplify, more) => editGaussians(scene, { simplify, worker: false, ...more });
const psnrOf = async (a, b, options) => (await compareSplats(a, b, { width: 96, ...options })).psnr;
const countWhere = (scene, holds) => Array.from(scene.opacities, (_, i) => splatAt(scene, i)).filter(holds).length;

describe('simplify', () => {
  const splats = ball(4000);
  const scene = sceneOf(splats);

  test('gives an exact count or ratio, and keeps the traits', async () => {
    const traits = { axes: 'RDF', antialiased: true, colorSpace: 'linear', metadata: { comments: ['mine'] } };
    const mixed = sceneOf([...splats, ...sky(1000)], traits);
    const before = structuredClone(mixed);
    for (const [simplify, count] of [
      [{ ratio: 0.25 }, 1250],
      [{ count: 4999 }, 4999],
      [{ count: 77 }, 77],
      [{ count: 1 }, 1],
      [{ ratio: 1e-9 }, 1],
    ]) {
      const result = await simplified(mixed, simplify);
      assert.deepEqual([result.count, result.positions.length, isAllFinite(result)], [count, 3 * count, true]);
      assert.deepEqual({ ...result, ...traits }, result);
    }
    assert.deepEqual(mixed, before);
  });

  test('two like splats become one with their mean, and longer along the line between them', async () => {
    // So faint that neither hides the other, though one is cut away in a view that measures that.
    const like = { scale: [0.1, 0.1, 0.1], opacity: 0.01 };
    const pair = sceneOf([
      { ...like, position: [1, 2, 3], color: [1, 0, 0], sh: Array(9).fill(0.2) },
      { ...like, position: [1.1, 2.1, 3], color: [0, 1, 0], sh: Array(9).fill(0.4) },
    ]);
    const one = splatAt(await simplified(pair, { count: 1 }), 0);
    assertClose([...one.color, one.sh[8]], [0.5, 0.5, 0, 0.3], { absolute: 0.08 });
    assertClose(one.position, [1.05, 2.05, 3], { absolute: 0.005 });
    assertClose(covariance(one), [0.0125, 0.0025, 0, 0.0025, 0.0125, 0, 0, 0, 0.01], { absolute: 0.002 });
  });

  test('a splat that is not merged keeps its bits', async () => {
    const source = await editGaussians(randomGaussians(300, 2));
    const result = await simplified(source, { count: 290 });
    const known = new Set(Array.from(source.opacities, (_, i) => JSON.stringify(splatAt(source, i))));
    assert.ok(countWhere(result, (splat) => known.has(JSON.stringify(splat))) >= 280);
  });

  test('keeps colour and coverage, and is far better than leaving splats out', async () => {
    const result = await simplified(scene, { ratio: 0.2 });
    const options = { camera: { position: [0, 1, 3] }, width: 96, height: 96, background: 'transparent' };
    const [before, after] = await Promise.all([scene, result].map((each) => renderSplats(each, options)));
    for (const channel of [0, 1, 2, 3])
      assertClose([meanOf(after, channel)], [meanOf(before, channel)], { relative: 0.1 });
    const thinned = sceneOf(splats.filter((_, i) => i % 5 === 0));
    assert.ok((await psnrOf(scene, result)) > (await psnrOf(scene, thinned)) + 5);
  });

  for (const quality of QUALITIES) {
    test(`${quality} keeps a wire, SH and flatness`, async () => {
      const sh = [0, 0, 0, 0.5, 0.5, 0.5, 0, 0, 0];
      const parts = [...ball(2000, { colorAt: () => [0.5, 0.5, 0.5] }), ...wire(100, [1, 0, 0], 2, 0.015)];
      const flat = sceneOf(parts.map((splat) => ({ ...splat, sh, scale: splat.scale.with(2, 0) })));
      const result = await simplified(flat, { ratio: 0.1, quality });
      assert.equal(
        countWhere(result, ({ scale }) => scale[2] !== 0),
        0,
      );
      for (const [position, target, fov] of [
        [[2, 0, 3], [2, 0, 0], 25],
        [[0, 0, 3], [0, 0, 0], 20],
        [[0, 0, -3], [0, 0, 0], 20],
      ]) {
        const options = { camera: { position, target, fov }, width: 64, height: 64 };
        const [before, after] = await Promise.all([flat, result].map((each) => renderSplats(each, options)));
        const ratio = meanOf(after, 1) / meanOf(before, 1);
        // The wire is thinner than a pixel of the pictures that a refit sees, and comes out wider.
        const max = quality === 'best' && target[0] === 2 ? 2 : 1.2;
        assert.ok(ratio > 0.8 && ratio < max, `the view from ${position} has ${ratio} of the light`);
      }
    });

    test(`${quality} gives the same with workers as without`, async () => {
      const cells = sceneOf([...ball(900), ...sky(600)]);
      const simplify = { ratio: 0.3, quality };
      assert.deepEqual(await simplified(cells, simplify, { worker: true }), await simplified(cells, simplify));
    });

    test(`${quality} takes odd scenes`, async () => {
      const plain = { position: [1, 2, 3], scale: [0.1, 0.1, 0.1] };
      const many = (make) => sceneOf(Array.from({ length: 300 }, (_, i) => ({ ...plain, ...make(i) })));
      const scenes = {
        'at one point': many(() => ({})),
        'of no size': many((i) => ({ position: [i, 0, 0], scale: [0, 0, 0] })),
        'of no size at one point': many(() => ({ scale: [0, 0, 0] })),
        transparent: many(() => ({ opacity: 0 })),
        'with NaNs': many((i) => ({ position: [i % 3 ? i : Number.NaN, 0, 0], color: [i % 7 ? 1 : Number.NaN, 0, 0] })),
        'of every magnitude': many((i) => ({ position: [1.3 ** i, 0, 0], scale: [1.3 ** (i - 150), 1, 1e-30] })),
        random: randomGaussians(300, 4),
      };
      for (const [name, odd] of Object.entries(scenes)) {
        const result = await simplified(odd, { count: 10, quality });
        assert.deepEqual([result.count, isAllFinite(result)], [10, true], name);
      }
      for (const few of [sceneOf([]), sceneOf([plain]), scene]) {
        assert.deepEqual(await simplified(few, { count: 4001, quality }), await editGaussians(few));
      }
      assert.equal((await simplified(sceneOf([]), { ratio: 0.5, quality })).count, 0);
    });
  }

  test('a scene of several cells has its exact count, and no seam', async () => {
    const side = 370;
    const count = side * side;
    const floor = {
      count,
      positions: new Float32Array(3 * count).map(
        (_, i) => [Math.floor(i / 3) % side, Math.floor(i / 3 / side), 0][i % 3],
      ),
      rotations: new Float32Array(4 * count).map((_, i) => Number(i % 4 === 3)),
      scales: new Float32Array(3 * count).map((_, i) => (i % 3 === 2 ? 0.1 : 0.8)),
      colors: new Float32Array(3 * count).fill(1),
      opacities: new Float32Array(count).fill(0.9),
    };
    const result = await editGaussians(floor, { simplify: { count: 30_000 } });
    assert.equal(result.count, 30_000);
    const camera = { position: [185, 185, 10], target: [185, 185, 0], orthographicHeight: 40 };
    const { data } = await renderSplats(result, { camera, width: 64, height: 64 });
    const lines = Array.from({ length: 64 }, (_, line) => [
      meanOf({ data: data.subarray(256 * line, 256 * (line + 1)) }, 0),
      meanOf({ data: data.filter((_, i) => (i >> 2) % 64 === line) }, 0),
    ]).flat();
    assert.ok(Math.min(...lines) > 0.85, `a line has ${Math.min(...lines)}`);
  });

  test('a huge sky does not take the share of a small subject', async () => {
    const result = await simplified(sceneOf([...ball(2000), ...sky(3000)]), { count: 1000 });
    const inSubject = countWhere(result, ({ position }) => Math.hypot(...position) < 2);
    assert.ok(inSubject >= 400 && inSubject <= 900, `${inSubject} are in the subject`);
  });

  test('a statue keeps a like share inside a room and beside it', async () => {
    const kept = [];
    for (const centre of [
      [0, -0.5, 0],
      [4, -0.5, 0],
    ]) {
      const statue = ball(8000, { centre, radius: 0.5, seed: 5 });
      const result = await simplified(sceneOf([...room(16_000), ...statue]), { ratio: 0.1 });
      kept.push(countWhere(result, ({ position }) => Math.hypot(...position.map((x, i) => x - centre[i])) < 0.55));
    }
    assert.ok(kept[0] > 0.7 * kept[1] && kept[0] > 200, `it keeps ${kept[0]} inside, and ${kept[1]} beside`);
  });

  test('best is well ahead of fast, outside an object and inside a room, with no opacity above 1', async () => {
    const cameras = [1, 2, 3, 4, 5, 6].map((i) =>
      makeCamera([0, 0, 0], [Math.sin(i), -0.3, Math.cos(i)], { width: 96, height: 96 }),
    );
    for (const [whole, options] of [[scene], [{ ...scene, antialiased: true }], [sceneOf(room(5000)), { cameras }]]) {
      const [fast, best] = await Promise.all(QUALITIES.map((quality) => simplified(whole, { ratio: 0.2, quality })));
      const gain = (await psnrOf(whole, best, options)) - (await psnrOf(whole, fast, options));
      assert.ok(gain > 1.5, `it gains ${gain} dB`);
      assert.ok(best.opacities.every((opacity) => opacity <= 1));
    }
  });

  test('splats that lie on each other become one that stops as much light, even if they are faint', async () => {
    const camera = { position: [0, 0, 5], target: [0, 0, 0], orthographicHeight: 7 };
    const alphaOf = async (splats) =>
      meanOf(await renderSplats(splats, { camera, width: 64, height: 64, background: 'transparent' }), 3);
    for (const [count, opacity] of [
      [2, 0.5],
      [20, 0.01],
    ]) {
      const stack = sceneOf(Array(count).fill({ position: [0, 0, 0], scale: [1, 1, 1], opacity }));
      assertClose([await alphaOf(await simplified(stack, { count: 1 }))], [await alphaOf(stack)], { relative: 0.08 });
    }
  });

  test('best keeps more splats where an object has a pattern that is only in its SH', async () => {
    const splats = ball(2000, { colorAt: () => [0.5, 0.5, 0.5] }).map((splat) => {
      const [x, y, z] = splat.position;
      return { ...splat, sh: Array(9).fill(x > 0 ? 0.5 * Math.sin(20 * y) * Math.sin(20 * z) : 0) };
    });
    const { positions } = await simplified(sceneOf(splats), { count: 600, quality: 'best' });
    const patterned = positions.filter((value, i) => i % 3 === 0 && value > 0).length;
    assert.ok(patterned > 350, `it keeps ${patterned}`);
  });

  describe('a wall that is one splat thick', () => {
    const straightOn = (side) => ({ position: [0, 0, 5], target: [0, 0, 0], orthographicHeight: side });
    const alphaOf = async (splats, side) =>
      meanOf(
        await renderSplats(splats, { camera: straightOn(side), width: 128, height: 128, background: 'transparent' }),
        3,
      );

    for (const ratio of [0.1, 0.03]) {
      test(`passes under 1% of the light at ${100 * ratio}%, and keeps its outline`, async () => {
        const whole = sceneOf(wall(10_000));
        const result = await simplified(whole, { ratio });
        const leak = 1 - (await alphaOf(result, 1.7));
        assert.ok(leak < 0.01, `it passes ${leak}`);
        assertClose([await alphaOf(result, 3)], [await alphaOf(whole, 3)], { relative: 0.12 });
      });
    }

    test('stays translucent if it was, and keeps a window', async () => {
      const haze = sceneOf(wall(10_000).map((splat) => ({ ...splat, opacity: 0.3 })));
      assertClose([await alphaOf(await simplified(haze, { ratio: 0.03 }), 1.7)], [await alphaOf(haze, 1.7)], {
        absolute: 0.05,
      });
      const holed = sceneOf(wall(10_000).filter(({ position: [x, y] }) => Math.max(Math.abs(x), Math.abs(y)) > 0.3));
      assert.ok((await alphaOf(await simplified(holed, { ratio: 0.03 }), 0.2)) < 0.1);
    });
  });

  test('maxOpacity lets merged splats close the gaps in a thin shell', async () => {
    const dome = sceneOf(sky(4000));
    const options = { camera: { position: [0, 0, 0], target: [0, 0, -1] }, width: 48, background: 'transparent' };
    for (const quality of QUALITIES) {
      const results = await Promise.all(
        [1, 1.5].map((maxOpacity) => simplified(dome, { ratio: 0.05, quality, maxOpacity })),
      );
      const peaks = results.map(({ opacities }) => Math.max(...opacities));
      const [plain, denser] = await Promise.all(
        results.map(async (each) => meanOf(await renderSplats(each, options), 3)),
      );
      assert.ok(peaks[0] <= 1 && peaks[1] > 1.3 && peaks[1] <= 1.5, `${quality}: ${peaks}`);
      assert.ok(1 - denser < 0.7 * (1 - plain), `${quality}: it covers ${plain}, and then ${denser}`);
    }
  });

  test('best keeps the merged splats where refitting is worse', async () => {
    // Only faint twins are merged, and a refit cannot match the other splats' opacities above 1.
    const dense = ball(300).map((splat) => ({ ...splat, opacity: 1.5 }));
    const twin = { position: [0, 0, 0], scale: [0.01, 0.01, 0.01], opacity: 0.01 };
    const whole = sceneOf([...dense, twin, twin]);
    const [fast, best] = await Promise.all(QUALITIES.map((quality) => simplified(whole, { count: 301, quality })));
    for (const name of ARRAYS) assertClose(best[name] ?? [], fast[name] ?? [], { absolute: 1e-6 });
  });

  for (const worker of [false, true]) {
    test(`reports progress, and stops when it is aborted, ${worker ? 'with' : 'without'} workers`, async () => {
      const seen = [];
      await simplified(scene, { ratio: 0.5 }, { worker, onProgress: ({ encoded = 0 }) => seen.push(encoded) });
      assert.ok(seen.length > 5);
      assert.deepEqual([seen.at(-1), seen], [1, seen.toSorted((a, b) => a - b)]);

      const controller = new AbortController();
      const onProgress = ({ encoded }) => encoded > 0.2 && controller.abort(new Error('enough'));
      const options = { worker, onProgress, signal: controller.signal };
      await assert.rejects(simplified(scene, { ratio: 0.5, quality: 'best' }, options), /enough/);
    });
  }

  test('refuses wrong options', async () => {
    const wrong = [{}, 0.5, { ratio: 0 }, { ratio: 25 }, { ratio: Number.NaN }, { count: 0 }, { count: 1.5 }];
    for (const simplify of [
      ...wrong,
      { count: 5, ratio: 0.5 },
      { count: 5, quality: 'good' },
      { count: 5, maxOpacity: 2 },
    ]) {
      await assert.rejects(simplified(scene, simplify), { name: 'TypeError', message: /^simplify/ });
    }
  });
});
