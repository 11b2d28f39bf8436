import { createSplatRenderer } from 'splatpack/webgl2';

export async function show({ canvas, url, view, afterFrame, asResponse }) {
  const gl = canvas.getContext('webgl2');
  const renderer = await createSplatRenderer(gl);
  const placement = renderer.add(asResponse ? await fetch(url) : url);
  let isFinal = false;
  requestAnimationFrame(function frame() {
    requestAnimationFrame(frame);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    renderer.render(view.webgl2);
    afterFrame(isFinal && renderer.stats.splats);
  });
  await placement.loaded;
  await renderer.settled(view.webgl2);
  isFinal = true;
  return { statedBytes: () => renderer.stats.bytes.total };
}
