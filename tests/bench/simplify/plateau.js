// Draws a scene as splat-transform draws opacity above 1: as an opaque core that holds the extra ink, with the Gaussian
// squeezed into what is left of three standard deviations. All else is as in our own pictures.
import { colorOf, halfAxes } from '../../browser/render/page/reference.js';

const CUTOFF = 3;
const MAX_OPACITY = 1.5625;

const profile = (radius, core) => Math.exp(-0.5 * (Math.max(0, radius - CUTOFF * core) / (1 - core)) ** 2);

/** The peer measures ink above the profile's value at the cutoff. */
function inkOf(core) {
  let sum = 0;
  for (let radius = 0.005; radius < CUTOFF; radius += 0.01)
    sum += radius * (profile(radius, core) - profile(CUTOFF, 0));
  return sum;
}

/** The opacity that a core of each thousandth of the cutoff stands for. */
const OPACITIES = Array.from({ length: 300 }, (_, i) => inkOf(i / 1000) / inkOf(0));

function colorFrom(eye, scene, i) {
  const sight = eye.map((value, axis) => scene.positions[3 * i + axis] - value);
  const direction = sight.map((value) => value / Math.hypot(...sight));
  return colorOf(scene, i, direction).map((value) => Math.max(0, value));
}

/** Gives a function from a perspective camera to a picture on black. The scene's axes are RUB. */
export function plateauRenderer(scene) {
  const { count, positions, opacities } = scene;
  const cores = opacities.map((opacity) => OPACITIES.findIndex((at) => at >= Math.min(opacity, MAX_OPACITY)) / 1000);
  const axes = Float32Array.from(Array.from({ length: count }, (_, i) => halfAxes(scene, i).flat()).flat());

  return ({ view: m, projection, width, height }) => {
    const along = (row, v, at) => m[row] * v[at] + m[4 + row] * v[at + 1] + m[8 + row] * v[at + 2];
    const eye = [0, 4, 8].map((at) => -(m[at] * m[12] + m[at + 1] * m[13] + m[at + 2] * m[14]));
    const depths = Float64Array.from({ length: count }, (_, i) => -along(2, positions, 3 * i) - m[14]);
    const order = Uint32Array.from({ length: count }, (_, i) => i).sort((a, b) => depths[a] - depths[b]);
    const light = new Float32Array(width * height).fill(1);
    const sums = new Float32Array(4 * width * height);
    const focal = (projection[5] * height) / 2;
    const lean = (slope, zoom) => Math.max(-1.3 / zoom, Math.min(1.3 / zoom, slope));

    for (const i of order) {
      if (depths[i] < 0.05) continue;
      const sx = (along(0, positions, 3 * i) + m[12]) / depths[i];
      const sy = (along(1, positions, 3 * i) + m[13]) / depths[i];
      let [xx, xy, yy] = [0.3, 0, 0.3];
      for (let at = 9 * i; at < 9 * i + 9; at += 3) {
        const u = (focal * (along(0, axes, at) + lean(sx, projection[0]) * along(2, axes, at))) / depths[i];
        const v = (-focal * (along(1, axes, at) + lean(sy, projection[5]) * along(2, axes, at))) / depths[i];
        xx += u * u;
        xy += u * v;
        yy += v * v;
      }
      const [cx, cy] = [(width - 1) / 2 + focal * sx, (height - 1) / 2 - focal * sy];
      const [left, right] = [Math.max(0, Math.ceil(cx - 3 * xx ** 0.5)), Math.min(width - 1, cx + 3 * xx ** 0.5)];
      const [top, bottom] = [Math.max(0, Math.ceil(cy - 3 * yy ** 0.5)), Math.min(height - 1, cy + 3 * yy ** 0.5)];
      const inverse = 1 / (xx * yy - xy * xy);
      let color;
      for (let y = top; y <= bottom; y++) {
        for (let x = left, pixel = y * width + left; x <= right; x++, pixel++) {
          if (light[pixel] < 1e-3) continue;
          const squared = inverse * (yy * (x - cx) ** 2 - 2 * xy * (x - cx) * (y - cy) + xx * (y - cy) ** 2);
          if (squared > CUTOFF ** 2) continue;
          const alpha = Math.min(1, opacities[i]) * profile(Math.sqrt(squared), cores[i]);
          if (alpha < 1 / 255) continue;
          color ??= colorFrom(eye, scene, i);
          for (let c = 0; c < 3; c++) sums[4 * pixel + c] += 255 * alpha * light[pixel] * color[c];
          light[pixel] *= 1 - alpha;
        }
      }
    }
    return { width, height, data: Uint8ClampedArray.from(sums) };
  };
}
