import type { Texture } from 'three';
import type { Draw } from '../../render/webgpu/backend.js';
import type { ShadowFormats } from '../../render/webgpu/effects.js';
import { GpuRecoder } from '../../render/webgpu/recode.js';
import { openRenderer } from '../../render/webgpu/renderer.js';
import type { Bridge } from './bridge.js';
import { isBoundForScreen, type NodeRenderer, nodeBridge, type RenderContext } from './node-bridge.js';

/** What three's back end keeps for a render context. A pass of several layers has no `currentPass`. */
interface PassData {
  encoder: GPUCommandEncoder;
  currentPass: GPURenderPassEncoder | null;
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

/** three skips a call that it thinks has been made, so it is told that none has. */
function handBack(backend: WebGPUBackend, context: RenderContext): void {
  backend._resetRenderContextData(backend.get(context));
  backend.updateViewport(context);
}

/**
 * The sort cannot run within a render pass. So three's ends, as it does for its own copies of the picture, and is begun
 * again after `work`. That gets a function that draws in a pass with only the first colour attachment.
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
    handBack(backend, context);
  }
}

export async function openBridge(renderer: NodeRenderer<WebGPUBackend>): Promise<Bridge> {
  const { backend: three } = renderer;
  const opened = await openRenderer(three.device, { colorFormat: 'rgba16float', depthFormat: 'depth24plus' });
  const { renderer: splats, scheduler, backend, prepare } = opened;
  const recoder = new GpuRecoder(backend);
  return {
    splats,
    scheduler,
    ...nodeBridge(renderer, false),
    textureOf(texture) {
      renderer.initTexture(texture);
      return three.get(texture).texture;
    },
    draw(shots) {
      const context = renderer._currentRenderContext as RenderContext;
      const { encoder, currentPass } = three.get(context);
      const formats = formatsOf(three, context);
      if (!currentPass || !formats.colorFormat) return;
      const picture = isBoundForScreen(renderer) && three.get((context.textures as Texture[])[0]).texture;
      interrupt(three, context, (inPass) => {
        const draws = shots.flatMap(({ view, effects }) => prepare(view, encoder, formats, effects) ?? []);
        if (draws.length === 0) return;
        inPass(picture ? [recoder.record(encoder, picture, formats, true), ...draws] : draws);
        if (picture) inPass([recoder.record(encoder, picture, formats, false)]);
      });
    },
    castShadow(instance, { view, effects }) {
      const context = renderer._currentRenderContext as RenderContext;
      const { currentPass } = three.get(context);
      if (!currentPass) return;
      scheduler.effects
        .request()
        ?.castShadow(instance, scheduler.viewpoint(view), currentPass, formatsOf(three, context), effects);
      handBack(three, context);
    },
    idle: () => recoder.free(),
  };
}
