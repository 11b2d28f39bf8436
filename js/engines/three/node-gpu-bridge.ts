import type { Object3D, RenderTarget, Texture } from 'three';
import type { Draw } from '../../render/webgpu/backend.js';
import type { ShadowFormats } from '../../render/webgpu/effects.js';
import { GpuRecoder } from '../../render/webgpu/recode.js';
import { openRenderer } from '../../render/webgpu/renderer.js';
import { AssetError } from '../../runtime/errors.js';
import { type Bridge, canRecode, type PassView, reportOnce } from './bridge.js';
import { isEncodedByMaterials, type NodeRenderer, nodeBridge, type RenderContext } from './node-bridge.js';

/** What three's back end keeps for a render context. A pass of several layers has no `currentPass`. */
interface PassData {
  encoder: GPUCommandEncoder;
  currentPass: GPURenderPassEncoder | null;
  /** Those of the scene's `BundleGroup`s, which three executes at the end of the pass. */
  renderBundles: GPURenderBundle[];
  descriptor: {
    colorAttachments: GPURenderPassColorAttachment[];
    depthStencilAttachment?: GPURenderPassDepthStencilAttachment;
  };
}

interface WebGPUBackend {
  device: GPUDevice;
  utils: {
    getCurrentColorFormats(context: RenderContext): GPUTextureFormat[];
    getCurrentDepthStencilFormat(context: RenderContext): GPUTextureFormat | undefined;
    getSampleCountRenderContext(context: RenderContext): number;
  };
  get(context: RenderContext): PassData;
  get(texture: Texture): { texture: GPUTexture };
  updateViewport(context: RenderContext): void;
  _resetRenderContextData(data: PassData): void;
  /** From three 0.188 on. */
  _continueTimestampQuery?(descriptor: PassData['descriptor']): void;
}

function formatsOf({ utils }: WebGPUBackend, context: RenderContext): ShadowFormats {
  const colorFormats = utils.getCurrentColorFormats(context);
  const depthFormat = utils.getCurrentDepthStencilFormat(context);
  return {
    colorFormats,
    colorFormat: colorFormats[0],
    depthFormat,
    sampleCount: utils.getSampleCountRenderContext(context),
  };
}

function beginPass(
  { encoder }: PassData,
  descriptor: PassData['descriptor'],
  context: RenderContext,
): GPURenderPassEncoder {
  const pass = encoder.beginRenderPass(descriptor);
  const { x, y, width, height } = context.scissorValue;
  if (context.scissor) pass.setScissorRect(x, y, width, height);
  return pass;
}

/** three skips calls that it thinks it has made already, so its record of them is cleared. */
function resetPassState(backend: WebGPUBackend, context: RenderContext): void {
  backend._resetRenderContextData(backend.get(context));
  backend.updateViewport(context);
}

/**
 * The sort cannot run within a render pass. So three's pass is ended, as it is for three's own copies of the picture,
 * and begun again after `work`. `work` gets a function that draws in a pass with only the first colour attachment.
 */
function interrupt(
  backend: WebGPUBackend,
  context: RenderContext,
  work: (inPass: (draws: Draw[]) => void) => void,
): void {
  const data = backend.get(context);
  const { descriptor } = data;
  const { colorAttachments, depthStencilAttachment } = descriptor;
  data.currentPass?.end();
  for (const attachment of colorAttachments) attachment.loadOp = 'load';
  if (depthStencilAttachment && context.depth) depthStencilAttachment.depthLoadOp = 'load';
  if (depthStencilAttachment && context.stencil) depthStencilAttachment.stencilLoadOp = 'load';
  try {
    work((draws) => {
      const pass = beginPass(data, { colorAttachments: colorAttachments.slice(0, 1), depthStencilAttachment }, context);
      for (const draw of draws) draw(pass);
      pass.end();
    });
  } finally {
    backend._continueTimestampQuery?.(descriptor);
    data.currentPass = beginPass(data, descriptor, context);
    resetPassState(backend, context);
  }
}

/** Whether a target drops its samples at the end of a pass, so that the pass cannot be ended and begun again. */
const discardsSamples = (target: RenderTarget | null | undefined): boolean =>
  !!target &&
  target.samples > 1 &&
  (!target.storeMultisampledColorBuffer ||
    (target.depthBuffer && !target.storeMultisampledDepthBuffer) ||
    (target.stencilBuffer && !target.storeMultisampledStencilBuffer));

/** The recoder copies the first layer and level of the resolved picture, between passes. */
function isRecoded(renderer: NodeRenderer): boolean {
  const context = renderer._currentRenderContext;
  const target = context?.renderTarget;
  if (!target || !canRecode(target) || discardsSamples(target) || context.activeMipmapLevel > 0) return false;
  if (isEncodedByMaterials(renderer)) return false;
  return !('isCubeTexture' in target.texture) && (target.samples <= 1 || target.resolveColorBuffer);
}

