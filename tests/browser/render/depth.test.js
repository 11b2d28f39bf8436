import { describe } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import { ALL, usePage } from './suite.js';

describe('depth', needsBrowser(), () => {
  const { onStage } = usePage();
  const STAGE = { width: 128, height: 96, depthFormat: 'depth32float' };

  for (const backEnd of ['webgl2', 'webgpu'].filter((name) => ALL.includes(name))) {
    const options = backEnd === 'webgpu' ? STAGE : { ...STAGE, depthFormat: undefined };
    onStage(
      "is where the float reference's opacity passes a half",
      { ...options, backEnds: [backEnd] },
      async (stage, kit) => {
        const { readDistances } = await import('/tests/browser/render/page/depth.js');
        const { renderer, camera } = stage;
        const toy = await kit.readGaussians('/build/samples/toy.ply');
        const haze = kit.gaussiansOf(
          kit.cloud(300, { size: 0.12 }).map((splat) => ({ ...splat, opacity: splat.opacity / 3 })),
        );
        for (const scene of [toy, haze]) renderer.add(await kit.encodeSplats(scene, { format: 'large' }));
        renderer.dataFormat = 'large';
        kit.ok(
          (await readDistances(stage, camera([1, 1, 2]))).every((distance) => distance > 1e9),
          'none is written unasked',
        );

        renderer.depthWrite = true;
        for (const view of [
          camera([1, 1, 2]),
          camera([0.1, 0.5, 0.7]),
          camera([0, 2, 3], [0, 0, 0], { halfHeight: 1 }),
        ]) {
          const distances = await readDistances(stage, view);
          // Light is counted in eight bits, and a distance in twelve.
          const [early, exact, late] = kit.crossings(
            [{ gaussians: toy }, { gaussians: haze }],
            view,
            [0.48, 0.5, 0.52],
          );
          const shareThat = (holds) => distances.filter(holds).length / distances.length;
          const within = shareThat((distance, i) => distance >= 0.998 * early[i] && distance <= 1.002 * late[i]);
          const same = shareThat((distance, i) => distance === exact[i] || Math.abs(distance / exact[i] - 1) < 0.002);
          kit.ok(
            shareThat(Number.isFinite) > 0.2 && within > 0.998 && same > 0.96,
            `${within} within 2% of opacity, ${same} the same`,
          );
        }
        const { total } = renderer.stats.bytes;
        renderer.depthWrite = false;
        kit.equal(total - renderer.stats.bytes.total, 24 * 128 * 96, 'its images are freed');
      },
    );
  }
});

describe('the eyes of one head', needsBrowser(), () => {
  const { onStage } = usePage();

  onStage(
    'share one order and one choice of levels, and each sees what it would alone',
    { width: 128, height: 64, backEnds: ALL },
    async (stage, kit) => {
      const { joinEyes } = await import('splatpack/webgl2');
      const { renderer, camera, final } = stage;
      renderer.add('/build/samples/streamed/lod-meta.json', { lod: { level: 0 } });
      // So near that each eye sees splats that the other does not.
      const eyesAt = (z) =>
        [-0.1, 0.1].map((x, i) => camera([x, 0.6, z], [x, 0.3, 0], { id: i, x: 64 * i, width: 64, height: 64 }));
      renderer.shDegree = 0;
      const alone = await final(eyesAt(1));
      for (const id of [0, 1]) renderer.releaseCamera(id);
      kit.alike(await final(joinEyes(eyesAt(1))), alone, 50);

      renderer.shDegree = 3;
      await final(joinEyes(eyesAt(1)));
      const before = renderer.stats;
      await final(joinEyes(eyesAt(1.5)));
      const { sorts, recolored, splats } = renderer.stats;
      kit.equal([sorts - before.sorts, recolored - before.recolored], [1, splats]);
    },
  );
});
