// Our renderer at its defaults, with the context that <splat-viewer> asks for.
import { createSplatRenderer } from 'splatpack/webgl2';
import { makeCamera } from '../../../support/camera.js';

export async function open({ url, sourceAxes, budget, isWhole, width, height, fov }) {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const gl = canvas.getContext('webgl2', { antialias: false, depth: false });
  const renderer = await createSplatRenderer(gl, { splatBudget: budget });
  renderer.add(url, { sourceAxes, lod: isWhole ? { level: 0 } : {} });
  const cameraAt = ({ eye, target }) => makeCamera(eye, target, { width, height, fov });
  return {
    draw(pose) {
      gl.clear(gl.COLOR_BUFFER_BIT);
      renderer.render(cameraAt(pose));
    },
    isFinal: (pose) => renderer.settled(cameraAt(pose)).then(() => true),
  };
}
