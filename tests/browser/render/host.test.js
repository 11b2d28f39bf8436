import { describe, test } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import { ALL, BOTH, usePage } from './suite.js';

describe('living with a host', needsBrowser(), () => {
  const { inPage, onStage } = usePage();

  onStage(
    'no frame is blank or out of order while the format changes',
    { backEnds: ALL },
    async ({ renderer, camera, final, draw }, kit) => {
      const view = camera([1, 1, 3]);
      const warnings = [];
      renderer.onWarning = ({ code }) => warnings.push(code);
      await renderer.add(kit.plyOf(kit.cloud(1024, { seed: 2 })).stream()).loaded;
      renderer.add(kit.plyOf(kit.cloud(1024)));
      const expected = await final(view);
      for (const [format, bytes] of Object.entries({ large: 32, tight: 20, compact: 24 })) {
        renderer.dataFormat = format;
        let done = false;
        const settling = renderer.settled(view).finally(() => {
          done = true;
        });
        do {
          kit.alike(await draw(view), expected, 40, format);
          await kit.pause(20);
        } while (!done);
        await settling;
        // The Blob has been read again, and lies in its slots alone. The stream cannot be, and stays compact.
        kit.equal(renderer.stats.bytes.sources, format === 'compact' ? 0 : 1024 * 24, 'sources');
        kit.equal(renderer.stats.bytes.workBuffer, renderer.stats.slots * bytes, 'work buffer');
      }
      kit.equal(warnings, ['precision-lost']);
    },
  );

  onStage(
    'splats show as they arrive, and an idle page is asked for no frame',
    { width: 16 },
    async ({ renderer, camera, draw }, kit) => {
      const view = camera([0, 0, 4]);
      const file = kit.plyOf(kit.cloud(80_000, { size: 0.002 }));
      const rest = Promise.withResolvers();
      async function* arriving() {
        yield await file.slice(0, file.size * 0.95).bytes();
        await rest.promise;
        yield await file.slice(file.size * 0.95).bytes();
      }
      let asked = 0;
      renderer.onFrameNeeded = () => asked++;
      const placement = renderer.add(arriving());
      for (let seen = 0; ; await kit.pause(20)) {
        if (asked === seen) continue;
        seen = asked;
        if (kit.ink(await draw(view)) > 1) break;
      }
      kit.ok(placement.bounds === null && placement.count > 0 && placement.count < 80_000, `${placement.count} so far`);
      rest.resolve();
      await renderer.settled(view);
      const { splats, drawn, copied, loadMs } = renderer.stats;
      kit.equal([splats, drawn, copied, loadMs > 0], [80_000, 80_000, 80_000, true]);
      asked = 0;
      await draw(view);
      placement.opacity = 1;
      await kit.pause(200);
      kit.equal(asked, 0, 'frames asked for while idle');
      placement.opacity = 0.5;
      placement.tint = [1, 0, 0];
      await kit.pause();
      kit.equal(asked, 1, 'frames asked for by two changes');
    },
  );

  for (const backEnd of ALL) {
    test(`a hundred rounds of add, switch and remove leave GPU objects and bytes where they began (${backEnd})`, () =>
      inPage(async (kit, backEnd) => {
        const live = new Set();
        const watch = (object, name, note) => {
          const original = object[name].bind(object);
          object[name] = (...args) => {
            const result = original(...args);
            note(result, args[0]);
            return result;
          };
        };
        const prepareContext = (context) => {
          if (backEnd !== 'webgl2')
            return watch(
              context,
              'createBuffer',
              (made) => watch(made, 'destroy', () => live.delete(made)) ?? live.add(made),
            );
          for (const kind of ['Texture', 'Buffer', 'Framebuffer', 'Renderbuffer', 'VertexArray', 'Program', 'Shader']) {
            watch(context, `create${kind}`, (made) => live.add(made));
            watch(context, `delete${kind}`, (_, gone) => live.delete(gone));
          }
        };
        const workers = new Set();
        const RealWorker = Worker;
        globalThis.Worker = class extends RealWorker {
          constructor(...args) {
            super(...args);
            workers.add(this);
            watch(this, 'terminate', () => workers.delete(this));
          }
        };
        await kit.withStage(backEnd, { width: 8, prepareContext }, async ({ renderer, camera, final, device }) => {
          const view = camera([0, 0, 4]);
          const file = kit.plyOf(kit.cloud(1100, { size: 0.01 }));
          const splats = await kit.splatsOf(kit.cloud(50, { shDegree: 1 }));
          const census = async () => {
            await device?.queue.onSubmittedWorkDone();
            await kit.pause(50);
            // A program is kept once it has been compiled: here, at most two for each pair of layouts and a few more.
            const programs = [...live].filter((object) => object instanceof WebGLProgram).length;
            kit.ok(programs <= 24, `${programs} programs`);
            return [live.size - programs, renderer.stats.bytes];
          };
          const rounds = async (count) => {
            for (let round = 0; round < count; round++) {
              const added = renderer.add(round % 2 ? file : splats);
              if (round % 5 !== 4) await added.loaded;
              renderer.dataFormat = round % 3 ? 'large' : 'tight';
              if (round % 10 < 6) await final(view);
              added.remove();
              renderer.dataFormat = 'compact';
            }
            await final(view);
            await renderer.pick(view, 4, 4);
            return census();
          };
          renderer.add(await kit.splatsOf(kit.cloud(100)));
          await final(view);
          const { bytes } = renderer.stats;
          // The first copy makes a vertex array, which is kept.
          const before = await rounds(1);
          kit.equal(before[1], bytes, 'bytes');
          kit.equal(await rounds(100), before, 'objects and bytes');
          renderer.dispose();
          const [, { total }] = await census();
          kit.equal([live.size, total, workers.size], [0, 0, 0], 'objects, bytes and workers after dispose()');
        });
        globalThis.Worker = RealWorker;
      }, backEnd));
  }

  onStage(
    'the state of a WebGL context neither matters nor changes',
    { backEnds: ['webgl2'] },
    async ({ gl, renderer, camera, final }, kit) => {
      const view = camera([1, 1, 3]);
      const splats = await kit.splatsOf(kit.cloud(1500, { shDegree: 3 }));
      const first = renderer.add(splats);
      const expected = await final(view);
      first.remove();

      gl.clear(gl.COLOR_BUFFER_BIT);
      for (const unit of [0, 1, 2, 3, 4, 6]) {
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
        gl.bindSampler(unit, gl.createSampler());
      }
      gl.bindVertexArray(gl.createVertexArray());
      gl.bindRenderbuffer(gl.RENDERBUFFER, gl.createRenderbuffer());
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, gl.createFramebuffer());
      for (const target of ['ARRAY', 'ELEMENT_ARRAY', 'PIXEL_UNPACK', 'PIXEL_PACK'])
        gl.bindBuffer(gl[`${target}_BUFFER`], gl.createBuffer());
      for (const name of [
        'UNPACK_FLIP_Y_WEBGL',
        'UNPACK_PREMULTIPLY_ALPHA_WEBGL',
        'UNPACK_ROW_LENGTH',
        'UNPACK_SKIP_ROWS',
        'UNPACK_ALIGNMENT',
        'PACK_SKIP_PIXELS',
      ]) {
        gl.pixelStorei(gl[name], 8);
      }
      for (const name of ['CULL_FACE', 'RASTERIZER_DISCARD', 'SCISSOR_TEST', 'STENCIL_TEST', 'POLYGON_OFFSET_FILL'])
        gl.enable(gl[name]);
      gl.cullFace(gl.FRONT_AND_BACK);
      gl.scissor(0, 0, 64, 64);
      gl.viewport(1, 2, 3, 4);
      gl.colorMask(false, true, false, true);
      gl.depthFunc(gl.NEVER);
      gl.blendEquationSeparate(gl.MAX, gl.FUNC_SUBTRACT);
      gl.blendFuncSeparate(gl.DST_COLOR, gl.ZERO, gl.SRC_ALPHA, gl.ONE);

      // Every constant that getParameter accepts.
      const names = Object.keys(WebGL2RenderingContext).filter(
        (name) => gl.getParameter(gl[name]) !== null || /BINDING|CURRENT_PROGRAM/.test(name),
      );
      while (gl.getError());
      const ids = new Map();
      const describe = (value) =>
        value?.constructor.name.startsWith('WebGL') ? ids.getOrInsert(value, ids.size) : String(value);
      const state = () => {
        const general = names
          .filter((name) => !/^IMPLEMENTATION/.test(name))
          .map((name) => `${name} ${describe(gl.getParameter(gl[name]))}`);
        const units = [0, 1, 2, 3, 4, 6].map((unit) => {
          gl.activeTexture(gl.TEXTURE0 + unit);
          return `unit ${unit} ${[gl.TEXTURE_BINDING_2D, gl.SAMPLER_BINDING].map((name) => describe(gl.getParameter(name)))}`;
        });
        while (gl.getError());
        return [...general, ...units];
      };
      const before = state();
      renderer.add({ ...splats });
      await renderer.settled(view);
      renderer.render(view);
      kit.ok(await renderer.pick(view, 32, 32));
      kit.equal(gl.getError(), 0);
      kit.equal(
        state().filter((entry) => !before.includes(entry)),
        [],
      );
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
      gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
      gl.pixelStorei(gl.PACK_SKIP_PIXELS, 0);
      kit.alike(kit.readFramebuffer(gl, view), expected, Number.POSITIVE_INFINITY);
    },
  );

  test('without queryState, a frame waits for no state, and leaves the initial values', () =>
    inPage(async (kit) => {
      const names = `BLEND_EQUATION_RGB BLEND_EQUATION_ALPHA BLEND_SRC_RGB BLEND_DST_RGB BLEND_SRC_ALPHA BLEND_DST_ALPHA
        COLOR_WRITEMASK DEPTH_FUNC DEPTH_WRITEMASK UNPACK_ROW_LENGTH`.split(/\s+/);
      const splats = await kit.splatsOf(kit.cloud(300));
      const show = async ({ gl, renderer, camera, final, draw }) => {
        const state = () => names.map((name) => gl.getParameter(gl[name]));
        const initial = state();
        renderer.add(splats);
        await final(camera([0, 0, 3]));
        await new Promise((sorted) => {
          renderer.render(camera([1, 1, 3]));
          renderer.onFrameNeeded = sorted;
        });
        const asked = new Set();
        const get = gl.getParameter.bind(gl);
        gl.getParameter = (name) => asked.add(name) && get(name);
        const picture = await draw(camera([1, 1, 3]));
        const waits = names.filter((name) => asked.has(gl[name]));
        kit.equal(state(), initial);
        return { picture, waits };
      };
      const plain = await kit.withStage('webgl2', {}, show);
      const quick = await kit.withStage('webgl2', { queryState: false }, show);
      kit.equal(quick.waits, []);
      kit.alike(quick.picture, plain.picture, Number.POSITIVE_INFINITY);
    }));

  test('a running frame loop waits for no state, yet leaves what the host sets, by whatever way', () =>
    inPage((kit) =>
      kit.withStage('webgl2', { width: 8 }, async ({ gl, renderer, camera, final }) => {
        const view = camera([0, 0, 3]);
        renderer.add(await kit.splatsOf([{}]));
        await final(view);
        let now = performance.now();
        performance.now = () => now;
        let asked = 0;
        const get = gl.getParameter.bind(gl);
        gl.getParameter = (name) => {
          asked += name === gl.DEPTH_FUNC;
          return get(name);
        };
        /** Runs at 50 frames a second, and gives for each frame whether it left the state as `host` had set it. */
        const run = (frames, host) =>
          Array.from({ length: frames }, (_, frame) => {
            now += 20;
            const wanted = frame % 2 ? [gl.GREATER, gl.DST_COLOR, false] : [gl.NEVER, gl.SRC_ALPHA, true];
            host.depthFunc.call(gl, wanted[0]);
            host.blendFunc.call(gl, wanted[1], gl.ONE);
            host.depthMask.call(gl, wanted[2]);
            renderer.render(view);
            return String([gl.DEPTH_FUNC, gl.BLEND_SRC_ALPHA, gl.DEPTH_WRITEMASK].map(get)) === String(wanted);
          });
        try {
          kit.ok(run(200, gl).every(Boolean));
          asked = 0;
          kit.ok(run(200, gl).every(Boolean));
          kit.equal(asked, 2, 'frames that ask, in four seconds');
          // Round the watched methods. That is noticed at a check, and from then on every frame asks.
          gl.depthFunc(gl.ALWAYS);
          kit.ok(run(200, WebGL2RenderingContext.prototype).slice(100).every(Boolean));
        } finally {
          delete performance.now;
        }
        kit.ok(!Object.hasOwn(gl, 'depthFunc'), 'the context has its own methods back');
      }),
    ));

  onStage(
    'flat outputs come from the first vertex where a browser prefers that',
    { backEnds: ['webgl2'] },
    async ({ gl, renderer, camera, final }, kit) => {
      // The software renderer does not offer the extension. These numbers are those of its specification.
      const [first, last, query] = [0x8e4d, 0x8e4e, 0x8e4f];
      let mode = last;
      const modes = new Set();
      const [get, extend] = [gl.getParameter.bind(gl), gl.getExtension.bind(gl)];
      const extension = { provokingVertexWEBGL: (chosen) => (mode = chosen) };
      gl.getExtension = (name) => (name === 'WEBGL_provoking_vertex' ? extension : extend(name));
      gl.getParameter = (name) => (name === query ? mode : get(name));
      gl.drawElementsInstanced = () => modes.add(mode);
      renderer.add(await kit.splatsOf([{}]));
      await final(camera([0, 0, 3]));
      kit.equal([...modes, mode], [first, last]);
    },
  );

  onStage(
    'a WebGL texture that gets no memory is reported, as is an upload to a lost context',
    { backEnds: ['webgl2'] },
    async ({ gl, renderer, camera, release }, kit) => {
      const { uploadSplats } = await import('splatpack/webgl2');
      const splats = await kit.splatsOf([{}]);
      const upload = () => kit.rejection((async () => uploadSplats(gl, splats))());
      const errors = [];
      renderer.onError = (error) => errors.push(error);
      // A call that runs out of memory has no effect.
      gl.texStorage2D = () => {};
      errors.push(await kit.rejection(renderer.add(splats).loaded));
      errors.push(await kit.rejection(renderer.settled(camera([0, 0, 3]))), await upload());
      release();
      errors.push(await upload());
      kit.equal(
        errors.map(({ code }) => code),
        [...Array(4).fill('out-of-memory'), 'device-lost'],
      );
    },
  );

  onStage(
    'a pick and a selection do not wait to hear whether their textures got memory',
    { backEnds: ['webgl2'] },
    async ({ gl, renderer, camera, final }, kit) => {
      const view = camera([0, 0, 3]);
      const placement = renderer.add(await kit.splatsOf([{}]));
      await final(view);
      let asked = 0;
      gl.getTexParameter = () => asked++;
      const [hit, chosen] = [await renderer.pick(view, 32, 32), await placement.select({ shape: 'sphere' })];
      kit.equal([hit.index, [...chosen], asked], [0, [0], 0]);
    },
  );

  test('a WebGPU device in compatibility mode is refused with the limits that it needs, and draws once it has them', () =>
    inPage(async (kit) => {
      const { createSplatRenderer } = await import('splatpack/webgpu');
      const request = async (requiredLimits) =>
        (await navigator.gpu.requestAdapter({ featureLevel: 'compatibility' })).requestDevice({ requiredLimits });
      const plain = await request();
      const { code, message } = await kit.rejection(createSplatRenderer(plain));
      plain.destroy();
      kit.equal(code, 'device-limit');
      const device = await request(JSON.parse(/requiredLimits: (\{.*?\})/.exec(message)[1]));
      const gaussians = kit.gaussiansOf(kit.cloud(100, { shDegree: 1 }));
      await kit.withStage('webgpu', { device }, async ({ renderer, camera, final }) => {
        renderer.add(await kit.encodeSplats(gaussians));
        kit.alike(await final(camera([1, 1, 3])), kit.rasterise([{ gaussians }], camera([1, 1, 3])), 40);
      });
    }));

  onStage(
    'a lost WebGL context recovers by itself, whatever the sources',
    { backEnds: ['webgl2'] },
    async ({ gl, renderer, camera, final }, kit) => {
      const view = camera([1, 1, 3]);
      const [blob, stream, late] = [1, 2, 3].map((seed) => kit.plyOf(kit.cloud(300, { seed })));
      const sog = await kit.writeSplats(kit.gaussiansOf(kit.cloud(300, { seed: 4, shDegree: 1 })), { type: 'sog' });
      for (const source of [
        blob,
        stream.stream(),
        sog,
        new Response(sog),
        await kit.splatsOf(kit.cloud(300, { shDegree: 2 })),
      ])
        renderer.add(source);
      const extra = renderer.add(late);
      const expected = await final(view);
      extra.remove();
      const loser = gl.getExtension('WEBGL_lose_context');
      const lost = new Promise((resolve) => gl.canvas.addEventListener('webglcontextlost', resolve));
      loser.loseContext();
      renderer.render(view);
      await lost;
      renderer.render(view);
      await renderer.add(late).loaded;
      await kit.pause();
      loser.restoreContext();
      kit.alike(await final(view), expected, 60);
    },
  );

  onStage(
    'a lost WebGPU device is reported',
    { backEnds: ['webgpu'] },
    async ({ device, renderer, camera, final }, kit) => {
      renderer.add(await kit.splatsOf([{}]));
      await final(camera([0, 0, 3]));
      const reported = new Promise((resolve) => {
        renderer.onError = resolve;
      });
      const waiting = renderer.add(new ReadableStream());
      const failure = kit.rejection(waiting.loaded);
      device.destroy();
      const errors = [await reported, await failure, await kit.rejection(renderer.settled(camera([0, 0, 3])))];
      kit.equal(
        errors.map(({ code }) => code),
        ['device-lost', 'device-lost', 'device-lost'],
      );
    },
  );

  for (const backEnd of BOTH) {
    test(`a source too large for one plane is split, and too many splats name the limit (${backEnd})`, () =>
      inPage(async (kit, backEnd) => {
        // Room for 4,096 splats, but for the SH of no more than 1,260.
        const prepareContext = (context) => {
          if (backEnd !== 'webgl2')
            return Object.defineProperty(context, 'limits', {
              value: { maxStorageBufferBindingSize: 65536, maxBufferSize: 2 ** 28 },
            });
          const get = context.getParameter.bind(context);
          context.getParameter = (name) => (name === context.MAX_TEXTURE_SIZE ? 64 : get(name));
        };
        const splats = await kit.splatsOf(kit.cloud(3000, { shDegree: 3 }));
        const show = async ({ renderer, camera, final }) => {
          renderer.add(splats);
          return final(camera([1, 1, 3]));
        };
        const expected = await kit.withStage(backEnd, {}, show);
        await kit.withStage(backEnd, { prepareContext }, async (stage) => {
          kit.alike(await show(stage), expected, Number.POSITIVE_INFINITY);
          for (const source of [splats, kit.plyOf(kit.cloud(5000))]) {
            const { code, message } = await kit.rejection(stage.renderer.add(source).loaded);
            kit.ok(
              code === 'device-limit' && /4096.*(MAX_TEXTURE_SIZE is 64|BindingSize is 65536)/.test(message),
              message,
            );
          }
          kit.alike(await stage.final(stage.camera([1, 1, 3])), expected, Number.POSITIVE_INFINITY, 'afterwards');
        });
      }, backEnd));
  }
});
