export const SIZE = 64;

/** Looks at the origin from 3 units along +Z, and sees 1.5 units to each side of it. */
export const camera = {
  view: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -3, 1],
  projection: [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1.002, -1, 0, 0, -0.2, 0],
  width: SIZE,
  height: SIZE,
};

/** The colours a quarter and three quarters of the way across the picture, and in a corner. */
export function sample(gl) {
  const places = [
    [SIZE / 4, SIZE / 2],
    [(3 * SIZE) / 4, SIZE / 2],
    [0, 0],
  ];
  return places.map(([x, y]) => {
    const pixel = new Uint8Array(4);
    gl.readPixels(x, y, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    return [...pixel];
  });
}

/** Draws a scene on WebGL2, and samples the picture. */
export async function draw(createSplatRenderer, url) {
  const gl = new OffscreenCanvas(SIZE, SIZE).getContext('webgl2');
  const renderer = await createSplatRenderer(gl);
  await renderer.add(url).loaded;
  await renderer.settled(camera);
  renderer.render(camera);
  const colors = sample(gl);
  renderer.dispose();
  return colors;
}
