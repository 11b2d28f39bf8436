// A canvas with either back end behind it, cleared to transparent so that the page's background shows.
export type Backend = 'webgpu' | 'webgl2';

interface SurfaceBase {
  canvas: HTMLCanvasElement;
  dispose(): void;
}

export interface GlSurface extends SurfaceBase {
  backend: 'webgl2';
  gl: WebGL2RenderingContext;
  /** Clears colour and depth, and sets the viewport. */
  beginFrame(): void;
}

export interface GpuSurface extends SurfaceBase {
  backend: 'webgpu';
  device: GPUDevice;
  colorFormat: GPUTextureFormat;
  depthFormat: GPUTextureFormat;
  /** Begins a pass that clears colour and depth. */
  beginFrame(encoder: GPUCommandEncoder): GPURenderPassEncoder;
}

export type Surface = GlSurface | GpuSurface;

/** Beyond this, more pixels cost a phone more than they show. */
const MOST_PIXELS_PER_POINT = 2;

function glSurface(canvas: HTMLCanvasElement): GlSurface {
  const gl = canvas.getContext('webgl2', { antialias: false });
  if (!gl) throw new Error('This browser offers neither WebGPU nor WebGL2.');
  return {
    backend: 'webgl2',
    canvas,
    gl,
    beginFrame() {
      gl.viewport(0, 0, canvas.width, canvas.height);
      gl.depthMask(true);
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    },
    dispose() {
      gl.getExtension('WEBGL_lose_context')?.loseContext();
      canvas.remove();
    },
  };
}

async function gpuSurface(canvas: HTMLCanvasElement): Promise<GpuSurface | undefined> {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return undefined;
  // The default limits stop at a few million splats.
  const { maxBufferSize, maxStorageBufferBindingSize, maxTextureDimension2D } = adapter.limits;
  const requiredLimits = { maxBufferSize, maxStorageBufferBindingSize, maxTextureDimension2D };
  const device = await adapter.requestDevice({ requiredLimits });
  const context = canvas.getContext('webgpu') as GPUCanvasContext;
  const colorFormat = navigator.gpu.getPreferredCanvasFormat();
  const depthFormat = 'depth24plus';
  context.configure({ device, format: colorFormat, alphaMode: 'premultiplied' });
  let depth: GPUTexture | undefined;
  return {
    backend: 'webgpu',
    canvas,
    device,
    colorFormat,
    depthFormat,
    beginFrame(encoder) {
      const { width, height } = canvas;
      if (depth?.width !== width || depth.height !== height) {
        depth?.destroy();
        depth = device.createTexture({
          size: [width, height],
          format: depthFormat,
          usage: GPUTextureUsage.RENDER_ATTACHMENT,
        });
      }
      return encoder.beginRenderPass({
        colorAttachments: [{ view: context.getCurrentTexture().createView(), loadOp: 'clear', storeOp: 'store' }],
        depthStencilAttachment: {
          view: depth.createView(),
          depthClearValue: 1,
          depthLoadOp: 'clear',
          depthStoreOp: 'discard',
        },
      });
    },
    dispose() {
      device.destroy();
      canvas.remove();
    },
  };
}

/** Adds a canvas to `stage`: with WebGPU where there is any, unless `wanted` is `'webgl2'`. */
export async function openSurface(stage: HTMLElement, wanted: string | null): Promise<Surface> {
  const canvas = stage.appendChild(document.createElement('canvas'));
  return (wanted === 'webgl2' ? undefined : await gpuSurface(canvas)) ?? glSurface(canvas);
}

/** Clears the surface and draws one frame. On WebGPU, `prepare` records what must come before the pass. */
export function drawFrame(
  surface: Surface,
  draw: (pass?: GPURenderPassEncoder) => void,
  prepare?: (encoder: GPUCommandEncoder) => void,
): void {
  if (surface.backend === 'webgl2') {
    surface.beginFrame();
    draw();
    return;
  }
  const encoder = surface.device.createCommandEncoder();
  prepare?.(encoder);
  const pass = surface.beginFrame(encoder);
  draw(pass);
  pass.end();
  surface.device.queue.submit([encoder.finish()]);
}

/** Gives the canvas as many pixels as it covers. Call it at the start of a frame, since it may clear the canvas. */
export function fitCanvas(canvas: HTMLCanvasElement): { width: number; height: number } {
  const density = Math.min(devicePixelRatio, MOST_PIXELS_PER_POINT);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) =>
    Math.max(1, Math.round(size * density)),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return { width, height };
}

/** Gives a function that asks for one frame. An idle page draws nothing; a resize asks by itself. */
export function onDemand(stage: HTMLElement, draw: (milliseconds: number) => void): () => void {
  let asked = false;
  const ask = (): void => {
    if (asked) return;
    asked = true;
    requestAnimationFrame((time) => {
      asked = false;
      draw(time);
    });
  };
  new ResizeObserver(ask).observe(stage);
  return ask;
}
