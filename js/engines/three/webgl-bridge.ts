import {
  type Camera,
  ColorManagement,
  type PerspectiveCamera,
  SRGBTransfer,
  type Vector4,
  type WebGLRenderer,
} from 'three';
import { joinEyes } from '../../render/eyes.js';
import type { Camera as SplatCamera } from '../../render/types.js';
import type { Bridge } from './bridge.js';
import { openGlDrawing } from './gl-drawing.js';

/**
 * From 0.179 on, three reverses a camera's own projection, though only when it first draws a mesh for it. Earlier
 * versions never do, and reverse a copy on the way to their shaders.
 */
function depthOf({ state }: WebGLRenderer, camera: Camera): Pick<SplatCamera, 'projection' | 'depthRange'> {
  const { elements } = camera.projectionMatrix;
  if (camera.reversedDepth) return { projection: elements, depthRange: [1, 0] };
  if (!state.buffers.depth.getReversed()) return { projection: elements, depthRange: [-1, 1] };
  // From -1..1 to 1..0: the row of depths becomes half of what it lacks of the row of w.
  const projection = elements.map((value, i) => (i % 4 === 2 ? (elements[i + 1] - value) / 2 : value));
  return { projection, depthRange: [1, 0] };
}

/** As for three's own shaders: only the canvas and an XR layer take encoded colour. */
function colorSpaceOf(renderer: WebGLRenderer): SplatCamera['colorSpace'] {
  const target = renderer.getRenderTarget();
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
  const view = camera.matrixWorldInverse.elements;
  return { id: camera.id, view, ...depthOf(renderer, camera), x, y, width, height, colorSpace: colorSpaceOf(renderer) };
}

export async function openWebGlBridge(renderer: WebGLRenderer): Promise<Bridge> {
  const drawing = await openGlDrawing(renderer.getContext() as WebGL2RenderingContext);
  return {
    ...drawing,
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
    castShadow(instance, shot) {
      // An older three reads a shadow's depth from colours, which each of its materials packs in its own way.
      if (renderer.getRenderTarget()?.depthTexture) drawing.castShadow(instance, shot);
    },
    idle() {},
  };
}
