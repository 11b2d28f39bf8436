// Effects, depth and shadows on WebGL2. A renderer imports this when it first needs one of them.
import type { Viewpoint } from '../base/camera.js';
import type { Effects } from '../effects/effects.js';
import {
  casterOf,
  changesPicture,
  DEPTH_ROUNDS,
  DEPTH_TARGETS,
  depthReachOf,
  effectUniforms,
} from '../effects/passes.js';
import type { Frame, Scheduler } from '../scheduler.js';
import type { Instance } from '../world/instance.js';
import { type GlBackend, samplersOf, samplersOfFrame } from './backend.js';
import { bindTextures, createImage, drawWhole } from './passes.js';
import { colorProgram, digitProgram, roundProgram, shadowProgram, writeDepthProgram } from './programs/effects.js';
import type { StateChanges } from './state.js';
import type { TexturePlane } from './textures.js';

/** The light that passes each of a round's depths, and the digits before that round and after it. */
interface DepthImages {
  light: TexturePlane[];
  digits: TexturePlane[];
}

export class GlEffects {
  readonly #scheduler: Scheduler;
  readonly #backend: GlBackend;
  #images: DepthImages = { light: [], digits: [] };

  constructor(scheduler: Scheduler, backend: GlBackend) {
    this.#scheduler = scheduler;
    this.#backend = backend;
  }

  idle(): void {
    for (const image of Object.values(this.#images).flat()) this.#backend.destroy(image);
    this.#images = { light: [], digits: [] };
  }

  draw(frame: Frame, effects: Effects = {}): void {
    const backend = this.#backend;
    const { format, uniforms } = frame;
    if (changesPicture(effects)) {
      const program = backend.program(`effects ${format}`, () => colorProgram(format));
      backend.draw({ ...frame, uniforms: effectUniforms(uniforms, effects) }, program);
    } else {
      backend.draw(frame);
    }
    if (effects.writesDepth || this.#scheduler.settings.depthWrite) this.#writeDepth(frame, effects);
  }

  /** The images fit every viewport so far, so that views of several sizes can share them. */
  #imagesFor({ width, height }: Viewpoint): DepthImages {
    const backend = this.#backend;
    const [old] = this.#images.light;
    if (old?.width >= width && old.height >= height && backend.planes.has(old)) return this.#images;
    this.idle();
    const size = [Math.max(old?.width ?? 0, Math.ceil(width)), Math.max(old?.height ?? 0, Math.ceil(height))] as const;
    const images = (length: number, format: number) =>
      Array.from({ length }, () => createImage(backend, format, 4, ...size));
    this.#images = { light: images(DEPTH_TARGETS, backend.gl.RGBA8), digits: images(2, backend.gl.R32UI) };
    return this.#images;
  }

  #writeDepth(frame: Frame, effects: Effects): void {
    const backend = this.#backend;
    const { gl } = backend;
    const { camera } = frame.eye;
    const { light, digits } = this.#imagesFor(camera);
    const ofPass = { depthReach: depthReachOf(this.#scheduler.world, camera), corner: [camera.x, camera.y] };

    /** Sets a program up for a round, with the digits so far and any further `textures`. */
    const use = (
      state: StateChanges,
      round: number,
      label: string,
      sources: () => [string, string],
      textures: TexturePlane[] = [],
    ) => {
      const program = backend.program(label, sources);
      backend.use(
        state,
        program,
        effectUniforms(frame.uniforms, effects, { ...ofPass, round }),
        samplersOfFrame(frame),
      );
      const named = textures.map(({ texture }, i): [string, WebGLTexture] => [`light${i}`, texture]);
      bindTextures(backend, state, program, [['depthDigits', digits[round % 2].texture], ...named]);
    };
    const drawInto = (state: StateChanges, images: TexturePlane[], draw: () => void): void =>
      backend.drawInto(state, images, () => {
        backend.rasterize(state, 0, 0, camera.width, camera.height);
        draw();
      });

    backend.keepingState((state) => {
      for (let round = 0; round < DEPTH_ROUNDS; round++) {
        use(state, round, `depth round ${frame.format}`, () => roundProgram(frame.format));
        drawInto(state, light, () => {
          for (const target of light.keys()) gl.clearBufferfv(gl.COLOR, target, [1, 1, 1, 1]);
          backend.blend(state, gl.ZERO, gl.ONE_MINUS_SRC_COLOR);
          backend.drawQuads(state, frame.count);
        });
        use(state, round, 'depth digit', digitProgram, light);
        drawInto(state, [digits[1 - (round % 2)]], () => drawWhole(backend, state));
      }
    });
    backend.keepingState((state) => {
      use(state, DEPTH_ROUNDS, 'write depth', writeDepthProgram);
      this.#aimAtDepth(state, camera);
      drawWhole(backend, state);
    });
  }

  #aimAtDepth(state: StateChanges, camera: Viewpoint): void {
    const { gl } = this.#backend;
    this.#backend.aim(state, camera, true);
    state.set([gl.COLOR_WRITEMASK], gl.colorMask, false, false, false, false);
  }

  /** Draws one instance into the depth of the bound target. */
  castShadow(instance: Instance, light: Viewpoint, effects: Effects = {}): void {
    const backend = this.#backend;
    const caster = casterOf(this.#scheduler, instance, light);
    if (!caster) return;
    const { format, planes, spans, uniformsFor } = caster;
    // No order and no table is read, but every sampler needs a texture of its kind.
    const samplers = { ...samplersOf(planes), splatOrder: planes.color, instanceTable: planes.color };
    const program = backend.program(`shadow ${format}`, () => shadowProgram(format));
    backend.keepingState((state) => {
      this.#aimAtDepth(state, light);
      for (const { first: slot, count } of spans) {
        backend.use(state, program, effectUniforms(uniformsFor(count), effects, { firstSlot: slot }), samplers);
        backend.drawQuads(state, count);
      }
    });
  }
}
