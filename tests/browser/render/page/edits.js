// Edits for the GPU, and their twins on the CPU.
import { encodeSplats } from 'splatpack';

/** The picture of some Gaussians alone, as a new placement of the stage's renderer. */
export async function afresh({ renderer, final }, gaussians, view, options) {
  const shown = renderer.placements.filter(({ visible }) => visible);
  for (const placement of shown) placement.visible = false;
  const fresh = renderer.add(await encodeSplats(gaussians, { format: renderer.dataFormat }), options);
  const picture = await final(view);
  fresh.remove();
  for (const placement of shown) placement.visible = true;
  return picture;
}

/** Turns the scene about Y, lifts it, stretches each splat, and swaps its red and blue. */
export const SWIRL = {
  uniforms: { angle: 0 },
  glsl: `
    SpSplat modifySplat(SpSplat splat, uint index) {
      vec3 p = splat.center;
      vec4 q = splat.rotation;
      splat.center = vec3(cos(angle) * p.x + sin(angle) * p.z, p.y + 0.2, cos(angle) * p.z - sin(angle) * p.x);
      splat.rotation = cos(angle / 2.0) * q + sin(angle / 2.0) * vec4(q.z, q.w, -q.x, -q.y);
      splat.scale.x *= 1.5;
      splat.color = vec4(splat.color.bgr, 0.9 * splat.color.a);
      return splat;
    }`,
  wgsl: `
    fn modifySplat(splat: SpSplat, index: u32) -> SpSplat {
      let p = splat.center;
      let q = splat.rotation;
      return SpSplat(
        vec3f(cos(angle) * p.x + sin(angle) * p.z, p.y + 0.2, cos(angle) * p.z - sin(angle) * p.x),
        cos(angle / 2) * q + sin(angle / 2) * vec4f(q.z, q.w, -q.x, -q.y),
        splat.scale * vec3f(1.5, 1, 1),
        vec4f(splat.color.bgr, 0.9 * splat.color.a));
    }`,
};

const mapRows = (values, width, change) =>
  Float32Array.from({ length: values.length }, (_, i) => {
    const first = i - (i % width);
    return change(...values.subarray(first, first + width))[i % width];
  });

/** What `SWIRL` does, to upright Gaussians. */
export function swirled(gaussians, angle) {
  const [cos, sin, c, s] = [Math.cos(angle), Math.sin(angle), Math.cos(angle / 2), Math.sin(angle / 2)];
  return {
    ...gaussians,
    positions: mapRows(gaussians.positions, 3, (x, y, z) => [cos * x + sin * z, y + 0.2, cos * z - sin * x]),
    rotations: mapRows(gaussians.rotations, 4, (x, y, z, w) => [
      c * x + s * z,
      c * y + s * w,
      c * z - s * x,
      c * w - s * y,
    ]),
    scales: mapRows(gaussians.scales, 3, (x, y, z) => [1.5 * x, y, z]),
    colors: mapRows(gaussians.colors, 3, (r, g, b) => [b, g, r]),
    opacities: gaussians.opacities.map((opacity) => 0.9 * opacity),
  };
}

/** A texture of one texel, for the stage's back end. */
export function textureOf({ gl, device }, bytes) {
  if (device) {
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
    const texture = device.createTexture({ size: [1, 1], format: 'rgba8unorm', usage });
    device.queue.writeTexture({ texture }, Uint8Array.from(bytes), {}, [1, 1]);
    return texture;
  }
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, Uint8Array.from(bytes));
  return texture;
}
