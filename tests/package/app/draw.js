/** Looks at the origin from 3 units along +Z. */
export const camera = {
  view: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -3, 1],
  projection: [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1.002, -1, 0, 0, -0.2, 0],
  width: 64,
  height: 64,
};

/** Draws a scene on WebGL2, and counts the pixels that it covers. */
export async function draw(createSplatRenderer, url) {
  const gl = new OffscreenCanvas(64, 64).getContext('webgl2');
  const renderer = await createSplatRenderer(gl);
  await renderer.add(url).loaded;
  await renderer.settled(camera);
  renderer.render(camera);
  const pixels = new Uint8Array(64 * 64 * 4);
  gl.readPixels(0, 0, 64, 64, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  renderer.dispose();
  return pixels.filter((value, i) => i % 4 === 3 && value > 128).length;
}
