import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import { needsData } from '../../support/data.js';
import '../../support/samples.js';
import { BOTH, usePage } from './suite.js';

/** What WebGPU's own sort may add to each ceiling. */
const SORT_BYTES = { webgl2: 0, webgpu: 12 };

/** Places a file once, and gives the GPU bytes for each splat: by `stats`, and held and at most by the calls. */
async function bytesForEachSplat(kit, { backEnd, url, generated }) {
  let counted;
  const prepareContext = (context) => {
    counted = kit.countGpuBytes(context);
  };
  return kit.withStage(backEnd, { width: 8, prepareContext }, async ({ renderer, camera, final, device }) => {
    const ofTarget = counted.bytes;
    const source = url ?? (await kit.writeSplats(kit.plainGaussians(generated), generated.writing));
    renderer.add(source, { lod: { level: 0, cacheBytes: 0 } });
    // All of it lies behind the camera, or drawing it would take seconds.
    await final(camera([0, 0, 50], [0, 0, 100]));
    await device?.queue.onSubmittedWorkDone();
    const { bytes, splats } = renderer.stats;
    const [held, peak] = [counted.bytes, counted.peak].map((all) => (all - ofTarget) / splats);
    return { stats: bytes.total / splats, held, peak };
  });
}

describe('GPU memory', needsBrowser(), () => {
  const { inPage, onStage } = usePage();

  const CEILINGS = [
    ['a PLY without SH', 29, { generated: { count: 100_000, shDegree: 0, writing: { type: 'ply' } } }],
    ['a PLY at degree 2', 50, { generated: { count: 100_000, shDegree: 2, writing: { type: 'ply' } } }],
    ['an SPZ at degree 3', 66, { generated: { count: 100_000, shDegree: 3, writing: { type: 'spz' } } }],
    [
      'a SOG at degree 3',
      38,
      { generated: { count: 100_000, shDegree: 3, writing: { type: 'sog', paletteSize: 64 } } },
    ],
    ["PLAYBOT's SOG of 500,000", 44, { url: '/data/splats/playbot/0_0/meta.json' }],
  ];
  for (const backEnd of BOTH) {
    for (const [name, ceiling, scene] of CEILINGS) {
      test(`${name} never takes over ${ceiling} bytes a splat (${backEnd})`, scene.url ? needsData() : {}, async () => {
        const { stats, held, peak } = await inPage(bytesForEachSplat, { backEnd, ...scene });
        assert.equal(stats, held, '`stats` is what the calls add up to');
        assert.ok(peak <= ceiling + SORT_BYTES[backEnd], `${peak} bytes`);
      });
    }
  }

  onStage('a streamed scene keeps its palettes', {}, async ({ renderer, camera, final }, kit) => {
    const url = '/build/samples/streamed/';
    renderer.add(`${url}lod-meta.json`, { lod: { level: 1, cacheBytes: 0 } });
    await final(camera([0, 0, 5]));
    const files = await Promise.all(
      ['1_0', '1_1', 'env'].map(async (name) => (await fetch(`${url}${name}/meta.json`)).json()),
    );
    // A colour word, 20 bytes of geometry and a label for each splat, and sh8 for each entry.
    const expected = files.reduce((sum, { count, shN }) => sum + 28 * count + 32 * shN.count, 0);
    kit.equal(renderer.stats.streaming.pinnedBytes, expected);
  });

  for (const backEnd of BOTH) {
    test(`stats agrees with the calls through cameras, formats, picks and second placements (${backEnd})`, () =>
      inPage(async (kit, backEnd) => {
        let counted;
        const prepareContext = (context) => {
          counted = kit.countGpuBytes(context);
        };
        await kit.withStage(backEnd, { width: 16, prepareContext }, async ({ renderer, camera, final, device }) => {
          const ofTarget = counted.bytes;
          const views = [camera([0, 0, 4]), camera([4, 0, 0], [0, 0, 0], { id: 'side' })];
          const file = await kit.writeSplats(kit.gaussiansOf(kit.cloud(3000, { shDegree: 1, size: 0.02 })), {
            type: 'sog',
          });
          const steps = [
            () => renderer.add(file),
            () => renderer.add(file, { matrix: kit.matrixOf('translateX(1px)') }),
            () => Object.assign(renderer, { dataFormat: 'large' }),
            () => renderer.pick(views[0], 8, 8),
            () => Object.assign(renderer.placements[0], { visible: false }),
            () => renderer.placements.map((placement) => placement.remove()),
          ];
          for (const step of steps) {
            await step();
            await final(views);
            await device?.queue.onSubmittedWorkDone();
            kit.equal(renderer.stats.bytes.total, counted.bytes - ofTarget, String(step));
          }
          kit.equal(renderer.stats.bytes.total, 0);
        });
      }, backEnd));
  }

  onStage(
    'a scene draws the same whether it lies in its slots, beside them or in a buffer that has grown',
    { float: true },
    async ({ renderer, camera, final, draw }, kit) => {
      const view = camera([1, 1, 3]);
      const elsewhere = { matrix: kit.matrixOf('translateX(90px)') };
      const filler = await kit.splatsOf(kit.cloud(4000));
      for (const [dataFormat, shDegree, type] of [
        ['compact', 0, 'ply'],
        ['compact', 2, 'sog'],
        ['tight', 3, 'ply'],
        ['large', 1, 'ply'],
      ]) {
        renderer.dataFormat = dataFormat;
        const placement = renderer.add(await kit.writeSplats(kit.gaussiansOf(kit.cloud(1500, { shDegree })), { type }));
        const expected = await final(view);
        const expect = (picture, what) =>
          kit.alike(picture, expected, Number.POSITIVE_INFINITY, `${dataFormat}, ${what}`);
        const other = renderer.add(filler, elsewhere);
        expect(await draw(view), 'beside another');
        const twin = renderer.add(placement, elsewhere);
        expect(await draw(view), 'placed twice');
        placement.remove();
        twin.matrix = kit.matrixOf('none');
        expect(await final(view), 'its twin');
        twin.visible = false;
        await final(view);
        twin.visible = true;
        expect(await final(view), 'shown again');
        for (const one of [other, twin]) one.remove();
      }
    },
  );

  onStage(
    'files of each SH degree and form look as their floats do, alone and together, from two cameras',
    { width: 128, height: 64, float: true },
    async ({ renderer, camera, final }, kit) => {
      const scenes = [];
      for (const [i, type] of ['ply', 'ply', 'ply', 'sog', 'sog'].entries()) {
        const list = kit.cloud(120, { shDegree: Math.min(3, 1 + (i % 4)), seed: i + 1, size: 0.2 });
        // A base colour that only its SH brings into range.
        Object.assign(list[0], { color: [-0.4, 1.6, 0.5], scale: [0.3, 0.3, 0.3] });
        const file = await kit.writeSplats(kit.gaussiansOf(list), { type });
        scenes.push({ gaussians: await kit.readGaussians(file), matrix: kit.matrixOf(`rotateY(${40 * i}deg)`) });
        renderer.add(file, { matrix: scenes[i].matrix });
      }
      const views = [3, -3].map((z, i) => camera([1, 1, z], [0, 0, 0], { width: 64, x: 64 * i, id: i }));
      for (const [dataFormat, decibels] of Object.entries({ compact: 42, large: 52 })) {
        renderer.dataFormat = dataFormat;
        const { data } = await final(views);
        for (const [i, view] of views.entries()) {
          const half = { data: data.filter((_, at) => (at >> 8) % 2 === i) };
          kit.alike(half, kit.rasterise(scenes, view), decibels, `${dataFormat}, camera ${i}`);
        }
      }
    },
  );
});
