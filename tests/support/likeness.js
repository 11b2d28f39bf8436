// PSNR and SSIM of RGBA8 pictures, from their definitions, in doubles.

export function meanSquaredError(a, b) {
  let sum = 0;
  for (let i = 0; i < a.data.length; i++) if (i % 4 < 3) sum += (a.data[i] - b.data[i]) ** 2;
  return sum / (255 ** 2 * 0.75 * a.data.length);
}

export const decibels = (squaredError) => -10 * Math.log10(squaredError);

const bell = Array.from({ length: 11 }, (_, i) => Math.exp(-((i - 5) ** 2) / (2 * 1.5 ** 2)));
const WINDOW = Float64Array.from(bell, (weight) => weight / bell.reduce((sum, value) => sum + value));

/** Each value becomes the mean of the window that starts at it. */
function blur(values, width) {
  for (const stride of [1, width]) {
    for (let i = 0; i + 10 * stride < values.length; i++) {
      let sum = 0;
      for (let k = 0; k < 11; k++) sum += WINDOW[k] * values[i + k * stride];
      values[i] = sum;
    }
  }
  return values;
}

export function ssim(a, b) {
  const { width, height } = a;
  const [x, y] = [a, b].map(({ data }) =>
    new Float64Array(width * height).map(
      (_, i) => 0.299 * data[4 * i] + 0.587 * data[4 * i + 1] + 0.114 * data[4 * i + 2],
    ),
  );
  const product = (p, q) => p.map((value, i) => value * q[i]);
  const [xx, yy, xy, mx, my] = [product(x, x), product(y, y), product(x, y), x, y].map((values) => blur(values, width));
  const [c1, c2] = [(0.01 * 255) ** 2, (0.03 * 255) ** 2];
  let sum = 0;
  for (let row = 0; row + 10 < height; row++) {
    for (let i = row * width; i + 10 < (row + 1) * width; i++) {
      const means = (2 * mx[i] * my[i] + c1) / (mx[i] ** 2 + my[i] ** 2 + c1);
      sum += (means * (2 * (xy[i] - mx[i] * my[i]) + c2)) / (xx[i] - mx[i] ** 2 + yy[i] - my[i] ** 2 + c2);
    }
  }
  return sum / ((width - 10) * (height - 10));
}
