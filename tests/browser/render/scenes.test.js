import { describe } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import { ALL, testWithWebGPU, usePage } from './suite.js';

// An odd size puts a pixel's centre on the camera's axis.
const SMALL = { width: 65, float: true };

describe('small scenes whose pictures are known', needsBrowser(), () => {
  const { inPage, onStage } = usePage();

  onStage(
    'what breaks other viewers is drawn right in every layout',
    SMALL,
    async ({ renderer, camera, final }, kit) => {
      for (const format of ['compact', 'tight', 'large']) {
        renderer.dataFormat = format;
        const show = async (list, view = camera([0, 0, 5])) => {
          const placement = renderer.add(await kit.splatsOf(list, { format }));
          const picture = await final(view);
          placement.remove();
          return picture;
        };
        // Seen along -Z, coefficient 1 adds -0.4886 times itself.
        const adding = (terms) => [0, 0, 0, ...terms.map((term) => term / -0.4886025), 0, 0, 0];
        const late = await show([{ color: [1.4, -0.3, 0.5], sh: adding([-0.6, 0.5, -0.9]) }]);
        kit.near(kit.pixel(late, 32, 32), [0.8, 0.2, 0, 1], 0.006, `${format}: the clamp comes after SH`);
        const faint = await show([{ color: [0.5, 0.5, 0.5], sh: adding([0.008, -0.008, 0]) }]);
        kit.near(kit.pixel(faint, 32, 32), [0.508, 0.492, 0.5, 1], 0.003, `${format}: small SH`);

        const dots = [500, 500.05].map((x) => ({ at: [x, 0, 0], scale: [0.004, 0.004, 0.004] }));
        const far = await show(dots, camera([500, 0, 1], [500, 0, 0], { halfHeight: 0.08125 }));
        kit.near(
          [32, 42, 52].map((x) => kit.pixel(far, x, 32)[3]),
          [1, 0, 1],
          0.05,
          `${format}: centres at 500 m`,
        );

        const needle = await show([{ scale: [1, 1e-4, 1e-4] }]);
        const alphas = [kit.pixel(needle, 43, 32)[3], kit.pixel(needle, 32, 33)[3], kit.pixel(needle, 32, 35)[3]];
        kit.near(alphas, [0.62, Math.exp(-0.5 / 0.3), 0], 0.03, `${format}: a needle`);

        const stack = [
          { at: [0, 0, 0.001], color: [1, 0, 0] },
          { color: [0, 1, 0] },
          { at: [0, 0, -1e5], color: [0, 0, 1] },
        ];
        for (const list of [stack, stack.toReversed()]) {
          const picture = await show(list, camera([0, 0, 5], [0, 0, 0], { far: 2e5 }));
          kit.near(kit.pixel(picture, 32, 32), [1, 0, 0, 1], 0.005, `${format}: 1 mm apart`);
        }
        const ball = [{ scale: [0.3017, 0.3017, 0.3017] }];
        const stored = await kit.decodeSplats(await kit.splatsOf(ball, { format }));
        kit.alike(
          await show(ball),
          kit.rasterise([{ gaussians: stored }], camera([0, 0, 5])),
          60,
          `${format}: a circle`,
        );
      }
    },
  );

  onStage(
    'SH of each degree follows turned, mirrored and stretched placements',
    { ...SMALL, dataFormat: 'large' },
    async ({ renderer, camera, final }, kit) => {
      const views = [camera([2, 1, 3]), camera([-3, 2, -1], [0, 0, 0], { halfHeight: 2 })];
      for (const shDegree of [1, 2, 3]) {
        const gaussians = kit.gaussiansOf(kit.cloud(150, { shDegree, size: 0.2 }), { axes: 'RDF' });
        const placement = renderer.add(await kit.encodeSplats(gaussians, { format: 'large' }));
        for (const css of ['rotate3d(1, 2, 3, 100deg)', 'rotateZ(30deg) scaleX(-1)', 'skewX(20deg) scaleZ(1.5)']) {
          const matrix = kit.matrixOf(css);
          placement.matrix = matrix;
          for (const view of views)
            kit.alike(await final(view), kit.rasterise([{ gaussians, matrix }], view), 52, `${shDegree}, ${css}`);
        }
        renderer.shDegree = shDegree - 1;
        const lower = kit.rasterise([{ gaussians, matrix: placement.matrix }], views[0], { shDegree: shDegree - 1 });
        kit.alike(await final(views[0]), lower, 52, 'a lower degree');
        renderer.shDegree = 3;
        placement.remove();
      }
    },
  );

  onStage(
    'needles, discs and balls keep their shapes in sheared and flattened placements',
    { ...SMALL, dataFormat: 'large' },
    async ({ renderer, camera, final }, kit) => {
      const list = kit.cloud(60, { size: 0.2 });
      const shapes = [
        [1, 1e-3, 1e-3],
        [0.2, 0.3, 0],
        [0.1, 0.1, 0.1],
      ];
      for (const [i, scale] of shapes.entries()) Object.assign(list[i], { scale, opacity: 1 });
      const gaussians = kit.gaussiansOf(list);
      const placement = renderer.add(await kit.encodeSplats(gaussians, { format: 'large' }));
      const view = camera([1, 4, 5]);
      for (const css of [
        'rotate3d(3, 1, 2, 50deg) skew(35deg, 10deg) scale3d(3, -0.5, 1)',
        'rotateX(20deg) scaleY(0)',
      ]) {
        placement.matrix = kit.matrixOf(css);
        kit.alike(await final(view), kit.rasterise([{ gaussians, matrix: placement.matrix }], view), 52, css);
      }
    },
  );

  onStage(
    'antialiased, flat and plain scenes share a picture, by depth or by distance',
    { ...SMALL, dataFormat: 'large', backEnds: ALL },
    async ({ renderer, camera, final }, kit) => {
      const scenes = [
        kit.gaussiansOf(kit.cloud(900, { size: 0.03 }), { antialiased: true }),
        kit.gaussiansOf(kit.cloud(900, { seed: 2, size: 0.03 })),
        kit.gaussiansOf(
          kit.cloud(60, { seed: 3, size: 0.3 }).map((splat) => ({ ...splat, scale: splat.scale.with(2, 0) })),
        ),
      ].map((gaussians) => ({ gaussians }));
      for (const { gaussians } of scenes) renderer.add(await kit.encodeSplats(gaussians, { format: 'large' }));
      const view = camera([0.5, 0.5, 2.2]);
      for (const settings of [
        {},
        { radialSort: true },
        { radialSort: false, blur: 0.1, antialiasedBlur: 0.3, alphaCutoff: 0.1 },
      ]) {
        Object.assign(renderer, settings);
        // A high cut-off gives tiny splats a hard edge, which moves when a GPU snaps vertices to 1/16 of a pixel.
        const decibels = settings.alphaCutoff ? 44 : 50;
        kit.alike(await final(view), kit.rasterise(scenes, view, settings), decibels, JSON.stringify(settings));
      }
    },
  );

  onStage(
    'a moving camera gets splats without their faint edges, and a jump or a rest gets them whole',
    { ...SMALL, dataFormat: 'large' },
    async ({ renderer, camera, final, draw }, kit) => {
      const scenes = [{ gaussians: kit.gaussiansOf(kit.cloud(300, { size: 0.08 })) }];
      renderer.add(await kit.encodeSplats(scenes[0].gaussians, { format: 'large' }));
      // These all have the same order, so a late sort changes nothing.
      const [first, second, third] = [0, 0.05, 0.1].map((x) => camera([x, 0, 2.5], [x, 0, 0]));
      const whole = await final(third);
      const isWhole = (picture) => picture.data.every((value, i) => value === whole.data[i]);
      const arrive = async (...way) => {
        await final(first);
        for (const view of way) await draw(view);
        return draw(third);
      };
      kit.ok(isWhole(await arrive()), 'one jump is no motion');

      let isFrameNeeded = false;
      const moving = await arrive(second, first, second);
      const cut = kit.rasterise(scenes, third, { squaredReach: -2 * Math.log(0.04), alphaCutoff: 0.01 });
      kit.alike(moving, cut, 48, 'the moving picture');
      kit.ok(kit.compare(moving, cut).psnr > kit.compare(whole, cut).psnr + 3, 'it is cut');
      renderer.onFrameNeeded = () => (isFrameNeeded = true);
      kit.ok(
        !isWhole(await draw(third)) && isFrameNeeded,
        'it stays cut through one still frame, and asks for another',
      );
      kit.ok(isWhole(await draw(third)), 'at rest it is whole');

      renderer.motionCutoff = 0;
      kit.ok(isWhole(await arrive(second, first, second)), 'the setting turns it off');
    },
  );

  onStage(
    'small scenes that are moved into fewer shared planes look the same',
    { ...SMALL, shDegree: 1 },
    async ({ renderer, camera, final }, kit) => {
      const filler = await kit.splatsOf(kit.cloud(40_001, { shDegree: 1 }));
      const scene = await kit.splatsOf(kit.cloud(3001, { seed: 2, size: 0.03, shDegree: 1 }));
      // Each copy is a scene of its own. They leave no room in the first planes, so the last scene lies in further ones.
      const hide = (splats) => renderer.add({ ...splats }, { visible: false });
      const fillers = [...Array(6).fill(filler), scene, scene, scene].map(hide);
      const placement = renderer.add(scene);
      const view = camera([0, 0, 2.5]);
      const before = await final(view);
      placement.visible = false;
      await final(view);

      const { sh } = renderer.stats.bytes;
      for (const other of fillers.slice(1)) other.remove();
      await final(view);
      kit.ok(renderer.stats.bytes.sh < sh / 2, 'the further planes are freed');
      placement.visible = true;
      kit.alike(await final(view), before, Number.POSITIVE_INFINITY);
    },
  );

  onStage(
    'two interleaved placements draw as their merged file does, the same every frame',
    { backEnds: ALL },
    async ({ renderer, camera, final, draw }, kit) => {
      const list = kit.cloud(9000, { size: 0.05 });
      const view = camera([1, 1, 3]);
      const merged = renderer.add(await kit.splatsOf(list));
      const expected = await final(view);
      await final(camera([3, 0, 0]));
      kit.alike(await final(view), expected, Number.POSITIVE_INFINITY, 'after another view');
      kit.alike(await draw(view), expected, Number.POSITIVE_INFINITY, 'the next frame');
      merged.remove();
      for (const half of [0, 1]) renderer.add(await kit.splatsOf(list.filter((_, i) => i % 2 === half)));
      kit.alike(await final(view), expected, 70);
    },
  );

  onStage(
    'visible, opacity, tint, the clip box and remove() take effect in the very next frame',
    SMALL,
    async ({ renderer, camera, final, draw }, kit) => {
      const view = camera([0, 0, 5], [0, 0, 0], { halfHeight: 3.25 });
      // Upright, the first is above and the second below.
      const placement = renderer.add(await kit.splatsOf([{ at: [0, -2, 0] }, { at: [0, 2, 0] }], { axes: 'RDF' }));
      renderer.add(await kit.splatsOf([{ at: [2, 0, 0] }]));
      const expect = (picture, above, below, what) =>
        kit.near([...kit.pixel(picture, 32, 12), kit.pixel(picture, 32, 52)[3]], [...above, below], 0.006, what);
      expect(await final(view), [1, 1, 1, 1], 1, 'at first');
      Object.assign(placement, { opacity: 0.5, tint: [1, 0.5, 0] });
      expect(await draw(view), [0.5, 0.25, 0, 0.5], 0.5, 'tinted');
      placement.clipBox = { min: [-1, 1, -1], max: [1, Number.POSITIVE_INFINITY, 1] };
      expect(await draw(view), [0.5, 0.25, 0, 0.5], 0, 'clipped');
      placement.matrix = kit.matrixOf('rotateZ(180deg)');
      expect(await draw(view), [0, 0, 0, 0], 0.5, 'the box moves with it');
      const { clipBox } = placement;
      placement.clipBox = { min: [9, 9, 9], max: [-9, -9, -9] };
      expect(await draw(view), [0, 0, 0, 0], 0, 'an empty box');
      placement.clipBox = clipBox;
      placement.clipBox = { ...clipBox, max: [1, Number.NEGATIVE_INFINITY, 1] };
      expect(await draw(view), [0, 0, 0, 0], 0, 'emptied by the sign of an infinity');
      placement.clipBox = clipBox;
      placement.visible = false;
      expect(await draw(view), [0, 0, 0, 0], 0, 'hidden');
      placement.visible = true;
      expect(await final(view), [0, 0, 0, 0], 0.5, 'shown again');
      placement.remove();
      const last = await draw(view);
      expect(last, [0, 0, 0, 0], 0, 'removed');
      kit.near(kit.pixel(last, 52, 32)[3], 1, 0.006, 'the other placement');
    },
  );

  onStage(
    'a least pixel size skips small splats, and colour spaces are converted',
    SMALL,
    async ({ renderer, camera, final }, kit) => {
      const view = camera([0, 0, 5], [0, 0, 0], { halfHeight: 3.25 });
      const grey = [0.5, 0.5, 0.5];
      renderer.add(await kit.splatsOf([{ at: [-2, 0, 0], scale: [0.05, 0.05, 0.05] }, { color: grey }]));
      renderer.add(await kit.splatsOf([{ at: [2, 0, 0], color: grey }], { colorSpace: 'linear' }));
      const reds = async (lens) => {
        const picture = await final({ ...view, ...lens });
        return [12, 32, 52].map((x) => kit.pixel(picture, x, 32)[0]);
      };
      // The small one is three pixels across.
      renderer.minPixelSize = 2.7;
      kit.near(await reds(), [1, 0.5, 0.735], 0.005);
      renderer.minPixelSize = 3.3;
      kit.near(await reds({ colorSpace: 'linear' }), [0, 0.214, 0.5], 0.005);
    },
  );

  onStage(
    'a colour that is too bright for a half float, or negative, stays a number',
    { ...SMALL, dataFormat: 'large' },
    async ({ renderer, camera, final }, kit) => {
      renderer.add(await kit.splatsOf([{ color: [1000, 1, 0.5] }], { format: 'large' }), { tint: [1, -1, 1] });
      const picture = await final(camera([0, 0, 5], [0, 0, 0], { colorSpace: 'linear' }));
      const [red, ...rest] = kit.pixel(picture, 32, 32);
      kit.near([red / 65504, ...rest], [1, 0, 0.214, 1], 0.005);
    },
  );

  onStage(
    'splats are tested against the depth buffer in each depth range, and write none',
    SMALL,
    async ({ renderer, camera, final, gl }, kit) => {
      const places = [
        [-2, 0, 1],
        [2, 0, -1],
        [0, 0, 4.5],
        [0, 2, -6],
      ];
      renderer.add(await kit.splatsOf(places.map((at) => ({ at }))));
      for (const depthRange of [
        [-1, 1],
        [0, 1],
        [1, 0],
      ]) {
        const view = camera([0, 0, 5], [0, 0, 0], { halfHeight: 3.25, near: 1, far: 9, depthRange });
        // A wall through the origin, as a mesh drawn with the same projection would leave it.
        const depth = gl && depthRange[0] >= 0 ? 0.75 : 0.5;
        const alphas = (picture) => places.map(([x, y]) => kit.pixel(picture, 32 + 10 * x, 32 - 10 * y)[3]);
        kit.near(alphas(await final(view, { depth })), [1, 0, 0, 0], 0.005, `a wall in ${depthRange}`);
        kit.near(
          alphas(await final(view, { depth: Math.max(0, depthRange[1]) })),
          [1, 1, 0, 0],
          0.005,
          `the planes of ${depthRange}`,
        );
      }
    },
  );

  onStage(
    'cameras that share a frame each have their own order and colours',
    { width: 128, height: 64, float: true, dataFormat: 'large', backEnds: ALL },
    async ({ renderer, camera, final, draw, device }, kit) => {
      const scenes = [3, 0].map((shDegree) => ({
        gaussians: kit.gaussiansOf(kit.cloud(200, { shDegree, seed: shDegree, size: 0.2 })),
      }));
      const placements = [];
      for (const { gaussians } of scenes)
        placements.push(renderer.add(await kit.encodeSplats(gaussians, { format: 'large' })));
      const views = [3, -3].map((z, i) => camera([1, 1, z], [0, 0, 0], { width: 64, x: 64 * i, id: `eye ${i}` }));
      const expect = ({ data }) => {
        for (const [i, view] of views.entries()) {
          kit.alike({ data: data.filter((_, at) => (at >> 8) % 2 === i) }, kit.rasterise(scenes, view), 52, view.id);
        }
      };
      expect(await final(views));
      const { copied, recolored, sorts } = renderer.stats;
      expect(await draw(views.toReversed()));
      kit.equal(
        [renderer.stats.copied, renderer.stats.recolored, renderer.stats.sorts],
        [copied, recolored, sorts],
        'work for still cameras',
      );
      scenes[0].matrix = placements[0].matrix = kit.matrixOf('rotateY(90deg)');
      expect(await final(views));
      const { order } = renderer.stats.bytes;
      renderer.releaseCamera('eye 0');
      kit.ok(renderer.stats.bytes.order < order);
      if (device) {
        const { message } = await kit.rejection((async () => renderer.draw(null, views[0]))());
        kit.ok(/Call prepare/.test(message), message);
      }
      expect(await final(views));
    },
  );

  onStage('pick gives the surface under a pixel, past a faint floater', SMALL, async ({ renderer, camera }, kit) => {
    const wall = renderer.add(await kit.splatsOf([{ scale: [1, 1, 0] }, { at: [0, 0, 2], opacity: 0.1 }]));
    const ball = renderer.add(await kit.splatsOf([{ scale: [0.2, 0.2, 0.2] }]), {
      matrix: kit.matrixOf('translate3d(1px, 1px, 1px)'),
    });
    const view = camera([0, 0, 5], [0, 0, 0], { fov: 90 });
    const middle = await renderer.pick(view, 32.5, 32.5);
    kit.ok(middle.placement === wall);
    kit.near([...middle.point, middle.distance], [0, 0, 0, 5], 0.01);
    kit.near((await renderer.pick(view, 26, 32.5)).point, [-1, 0, 0], 0.01, 'on the wall, away from its centre');
    const corner = await renderer.pick(view, 32.5 * 1.25, 32.5 * 0.75);
    kit.ok(corner.placement === ball);
    kit.near(corner.point, [1, 1, 1], 0.01);
    kit.near(
      (await renderer.pick(camera([0, 0, 5], [0, 0, 0], { halfHeight: 3.25 }), 42.5, 22.5)).point,
      [1, 1, 1],
      0.01,
      'orthographic',
    );
    kit.equal(await renderer.pick(view, 1, 1), null);
    if (renderer.raycast) {
      const ray = [
        [1, 1, 9],
        [0, 0, -2],
      ];
      kit.near(
        [renderer.raycast(...ray).distance, renderer.raycast(...ray, { placement: wall }).distance],
        [8, 9],
        0.01,
      );
      kit.equal(renderer.raycast(...ray, { far: 7 }), null);
    }
    wall.visible = false;
    kit.equal(await renderer.pick(view, 32.5, 32.5), null);
  });

  onStage(
    'a scene large enough for coarser keys keeps 1 mm in order',
    { width: 9 },
    async ({ renderer, camera, final }, kit) => {
      const filler = renderer.add(await kit.splatsOf(kit.cloud(10000, { size: 1e-3 })), {
        matrix: kit.matrixOf('translateZ(-30px)'),
      });
      for (let i = 0; i < 13; i++) renderer.add(filler, { matrix: kit.matrixOf(`translateZ(${-32 - i}px)`) });
      renderer.add(
        await kit.splatsOf([{ at: [0, 0, 0.001], color: [1, 0, 0] }, { color: [0, 1, 0] }, { at: [0, 0, -1e5] }]),
      );
      kit.near(kit.pixel(await final(camera([0, 0, 50], [0, 0, 0], { far: 2e5 })), 4, 4), [1, 0, 0, 1], 0.01);
      kit.ok(renderer.stats.drawn > 2 ** 17);
    },
  );

  testWithWebGPU(
    'from a million splats on, the GPU sort leaves depths within one part in 32,768 in the order of their slots',
    () =>
      inPage((kit) =>
        kit.withStage('webgpu', { width: 9 }, async ({ renderer, camera, device }) => {
          const filler = await kit.encodeSplats(kit.plainGaussians({ count: 2 ** 19 }));
          const view = camera([0, 0, 0], [0, 0, -1]);
          // Keys count from the farthest splat, at 64. Between 32 and 64, a part in 32,768 is 2⁻¹⁰.
          const depths = [64, 40 - 2 ** -10 * 0.75, 40 - 2 ** -10 * 0.25, 39.99];
          renderer.add(await kit.splatsOf(depths.map((depth) => ({ at: [0, 0, -depth] }))));
          let order;
          const { createBindGroup } = device;
          device.createBindGroup = (group) => {
            // The draw's own group has two entries: the order, and the count.
            if (group.entries.length === 2) order = group.entries[0].resource.buffer;
            return createBindGroup.call(device, group);
          };
          /** The places of those four splats among themselves, with more splats behind and before them. */
          const orderWith = async (z) => {
            renderer.add(filler, { matrix: kit.matrixOf(`translateZ(${z}px)`) });
            await renderer.settled(view);
            const { drawn } = renderer.stats;
            const bytes = await kit.readFromDevice(device, 4 * drawn, (encoder, buffer) => {
              renderer.prepare(view, encoder);
              encoder.copyBufferToBuffer(order, 0, buffer, 0, 4 * drawn);
            });
            const slots = new Uint32Array(bytes);
            kit.equal(new Set(slots).size, drawn, 'each slot once');
            return [drawn, slots.indexOf(0), [...slots.filter((slot) => slot < 4)]];
          };
          kit.equal(await orderWith(-50), [2 ** 19 + 4, 0, [0, 2, 1, 3]]);
          kit.equal(await orderWith(-20), [2 ** 20 + 4, 0, [0, 1, 2, 3]]);
        }),
      ),
  );
});
