import {
  type Camera,
  ColorManagement,
  type PerspectiveCamera,
  SRGBTransfer,
  type Vector4,
  type WebGLRenderer,
} from 'three';
import type { Camera as SplatCamera } from '../../render/base/types.js';
import { joinEyes } from '../../render/eyes.js';
import { type Bridge, canRecode, depthRangeOf } from './bridge.js';
import { openGlDrawing } from './gl-drawing.js';

/** As for three's own shaders: only the canvas and an XR layer take encoded colour, and a target that we recode. */
function colorSpaceOf(renderer: WebGLRenderer): SplatCamera['colorSpace'] {
  const target = renderer.getRenderTarget();
  if (canRecode(target)) return 'srgb';
  const offscreenSpace =
    target && 'isXRRenderTarget' in target && target.isXRRenderTarget
      ? target.texture.colorSpace
      : ColorManagement.workingColorSpace;
  const transfer = ColorManagement.getTransfer(target ? offscreenSpace : renderer.outputColorSpace);
  return transfer === SRGBTransfer ? 'srgb' : 'linear';
}

/** `viewport` is that of one camera of an `ArrayCamera`. */
function viewOf(renderer: WebGLRenderer, camera: Camera, viewport: Vector4 | undefined): SplatCamera {
  const gl = renderer.getContext();
  // three's own record of the viewport is empty until a size or a target has been set.
  const [x, y, width, height] = viewport ?? gl.getParameter(gl.VIEWPORT) ?? [0, 0, 0, 0];
  const matrices = { view: camera.matrixWorldInverse.elements, projection: camera.projectionMatrix.elements };
  const colorSpace = colorSpaceOf(renderer);
  return { id: camera.id, ...matrices, depthRange: depthRangeOf(camera), x, y, width, height, colorSpace };
}

export async function openWebGlBridge(renderer: WebGLRenderer): Promise<Bridge> {
  const gl = renderer.getContext() as WebGL2RenderingContext;
  const targetOf = () => renderer.getRenderTarget();
  return {
    ...(await openGlDrawing(gl, targetOf, () => canRecode(targetOf()))),
    renders: () => renderer.info.render.frame,
    // This renderer draws the cameras of an ArrayCamera one by one, and so the eyes of a headset.
    viewsOf(camera) {
      const eyes: Camera[] = renderer.xr.isPresenting ? renderer.xr.getCamera().cameras : [];
      if (eyes.includes(camera))
        return [joinEyes(eyes.map((eye) => viewOf(renderer, eye, eye.viewport)))[eyes.indexOf(camera)]];
      const { cameras } = camera as { cameras?: Camera[] };
      return cameras?.map((one) => viewOf(renderer, one, one.viewport)) ?? [viewOf(renderer, camera, undefined)];
    },
    clippingOf({ material }, forShadow) {
      const isLocal = renderer.localClippingEnabled && (!forShadow || material.clipShadows);
      const [global, own] = [forShadow ? [] : renderer.clippingPlanes, (isLocal && material.clippingPlanes) || []];
      return material.clipIntersection ? [global, own] : [[...global, ...own], []];
    },
    logDepthOf(camera) {
      const { isPerspectiveCamera, far } = camera as PerspectiveCamera;
      return renderer.capabilities.logarithmicDepthBuffer && isPerspectiveCamera
        ? [1, 1, 1 / Math.log2(far + 1)]
        : undefined;
    },
    textureOf(texture) {
      renderer.initTexture(texture);
      return (renderer.properties.get(texture) as { __webglTexture: WebGLTexture }).__webglTexture;
    },
  };
}
