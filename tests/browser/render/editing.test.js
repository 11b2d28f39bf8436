// Each edit on the GPU is held against the same edit made on the CPU and loaded afresh.
import { describe } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import { needsData } from '../../support/data.js';
import { ALL, usePage } from './suite.js';

const STAGE = { width: 64, float: true };

describe('splats that are changed on screen', needsBrowser(), () => {
  const { onStage } = usePage();

  onStage(
    'a modifier moves, turns, scales and colours splats, and their order follows',
    { ...STAGE, backEnds: ALL },
    async (stage, kit) => {
      const { afresh, SWIRL, swirled } = await import('/tests/browser/render/page/edits.js');
      const { renderer, camera, final } = stage;
      const view = camera([1, 1, 3.5]);
      const list = kit.cloud(400, { size: 0.2 });
      // The file is upside down, so the modifier's space is not the file's.
      const file = await kit.encodeSplats(kit.gaussiansOf(list), { axes: 'RDF' });
      const placement = renderer.add(file, { modifier: SWIRL });
      for (const [dataFormat, angle] of [
        ['compact', 3],
        ['tight', 1],
        ['large', 2],
      ]) {
        renderer.dataFormat = dataFormat;
        placement.uniforms.angle = angle;
        const expected = await afresh(stage, swirled(await kit.decodeSplats(file, { axes: 'RUB' }), angle), view);
        kit.alike(await final(view), expected, 45, dataFormat);
      }
      renderer.dataFormat = 'compact';
      placement.modifier = null;
      const restored = await final(view);
      await kit.pause();
      kit.equal(renderer.stats.bytes.sources, 0, 'without edits, the scene is held once again');
      kit.alike(restored, await afresh(stage, kit.gaussiansOf(list), view), 45, 'without the modifier');
    },
  );

  onStage(
    'the order follows a move however it is written, and a modifier that only colours needs no sort',
    { ...STAGE, backEnds: ALL.filter((name) => name !== 'webgpu') },
    async ({ renderer, camera, final }, kit) => {
      const view = camera([0, 0, 5]);
      const ball = (z, color) => ({ at: [0, 0, z], scale: [0.5, 0.5, 0.5], opacity: 1, color });
      const placement = renderer.add(await kit.splatsOf([ball(0, [1, 0, 0]), ball(1, [0, 1, 0])]));
      // Only the red splat has a move, and only along Z.
      placement.modifier = {
        uniforms: { shift: 2, blue: 0 },
        glsl: `SpSplat modifySplat(SpSplat s, uint i) {
          s.center[(i + 2u) % 3u] += i == 0u ? shift : 0.0;
          s.color.b = blue;
          return s;
        }`,
        wgsl: `fn modifySplat(given: SpSplat, i: u32) -> SpSplat {
          var s = given;
          s.center[(i + 2u) % 3u] += select(0.0, shift, i == 0);
          s.color.b = blue;
          return s;
        }`,
      };
      const frontWith = async (uniforms) => {
        Object.assign(placement.uniforms, uniforms);
        const [red, green] = kit.pixel(await final(view), 32, 32);
        return red > green ? 'red' : 'green';
      };
      kit.equal(await frontWith({}), 'red');
      const { sorts } = renderer.stats;
      for (const blue of [0.1, 0.2, 0.3]) kit.equal(await frontWith({ blue }), 'red');
      kit.equal(renderer.stats.sorts, sorts);
      kit.equal([await frontWith({ shift: 0 }), await frontWith({ shift: 2 })], ['green', 'red']);
    },
  );

  onStage(
    'a pick meets a splat where its modifier has put it, and gives its index',
    STAGE,
    async ({ renderer, camera }, kit) => {
      const list = [-1, 0, 1].map((x) => ({ at: [x, 0, 0], scale: [0.1, 0.1, 0.1] }));
      renderer.add(await kit.splatsOf([{ at: [9, 9, 9] }]));
      const placement = renderer.add(await kit.splatsOf(list));
      const view = camera([0, 0, 5], [0, 0, 0], { halfHeight: 2 });
      const indexAt = async (x, y) => (await renderer.pick(view, 32 + 16 * x, 32 - 16 * y))?.index;
      await renderer.settled(view);
      kit.equal([await indexAt(-1, 0), await indexAt(0, 0), await indexAt(1, 0)], [0, 1, 2]);
      placement.modifier = {
        glsl: 'SpSplat modifySplat(SpSplat s, uint index) { s.center.y += float(index == 2u); return s; }',
        wgsl: 'fn modifySplat(given: SpSplat, index: u32) -> SpSplat { var s = given; s.center.y += f32(index == 2); return s; }',
      };
      await placement.setState([0], 'hidden');
      await renderer.settled(view);
      kit.equal([await indexAt(-1, 0), await indexAt(1, 0), await indexAt(1, 1)], [null, null, 2]);
    },
  );

  onStage(
    "a mistake is reported at the modifier's own line, and the scene keeps drawing",
    STAGE,
    async ({ renderer, camera, final }, kit) => {
      const errors = [];
      renderer.onError = (error) => errors.push(error);
      const view = camera([0, 0, 4]);
      const placement = renderer.add(await kit.splatsOf(kit.cloud(50, { size: 0.3 })));
      const plain = await final(view);
      placement.modifier = {
        uniforms: { time: 0 },
        glsl: 'SpSplat modifySplat(SpSplat s, uint index) {\n  s.scale *= time;\n  s.scale *= tiem;\n  return s;\n}',
        wgsl: 'fn modifySplat(s: SpSplat, index: u32) -> SpSplat {\n  var a = time;\n  a *= tiem;\n  return s;\n}',
      };
      kit.alike(await final(view), plain, 90);
      kit.equal(
        errors.map(({ code, path }) => [code, path]),
        [['invalid-shader', 'line 3']],
      );
      kit.ok(/Line 3: .*tiem.*\n.*\*= tiem;/.test(errors[0].message), errors[0].message);
      for (const code of ['', '}']) {
        placement.modifier = { glsl: code, wgsl: code };
        kit.alike(await final(view), plain, 90);
      }
      kit.equal(errors.length, 3);
    },
  );

  onStage(
    'a modifier reads vectors, a matrix and textures, and sees colour after SH for each camera',
    STAGE,
    async (stage, kit) => {
      const { afresh, textureOf } = await import('/tests/browser/render/page/edits.js');
      const { renderer, camera, final } = stage;
      const list = kit.cloud(200, { size: 0.25, shDegree: 2 });
      const placement = renderer.add(await kit.writeSplats(kit.gaussiansOf(list), { type: 'ply' }));
      const unused = textureOf(stage, [0, 0, 0, 0]);
      placement.modifier = {
        uniforms: { unused, paint: unused, gain: [1, 1, 1], shift: kit.matrixOf('translateX(0.75px)') },
        glsl: `SpSplat modifySplat(SpSplat s, uint index) {
        s.color.rgb *= gain * texture(paint, vec2(0.5)).rgb;
        s.center = (shift * vec4(s.center, 1)).xyz;
        return s;
      }`,
        wgsl: `fn modifySplat(s: SpSplat, index: u32) -> SpSplat {
        let color = s.color * vec4f(gain * textureSampleLevel(paint, paintSampler, vec2f(0.5), 0).rgb, 1);
        return SpSplat((shift * vec4f(s.center, 1)).xyz, s.rotation, s.scale, color);
      }`,
      };
      Object.assign(placement.uniforms, { paint: textureOf(stage, [255, 51, 255, 255]), gain: [1, 1, 0.5] });
      const factor = [1, 0.2, 0.5];
      const scaled = (values) => values.map((value, i) => value * factor[i % 3]);
      const edited = kit.gaussiansOf(
        list.map((splat) => ({ ...splat, color: scaled(splat.color), sh: scaled(splat.sh) })),
      );
      const views = [
        [0, 0, 4],
        [4, 1, 0],
        [-3, 0, -3],
      ].map((eye, i) => camera(eye, [0, 0, 0], { fov: 45, id: i >> 1 }));
      for (const view of views) {
        const picture = await final(view);
        kit.alike(
          picture,
          await afresh(stage, edited, view, { matrix: kit.matrixOf('translateX(0.75px)') }),
          45,
          `camera ${view.id}`,
        );
      }
    },
  );

  onStage('regions tint, fade and cut, softly or not', STAGE, async (stage, kit) => {
    const { afresh } = await import('/tests/browser/render/page/edits.js');
    const { renderer, camera, final } = stage;
    const view = camera([1, 1, 3.5]);
    const list = kit.cloud(600, { size: 0.15 });
    const matrix = kit.matrixOf('rotateZ(20deg)');
    const placement = renderer.add(await kit.encodeSplats(kit.gaussiansOf(list), { axes: 'RDF' }), { matrix });
    placement.regions = [
      {
        shape: 'sphere',
        matrix: kit.matrixOf('translateX(0.5px) scale3d(0.7, 0.7, 0.7)'),
        softness: 0.4,
        tint: [2, 0.2, 0.2],
      },
      { shape: 'box', matrix: kit.matrixOf('scale3d(0.8, 0.5, 2)'), softness: 0.2, invert: true, opacity: 0.3 },
      { shape: 'plane', matrix: kit.matrixOf('translateY(-0.6px) rotateX(-90deg)'), opacity: 0 },
      { shape: 'box', matrix: kit.matrixOf('scale3d(0, 0, 0)'), opacity: 0 },
    ];
    const within = (distance, softness) => {
      const t = Math.max(0, Math.min(1, 0.5 - distance / softness));
      return t * t * (3 - 2 * t);
    };
    const edited = list.map((splat) => {
      const [x, y, z] = splat.at;
      const inSphere = within(Math.hypot(x - 0.5, y, z) - 0.7, 0.4);
      const beyond = [Math.abs(x) - 0.8, Math.abs(y) - 0.5, Math.abs(z) - 2];
      const toBox = Math.max(...beyond) < 0 ? Math.max(...beyond) : Math.hypot(...beyond.filter((value) => value > 0));
      const color = splat.color.map((value, i) => value * (1 + inSphere * ([2, 0.2, 0.2][i] - 1)));
      return { ...splat, color, opacity: y < -0.6 ? 0 : splat.opacity * (0.3 + 0.7 * within(toBox, 0.2)) };
    });
    kit.alike(await final(view), await afresh(stage, kit.gaussiansOf(edited), view, { matrix }), 45);
  });

  onStage('a streamed scene takes modifiers and regions, and has no indices', STAGE, async (stage, kit) => {
    const { afresh, SWIRL, swirled } = await import('/tests/browser/render/page/edits.js');
    const { renderer, camera, final } = stage;
    const view = camera([1, 1, 3.5]);
    const files = new Map();
    const writing = kit.writeStreamedSog([kit.gaussiansOf(kit.cloud(400, { size: 0.2 }))], {
      leafSplats: 100,
      fileSplats: 200,
    });
    for await (const { path, bytes } of writing) files.set(path, bytes);
    const [index, resolve] = [new File([files.get('lod-meta.json')], 'lod-meta.json'), (uri) => files.get(uri)];
    const placement = renderer.add(index, { resolve, modifier: SWIRL, regions: [{ shape: 'plane', tint: [0, 1, 0] }] });
    placement.uniforms.angle = 3;
    const picture = await final(view);
    kit.equal((await renderer.pick(view, 32, 32)).index, null);
    const edited = swirled(await kit.decodeSplats(await kit.loadSplats(index, { resolve }), { axes: 'RUB' }), 3);
    edited.colors = edited.colors.map((value, i) => (i % 3 === 1 || edited.positions[i - (i % 3) + 2] > 0 ? value : 0));
    kit.alike(picture, await afresh(stage, edited, view), 45);
    kit.equal((await kit.rejection(placement.setState([0], 'hidden'))).name, 'TypeError');
  });

  onStage(
    'a volume or a polygon selects the splats whose centres lie in it',
    STAGE,
    async ({ renderer, camera }, kit) => {
      const list = kit.cloud(3000);
      renderer.add(await kit.splatsOf(kit.cloud(70)));
      const file = await kit.encodeSplats(kit.gaussiansOf(list), { axes: 'RDF' });
      const placement = renderer.add(file, { matrix: kit.matrixOf('translateX(0.5px) scale3d(2, 2, 2)') });
      const expect = async (query, holds, what) => {
        const indices = list.flatMap(({ at }, i) => (holds(...at, i) ? i : []));
        kit.ok(indices.length > 20, what);
        kit.equal([...(await placement.select(query))], indices, what);
      };
      const matrix = kit.matrixOf('translateY(0.5px) scale3d(0.5, 0.5, 0.5)');
      await expect({ shape: 'sphere', matrix }, (x, y, z) => Math.hypot(x, y - 0.5, z) <= 0.5, 'a sphere');
      await expect(
        { shape: 'box', matrix, invert: true },
        (x, y, z) => Math.max(...[x, y - 0.5, z].map(Math.abs)) > 0.5,
        'outside a box',
      );
      // The camera stands among the splats. The polygon is the upper left half of its picture.
      const lasso = {
        camera: camera([0.5, 0, 1], [0.5, 0, 0], { fov: 90 }),
        polygon: [
          [0, 0],
          [64, 0],
          [0, 64],
        ],
      };
      const inLasso = (x, y, z) => z < 0.475 && Math.max(Math.abs(x), Math.abs(y)) < 0.5 - z && y > x;
      await expect(lasso, inLasso, 'a polygon');
      await placement.setState(
        list.flatMap((_, i) => (i % 2 ? i : [])),
        'hidden',
      );
      placement.clipBox = { min: [0, -9, -9], max: [9, 9, 9] };
      await expect({ shape: 'plane' }, (x, _y, z, i) => z <= 0 && x >= 0 && i % 2 === 0, 'only what is shown');
      await expect({ state: 'hidden' }, (_x, _y, _z, i) => i % 2 === 1, 'a state');
    },
  );

  onStage(
    'splats are hidden, highlighted, restored and replaced by index, in one placement of a file',
    { ...STAGE, backEnds: ALL },
    async (stage, kit) => {
      const { afresh } = await import('/tests/browser/render/page/edits.js');
      const { renderer, camera, final } = stage;
      const view = camera([1, 1, 3.5]);
      const list = kit.cloud(2000, { size: 0.08, shDegree: 1 });
      const placement = renderer.add(await kit.splatsOf(list), { highlight: [0, 0, 1, 0.5] });
      const twin = renderer.add(placement, { visible: false });
      const indices = (holds) => list.flatMap((splat, i) => (holds(splat, i) ? i : []));
      void placement.setState(
        indices(() => true),
        'hidden',
      );
      void placement.setState(
        indices((_, i) => i % 3 > 0),
        'normal',
      );
      void placement.setState(
        indices(({ at }, i) => i % 3 > 0 && at[0] > 0),
        'selected',
      );
      const replacements = [
        [300, kit.cloud(500, { seed: 2 }), 'large'],
        [700, kit.cloud(200, { seed: 3, shDegree: 1 }), 'tight'],
      ];
      const edited = [...list];
      await final(view);
      for (const [first, splats, format] of replacements) {
        await placement.update(first, await kit.splatsOf(splats, { format }));
        edited.splice(first, splats.length, ...splats.map((splat) => ({ ...splat, sh: splat.sh ?? Array(9).fill(0) })));
      }
      const highlighted = ({ color, sh, ...splat }) => ({
        ...splat,
        color: color.map((value, c) => (value + (c === 2)) / 2),
        sh: sh.map((value) => value / 2),
      });
      const kept = edited.flatMap((splat, i) => (i % 3 === 0 ? [] : list[i].at[0] > 0 ? highlighted(splat) : splat));
      const expected = await afresh(stage, kit.gaussiansOf(kept), view);
      kit.alike(await final(view), expected, 45, 'edited');

      const copiedBy = async (edit) => {
        const { copied } = renderer.stats;
        await edit;
        await final(view);
        return renderer.stats.copied - copied;
      };
      kit.equal(await copiedBy(placement.setState([3], 'normal')), 256, 'a page is copied for one splat');
      kit.equal(await copiedBy(placement.setState([3], 'normal')), 0, 'nothing is copied for no change');
      kit.equal(await copiedBy(placement.update(0, await kit.splatsOf(list.slice(0, 3)))), 3, 'a replacement');
      await placement.setState([3], 'hidden');
      [placement.visible, twin.visible] = [false, true];
      kit.alike(await final(view), await afresh(stage, kit.gaussiansOf(list), view), 60, 'the other placement');
      [placement.visible, twin.visible] = [true, false];
      kit.alike(await final(view), expected, 45, 'shown again');

      placement.remove();
      twin.remove();
      await final(view);
      await kit.pause();
      kit.equal(renderer.stats.bytes.total, 0, 'all is freed');
    },
  );

  onStage('edits outlast a lost context', { width: 64, backEnds: ['webgl2'] }, async (stage, kit) => {
    const { SWIRL } = await import('/tests/browser/render/page/edits.js');
    const { renderer, camera, final, gl } = stage;
    const view = camera([1, 1, 3.5]);
    const placement = renderer.add(await kit.splatsOf(kit.cloud(300, { size: 0.2 })), { modifier: SWIRL });
    placement.uniforms.angle = 2;
    await placement.setState([...Array(100).keys()], 'hidden');
    await placement.update(100, await kit.splatsOf(kit.cloud(100, { seed: 2, size: 0.3 })));
    const before = await final(view);
    const loser = gl.getExtension('WEBGL_lose_context');
    const event = (type) => new Promise((resolve) => gl.canvas.addEventListener(type, resolve));
    await Promise.all([event('webglcontextlost'), loser.loseContext()]);
    await kit.pause();
    await Promise.all([event('webglcontextrestored'), loser.restoreContext()]);
    gl.getError();
    kit.alike(await final(view), before, 60);
  });

  onStage(
    'a modified, a region-edited and an index-hidden PLAYBOT each score 45 dB',
    { width: 192, float: true, ...needsData() },
    async (stage, kit) => {
      const { afresh } = await import('/tests/browser/render/page/edits.js');
      const url = '/data/splats/converted/playbot5.ply';
      const scene = await kit.readGaussians(url, { axes: 'RUB' });
      const placement = stage.renderer.add(url);
      await placement.loaded;
      const view = stage.camera(...kit.framing(placement, [1, 0.6, 2]));
      const expect = async (gaussians, what) =>
        kit.alike(await stage.final(view), await afresh(stage, gaussians, view), 45, what);

      placement.modifier = {
        glsl: 'SpSplat modifySplat(SpSplat s, uint i) { s.center.z += 0.3 * sin(3.0 * s.center.x); return s; }',
        wgsl: 'fn modifySplat(g: SpSplat, i: u32) -> SpSplat { var s = g; s.center.z += 0.3 * sin(3 * s.center.x); return s; }',
      };
      await expect(
        {
          ...scene,
          positions: scene.positions.map((value, i, all) => value + (i % 3 === 2 ? 0.3 * Math.sin(3 * all[i - 2]) : 0)),
        },
        'modified',
      );
      Object.assign(placement, {
        modifier: null,
        regions: [{ shape: 'sphere', matrix: kit.matrixOf('scale3d(0.6, 0.6, 0.6)'), opacity: 0 }],
      });
      await expect(await kit.editGaussians(scene, { erase: { center: [0, 0, 0], radius: 0.6 } }), 'cut');
      placement.regions = [];
      const drop = await placement.select({ camera: view, polygon: [0, 0, 110, 0, 80, 192] });
      kit.ok(drop.length > scene.count / 5, `${drop.length} of ${scene.count}`);
      await placement.setState(drop, 'hidden');
      await expect(await kit.editGaussians(scene, { drop }), 'hidden');
    },
  );

  onStage(
    'a scene that is added with a modifier is never drawn without it',
    STAGE,
    async ({ renderer, camera, draw }, kit) => {
      const glsl = 'SpSplat modifySplat(SpSplat s, uint i) { s.color.r = 0.0; return s; }';
      const wgsl = 'fn modifySplat(given: SpSplat, i: u32) -> SpSplat { var s = given; s.color.r = 0; return s; }';
      renderer.add(await kit.splatsOf([{}]), { modifier: { glsl, wgsl } });
      for (let green = 0; green === 0; await kit.pause()) {
        const color = kit.pixel(await draw(camera([0, 0, 3])), 32, 32);
        kit.equal(color[0], 0);
        green = color[1];
      }
    },
  );

  onStage(
    'wrong arguments are refused, and change nothing',
    { backEnds: ['webgl2'] },
    async ({ renderer, camera }, kit) => {
      const placement = renderer.add(await kit.splatsOf(kit.cloud(10)));
      const assign = (object, values) => async () => Object.assign(object, values);
      placement.modifier = { uniforms: { time: 0 }, glsl: 'SpSplat modifySplat(SpSplat s, uint i) { return s; }' };
      const [one, rotated] = await Promise.all([kit.splatsOf([{}]), kit.splatsOf([{}], { axes: 'RDF' })]);
      const mistakes = [
        [assign(placement, { modifier: 'void main() {}' }), /modifier must be/],
        [assign(placement, { modifier: { glsl: '', uniforms: { on: true } } }), /^on must be/],
        [assign(placement.uniforms, { tiem: 1 }), /no uniform tiem/],
        [assign(placement.uniforms, { time: [1, 2] }), /^time must be/],
        [assign(placement, { regions: [{ shape: 'cone' }] }), /shape/],
        [assign(placement, { regions: Array(65).fill({ shape: 'box' }) }), /at most 64/],
        [() => placement.setState([1, 10], 'hidden'), /10 is not the index/],
        [() => placement.setState([1], 'gone'), /A state is/],
        [() => placement.update(10, one), /do not fit/],
        [() => placement.update(0, rotated), /axes/],
        [() => placement.select({}), /select\(\) takes/],
        [() => placement.select({ camera: camera([0, 0, 3]), polygon: [0, 0, 1, 1] }), /polygon/],
      ];
      for (const [mistake, words] of mistakes) {
        const { name, message } = await kit.rejection(mistake());
        kit.ok(name === 'TypeError' && words.test(message), message);
      }
      kit.equal(
        [(await placement.select({ state: 'normal' })).length, placement.uniforms.time, placement.regions],
        [10, 0, []],
      );
    },
  );
});
