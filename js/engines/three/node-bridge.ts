// What the bridges to WebGPURenderer's two back ends share. three has no hook for external commands, so they use its
// internals.
import {
  type Camera,
  ColorManagement,
  type Object3D,
  type PerspectiveCamera,
  type Plane,
  type RenderTarget,
  SRGBTransfer,
  type Texture,
  Vector2,
  Vector4,
} from 'three';
import type { Camera as SplatCamera } from '../../render/base/types.js';
import { joinEyes } from '../../render/eyes.js';
import { type Bridge, type Clipping, depthRangeOf } from './bridge.js';

/** Describes the current pass. Rectangles count from the top left. */
export interface RenderContext {
  renderTarget: RenderTarget | null;
  textures: Texture[] | null;
  height: number;
  activeMipmapLevel: number;
  depth: boolean;
  stencil: boolean;
  viewportValue: Vector4;
  scissor: boolean;
  scissorValue: Vector4;
}

export interface NodeRenderer<RenderBackend = unknown> {
  backend: RenderBackend;
  _currentRenderContext: RenderContext | null;
  info: { calls: number };
  /** Whether the pass is drawn to the canvas, or to what stands for it in a headset. */
  isOutputTarget: boolean;
  contextNode: { value: { renderPipeline?: { isDirectRenderPipeline?: boolean; _outputColorSpace: string } } };
  logarithmicDepthBuffer: boolean;
  xr: { isPresenting: boolean };
  init(): Promise<unknown>;
  initTexture(texture: Texture): void;
  getPixelRatio(): number;
  getRenderTarget(): RenderTarget | null;
  getDrawingBufferSize(target: Vector2): Vector2;
}

interface ClippingGroup extends Object3D {
  isClippingGroup?: boolean;
  enabled: boolean;
  clipShadows: boolean;
  clipIntersection: boolean;
  clippingPlanes: Plane[];
}

/** Under a `DirectRenderPipeline`, each material encodes its own colour for the screen, and so must we. */
export function isEncodedByMaterials({ contextNode, isOutputTarget }: NodeRenderer): boolean {
  const pipeline = contextNode.value.renderPipeline;
  if (!pipeline?.isDirectRenderPipeline || !isOutputTarget) return false;
  return ColorManagement.getTransfer(pipeline._outputColorSpace) === SRGBTransfer;
}

function viewportOf(renderer: NodeRenderer): Vector4 {
  const given = renderer._currentRenderContext?.viewportValue ?? renderer.getRenderTarget()?.viewport;
  return given ?? new Vector4(0, 0, ...renderer.getDrawingBufferSize(new Vector2()));
}

function clippingOf(mesh: Object3D, forShadow: boolean): Clipping {
  const [alone, together]: Plane[][] = [[], []];
  mesh.traverseAncestors((object) => {
    const group = object as ClippingGroup;
    if (group.isClippingGroup && group.enabled && (!forShadow || group.clipShadows))
      (group.clipIntersection ? together : alone).push(...group.clippingPlanes);
  });
  return [alone, together];
}

interface BackEndTraits {
  /** Whether the rows of a viewport count from the bottom, as WebGL2's do. */
  countsFromBottom: boolean;
  /** Whether the bridge encodes the picture of the pass as sRGB while splats are drawn. */
  isRecoded(): boolean;
}

export function nodeBridge(renderer: NodeRenderer, { countsFromBottom, isRecoded }: BackEndTraits) {
  function viewOf(camera: Camera, [x, top, width, height]: Vector4): SplatCamera {
    const y = countsFromBottom ? (renderer._currentRenderContext?.height ?? top + height) - top - height : top;
    const colorSpace = isRecoded() || isEncodedByMaterials(renderer) ? 'srgb' : 'linear';
    const matrices = { view: camera.matrixWorldInverse.elements, projection: camera.projectionMatrix.elements };
    return { id: camera.id, ...matrices, depthRange: depthRangeOf(camera), x, y, width, height, colorSpace };
  }
  return {
    renders: () => renderer.info.calls,
    // This renderer draws the cameras of an ArrayCamera together.
    viewsOf(camera) {
      const { cameras } = camera as { cameras?: Camera[] };
      const inPixels = ({ viewport }: Camera) => viewport?.clone().multiplyScalar(renderer.getPixelRatio()).floor();
      const views = (cameras ?? [camera]).map((one) => viewOf(one, (cameras && inPixels(one)) ?? viewportOf(renderer)));
      return cameras?.length && renderer.xr.isPresenting ? joinEyes(views) : views;
    },
    clippingOf,
    logDepthOf(camera) {
      const { isPerspectiveCamera, near, far } = camera as PerspectiveCamera;
      return renderer.logarithmicDepthBuffer && isPerspectiveCamera
        ? [0, 1 / near, 1 / Math.log2(far / near)]
        : undefined;
    },
  } satisfies Partial<Bridge>;
}
