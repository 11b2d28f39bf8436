import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { editGaussians, mergeGaussians, readGaussians } from 'splatpack';
import { dataPath, needsData } from '../../support/data.js';
import { ball, floaters, room, sceneOf, sky, wire } from '../../support/places.js';
import { vertexElement, writePly } from '../../support/ply.js';
import { convert } from '../write/support.js';

/** No capture has this red, so it tells planted splats from the rest. */
const MARK = 77;

/** Plants a floater for every hundred splats. Gives the shares of those that go, and of the scene that stays. */
async function plantAndDrop(scene, round = scene) {
  const size = round.scales.toSorted()[Math.floor(round.scales.length / 2)];
  const planted = floaters(Math.ceil(scene.count / 100), round.positions, size).map((splat) => ({
    ...splat,
    color: [MARK, 0, 0],
  }));
  const result = await editGaussians(await mergeGaussians([scene, sceneOf(planted, { axes: scene.axes })]), {
    dropFloaters: true,
  });
  const left = result.colors.filter((value) => value === MARK).length;
  return { gone: 1 - left / planted.length, stayed: (result.count - left) / scene.count };
}

describe('dropFloaters', () => {
  const object = ball(6000);
  const lone = { position: [1.5, 1.5, 0], scale: [0.02, 0.02, 0.02] };

  for (const path of ['playcanvas-engine/guitar.compressed.ply', 'playbot/0_0/meta.json']) {
    test(`round ${path}, nine in ten go and 99% of the capture stays`, needsData(), async (t) => {
      const { gone, stayed } = await plantAndDrop(await readGaussians(dataPath(`splats/${path}`), { maxShDegree: 0 }));
      t.diagnostic(`${gone} went, ${stayed} stayed`);
      assert.ok(gone >= 0.9 && stayed >= 0.99);
    });
  }

  describe('haze', () => {
    // Faint needles that start in the ball, and so are no floaters by their centres.
    const streaks = ball(40, { seed: 9 }).map((splat) => ({
      ...splat,
      scale: [0.02, 0.02, 0.4],
      opacity: 0.1,
      color: [MARK, 0, 0],
    }));
    const dropped = async (splats) => {
      const result = await editGaussians(sceneOf(splats), { dropFloaters: true });
      const marked = (colors) => colors.filter((value) => value === MARK).length;
      const ofMarked = marked(splats.map(({ color }) => color[0])) - marked(result.colors);
      return { marked: ofMarked, others: splats.length - result.count - ofMarked };
    };

    test('goes from round an object, even under a sky, and the object stays whole', async () => {
      for (const backdrop of [[], sky(2000)]) {
        const { marked, others } = await dropped([...object, ...streaks, ...backdrop]);
        assert.ok(marked >= 36 && others === 0, `${marked} streaks went, and ${others} other splats`);
      }
    });

    test('is not found in opaque spikes, in faint splats that lie on the object, or in a cloud', async () => {
      const spikes = streaks.map((splat) => ({ ...splat, opacity: 0.9 }));
      const stains = streaks.map((splat) => ({ ...splat, scale: [0.06, 0.06, 0.01] }));
      const cloud = ball(2000).map((splat) => ({ ...splat, opacity: 0.03 }));
      for (const splats of [[...object, ...spikes], [...object, ...stains], cloud]) {
        assert.deepEqual(await dropped(splats), { marked: 0, others: 0 });
      }
    });
  });

  test('a sparse backdrop and wires stay, while floaters go', async () => {
    const stars = sky(1000, 30).map((splat) => ({ ...splat, scale: [0.05, 0.05, 0.05] }));
    const wires = [...wire(40, [1, 0, 0], 2, 0.002), ...wire(25, [-1, 1.6, 0], 2, 0.002)];
    const fine = ball(20_000);
    // Many of those that are planted land on the ball, or within their own size of it.
    const alone = await plantAndDrop(sceneOf([...fine, ...wires]), sceneOf(fine));
    assert.ok(alone.gone > 0.5);
    for (const backdrop of [stars, sky(300, 8), sky(9000)]) {
      const { gone, stayed } = await plantAndDrop(sceneOf([...fine, ...wires, ...backdrop]), sceneOf(fine));
      assert.ok(gone > alone.gone - 0.1 && stayed === 1, `${gone} went, ${stayed} stayed`);
    }
  });

  test('says how many went, and keeps the order and the bits of the rest, at any scale', async () => {
    for (const scale of [1e-3, 1, 1e3]) {
      const warnings = [];
      const options = { dropFloaters: true, onWarning: ({ code, message }) => warnings.push(`${code}: ${message}`) };
      const [dirty, clean] = await Promise.all(
        [[lone, ...object], object].map((splats) => editGaussians(sceneOf(splats), { scale })),
      );
      assert.deepEqual(await editGaussians(dirty, options), clean);
      assert.deepEqual(warnings, ['floaters-dropped: 1 of 6001 splats were floaters, and were dropped.']);
    }
  });

  test("a PLY's extra columns follow the splats that stay", async () => {
    const vertex = vertexElement(sceneOf([lone, ...object]));
    vertex.properties.push({ name: 'number', type: 'int', values: [...Array(6001).keys()] });
    const cleaned = await convert(writePly([vertex]), { type: 'ply', dropFloaters: true });
    const low = await convert(cleaned, { type: 'ply', filter: { column: 'number', max: 9 } });
    assert.deepEqual([(await readGaussians(cleaned)).count, (await readGaussians(low)).count], [6000, 9]);
  });

  test('strength sets how far from the rest a floater is, in a worker too', async () => {
    const scene = sceneOf([...object, lone, { ...lone, position: [1.15, 0, 0] }]);
    const counts = [0.1, 1, 2.2].map(
      async (strength) => (await editGaussians(scene, { dropFloaters: { strength }, worker: true })).count,
    );
    assert.deepEqual(await Promise.all(counts), [6002, 6001, 6000]);
    await assert.rejects(editGaussians(scene, { dropFloaters: { strength: 0 } }), {
      name: 'TypeError',
      message: /strength/,
    });
  });

  test('a clean scene, and an odd one, stay whole', async () => {
    const invalid = { ...lone, position: [Number.NaN, 0, 0] };
    for (const splats of [room(5000), [], [lone], [lone, object[0]], Array(3000).fill(lone), [...object, invalid]]) {
      assert.equal((await editGaussians(sceneOf(splats), { dropFloaters: true })).count, splats.length);
    }
  });
});