function isInBundle(object: Object3D | null): boolean {
  return object !== null && ('isBundleGroup' in object || isInBundle(object.parent));
}

const REFUSALS = {
  bundle:
    'A BundleGroup replays one recording, and splats are sorted anew for each frame. Move the SplatMesh out of it.',
  layers: 'Splats cannot be drawn into all the layers of a target in one pass. Render each layer with its own camera.',
  discarded:
    'Splats cannot be drawn into a target of several textures that discards its samples. Set its ' +
    'storeMultisampledColorBuffer, storeMultisampledDepthBuffer and storeMultisampledStencilBuffer to true.',
  device:
    'This WebGPU device is in compatibility mode, and its limits are too low for splats. Create the WebGPURenderer ' +
    'with { forceWebGL: true }.',
};

export async function openBridge(renderer: NodeRenderer<WebGPUBackend>): Promise<Bridge> {
  const { backend: three } = renderer;
  const opened = await openRenderer(three.device, { colorFormat: 'rgba16float', depthFormat: 'depth24plus' }).catch(
    (error) => Promise.reject(error?.code === 'device-limit' ? new AssetError(error.code, '', REFUSALS.device) : error),
  );
  const { renderer: splats, scheduler, backend, prepare } = opened;
  const refuse = (message: string): void => reportOnce(scheduler, new TypeError(message));

  /** A recoder's copy has the size of one picture, so each target has its own. */
  const recoders = new Map<RenderTarget, GpuRecoder>();
  function release({ target }: { target: RenderTarget }): void {
    target.removeEventListener('dispose', release);
    recoders.get(target)?.free();
    recoders.delete(target);
  }
  function recoderFor(target: RenderTarget): GpuRecoder {
    const recoder = recoders.get(target) ?? new GpuRecoder(backend);
    recoders.set(target, recoder);
    target.addEventListener('dispose', release);
    return recoder;
  }

  const prepareAll = (passViews: PassView[], encoder: GPUCommandEncoder, formats: ShadowFormats): Draw[] =>
    passViews.flatMap(({ view, effects }) => prepare(view, encoder, formats, effects) ?? []);

  function drawBetweenPasses(passViews: PassView[], context: RenderContext, formats: ShadowFormats): void {
    const { encoder } = three.get(context);
    const target = context.renderTarget as RenderTarget;
    const recode = (toSrgb: boolean): Draw =>
      recoderFor(target).record(encoder, three.get(target.texture).texture, formats, toSrgb);
    interrupt(three, context, (inPass) => {
      const draws = prepareAll(passViews, encoder, formats);
      if (draws.length === 0) return;
      if (!isRecoded(renderer)) return inPass(draws);
      inPass([recode(true), ...draws]);
      inPass([recode(false)]);
    });
  }

  /** The sort is submitted by itself, and so runs before all that three has recorded. */
  function drawWithinPass(
    passViews: PassView[],
    context: RenderContext,
    formats: ShadowFormats,
    pass: GPURenderPassEncoder,
  ) {
    let draws: Draw[] = [];
    backend.submit((encoder) => {
      draws = prepareAll(passViews, encoder, formats);
    });
    for (const draw of draws) draw(pass);
    resetPassState(three, context);
  }

  return {
    splats,
    scheduler,
    ...nodeBridge(renderer, { countsFromBottom: false, isRecoded: () => isRecoded(renderer) }),
    refusalOf: (mesh) => (isInBundle(mesh) ? REFUSALS.bundle : undefined),
    textureOf(texture) {
      renderer.initTexture(texture);
      return three.get(texture).texture;
    },
    draw(passViews) {
      const context = renderer._currentRenderContext as RenderContext;
      const { currentPass, renderBundles } = three.get(context);
      const formats = formatsOf(three, context);
      if (!formats.colorFormat) return;
      if (!currentPass) return refuse(REFUSALS.layers);
      const isResumable = !discardsSamples(context.renderTarget);
      if (!isResumable && formats.colorFormats.length > 1) return refuse(REFUSALS.discarded);
      // Splats write no depth, so opaque meshes that came later would cover them.
      if (renderBundles.length > 0) currentPass.executeBundles(renderBundles.splice(0));
      if (isResumable) drawBetweenPasses(passViews, context, formats);
      else drawWithinPass(passViews, context, formats, currentPass);
    },
    castShadow(instance, { view, effects }) {
      const context = renderer._currentRenderContext as RenderContext;
      const { currentPass } = three.get(context);
      if (!currentPass) return;
      scheduler.effects
        .request()
        ?.castShadow(instance, scheduler.viewpoint(view), currentPass, formatsOf(three, context), effects);
      resetPassState(three, context);
    },
    idle() {
      for (const target of recoders.keys()) release({ target });
    },
  };
}
