import { createSplatRenderer, joinEyes } from 'splatpack/webgl2';

/** A metre and a half in front of the visitor, and a metre across. */
function onTable({ min, max }) {
  const size = Math.max(...max.map((value, i) => value - min[i]));
  const middle = min.map((value, i) => -(value + max[i]) / 2);
  return new DOMMatrix()
    .translate(0, -0.2, -1.5)
    .scale3d(1 / size)
    .translate(...middle)
    .toFloat64Array();
}

/** Shows a scene in a headset until the session ends. Gives the renderer. */
export async function enterVr(canvas, url) {
  if (!navigator.xr) throw new Error('This browser has no WebXR.');
  const session = await navigator.xr.requestSession('immersive-vr');
  const gl = canvas.getContext('webgl2', { xrCompatible: true, antialias: false });
  const layer = new XRWebGLLayer(session, gl, { antialias: false });
  session.updateRenderState({ baseLayer: layer });
  const space = await session.requestReferenceSpace('local');
  // A head turns far more than it moves, and by distance that changes no order.
  const renderer = await createSplatRenderer(gl, { radialSort: true, splatBudget: 500_000 });
  session.addEventListener('end', () => renderer.dispose());
  const placement = renderer.add(url);
  await placement.loaded.catch((error) => session.end().then(() => Promise.reject(error)));
  placement.matrix = onTable(placement.localBounds.core);

  session.requestAnimationFrame(function draw(_, frame) {
    session.requestAnimationFrame(draw);
    const eyes = frame.getViewerPose(space)?.views.map((eye) => {
      const { x, y, width, height } = layer.getViewport(eye);
      return { view: eye.transform.inverse.matrix, projection: eye.projectionMatrix, x, y, width, height };
    });
    if (!eyes) return;
    gl.bindFramebuffer(gl.FRAMEBUFFER, layer.framebuffer);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    for (const eye of joinEyes(eyes)) renderer.render(eye);
  });
  return renderer;
}
