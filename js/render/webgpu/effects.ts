// Effects, depth and shadows on WebGPU. A renderer imports this when it first needs one of them.
import type { Viewpoint } from '../base/camera.js';
import { QUADS_AN_INSTANCE } from '../draw/quads.js';
import type { Effects } from '../effects/effects.js';
import {
  casterOf,
  changesPicture,
  DEPTH_ROUNDS,
  DEPTH_TARGETS,
  depthReachOf,
  effectUniforms,
} from '../effects/passes.js';
import type { Plane } from '../gpu/planes.js';
import type { ViewState } from '../order/view-state.js';
import type { Frame, Scheduler } from '../scheduler.js';
import type { Instance } from '../world/instance.js';
import { blendedOutput, type Draw, depthOutput, type GpuBackend, type PassFormats, placedBindings } from './backend.js';
import { drawWhole, ImageTexture } from './passes.js';
import { colorProgram, digitProgram, roundProgram, shadowProgram, writeDepthProgram } from './programs/effects.js';

/** The light that passes each of a round's depths, and the digits before that round and after it. */
interface DepthImages {
  light: ImageTexture[];
  digits: ImageTexture[];
}

const DIMMING: GPUBlendComponent = { srcFactor: 'zero', dstFactor: 'one-minus-src' };
const LIGHT_TARGET: GPUColorTargetState = { format: 'rgba8unorm', blend: { color: DIMMING, alpha: DIMMING } };

function drawInto(encoder: GPUCommandEncoder, images: ImageTexture[], draw: Draw): void {
  const pass = encoder.beginRenderPass({
    label: 'splatpack depth',
    colorAttachments: images.map(({ view }) => ({ view, clearValue: [1, 1, 1, 1], loadOp: 'clear', storeOp: 'store' })),
  });
  draw(pass);
  pass.end();
}

export class GpuEffects {
  readonly #scheduler: Scheduler;
  readonly #backend: GpuBackend;
  /** Each camera has its own images, since all cameras may be prepared before any is drawn. */
  readonly #images = new Map<ViewState, DepthImages>();

  constructor(scheduler: Scheduler, backend: GpuBackend) {
    this.#scheduler = scheduler;
    this.#backend = backend;
  }

  idle(): void {
    for (const view of this.#images.keys()) this.#freeImages(view);
  }

  #freeImages(view: ViewState): void {
    for (const image of Object.values(this.#images.get(view) ?? {}).flat()) image.destroy();
    this.#images.delete(view);
  }

  /** Makes a buffer for this task's commands, which is freed once they are done. */
  #passing(uniforms: Uint32Array): Plane {
    const plane = this.#backend.createWith(uniforms, GPUBufferUsage.UNIFORM);
    this.#backend.destroy(plane);
    return plane;
  }

  record(frame: Frame, encoder: GPUCommandEncoder, formats: PassFormats, effects: Effects = {}): Draw {
    const backend = this.#backend;
    const { format, eye } = frame;
    const { depthRange } = eye.camera;
    const pipeline = changesPicture(effects)
      ? backend.renderPipeline(`effects ${format}`, () => colorProgram(format), blendedOutput(formats, depthRange))
      : backend.drawPipeline(format, depthRange, formats);
    const draws = [backend.recordDraw(frame, pipeline, this.#passing(effectUniforms(frame.uniforms, effects)))];
    if (formats.depthFormat && (effects.writesDepth || this.#scheduler.settings.depthWrite))
      draws.push(this.#recordDepth(frame, encoder, formats, effects));
    return (pass) => {
      for (const draw of draws) draw(pass);
    };
  }

  #imagesFor(eye: ViewState): DepthImages {
    // A view that has been released has no table.
    for (const view of this.#images.keys()) if (!view.table.plane) this.#freeImages(view);
    const [width, height] = [eye.camera.width, eye.camera.height].map(Math.ceil);
    const known = this.#images.get(eye);
    if (known?.light[0].texture.width === width && known.light[0].texture.height === height) return known;
    this.#freeImages(eye);
    const images = (length: number, format: GPUTextureFormat) =>
      Array.from({ length }, () => new ImageTexture(this.#backend, format, 4, width, height));
    const made = { light: images(DEPTH_TARGETS, LIGHT_TARGET.format), digits: images(2, 'r32uint') };
    this.#images.set(eye, made);
    return made;
  }

  /** Records the rounds, and returns a function that writes their result in the caller's pass. */
  #recordDepth(frame: Frame, encoder: GPUCommandEncoder, formats: PassFormats, effects: Effects): Draw {
    const backend = this.#backend;
    const { format, eye } = frame;
    const { camera } = eye;
    const { light, digits } = this.#imagesFor(eye);
    const ofPass = { depthReach: depthReachOf(this.#scheduler.world, camera), corner: [camera.x, camera.y] };
    const uniformsOf = (round: number) => this.#passing(effectUniforms(frame.uniforms, effects, { ...ofPass, round }));
    const dimming = backend.renderPipeline(`depth round ${format}`, () => roundProgram(format), {
      targets: light.map(() => LIGHT_TARGET),
    });
    const counting = backend.renderPipeline('depth digit', digitProgram, { targets: [{ format: 'r32uint' }] });
    for (let round = 0; round < DEPTH_ROUNDS; round++) {
      const [uniforms, soFar] = [uniformsOf(round), digits[round % 2].view];
      drawInto(encoder, light, backend.recordDraw(frame, dimming, uniforms, soFar));
      const textures = [soFar, ...light.map(({ view }) => view)];
      drawInto(encoder, [digits[1 - (round % 2)]], drawWhole(backend, counting, [[uniforms], textures]));
    }
    const writing = backend.renderPipeline('write depth', writeDepthProgram, {
      targets: [{ format: formats.colorFormat, writeMask: 0 }],
      ...depthOutput(formats, camera.depthRange, true),
    });
    return drawWhole(backend, writing, [[uniformsOf(DEPTH_ROUNDS)], [digits[DEPTH_ROUNDS % 2].view]]);
  }

  /** Draws one instance into the depth of a pass, which has colour attachments of `colorFormats`. */
  castShadow(
    instance: Instance,
    light: Viewpoint,
    pass: GPURenderPassEncoder,
    formats: ShadowFormats,
    effects: Effects = {},
  ) {
    const backend = this.#backend;
    const caster = casterOf(this.#scheduler, instance, light);
    if (!caster) return;
    const { format, planes, spans, uniformsFor } = caster;
    const pipeline = backend.renderPipeline(`shadow ${format}`, () => shadowProgram(format), {
      targets: formats.colorFormats.map((format) => ({ format, writeMask: 0 })),
      ...depthOutput(formats, light.depthRange, true),
    });
    // No table is read, but its binding needs a buffer.
    const uniforms = this.#passing(effectUniforms(uniformsFor(0), effects));
    backend.quadsWith(pipeline, [placedBindings(planes, planes.transformA ?? null, uniforms)])(pass);
    for (const { first: slot, count } of spans) {
      const [whole, rest] = [Math.floor(count / QUADS_AN_INSTANCE), count % QUADS_AN_INSTANCE];
      if (whole > 0) pass.drawIndexed(6 * QUADS_AN_INSTANCE, whole, 0, 4 * slot);
      if (rest > 0) pass.drawIndexed(6 * rest, 1, 0, 4 * (slot + count - rest));
    }
  }
}

export type ShadowFormats = PassFormats & { colorFormats: GPUTextureFormat[] };
