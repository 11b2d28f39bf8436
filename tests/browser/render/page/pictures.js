const shown = (value) => Math.min(1, value);

/** PSNR of red, green and blue in dB, the worst relative error of their means, and how much of `expected` is covered. */
export function compare(actual, expected) {
  let squares = 0;
  let covered = 0;
  const sums = [0, 1, 2].map(() => [0, 0]);
  for (let i = 0; i < expected.data.length; i += 4) {
    covered += expected.data[i + 3];
    for (let c = 0; c < 3; c++) {
      const [a, b] = [shown(actual.data[i + c]), shown(expected.data[i + c])];
      squares += (a - b) ** 2;
      sums[c][0] += a;
      sums[c][1] += b;
    }
  }
  const pixels = expected.data.length / 4;
  return {
    psnr: -10 * Math.log10(squares / (pixels * 3)),
    meanError: Math.max(...sums.map(([a, b]) => (a === b ? 0 : Math.abs(a / b - 1)))),
    covered: covered / pixels,
  };
}

export const pixel = ({ width, data }, x, y) => [...data.subarray((y * width + x) * 4, (y * width + x) * 4 + 4)];

/** The sum of alpha over a picture. */
export const ink = ({ data }) => data.reduce((sum, value, i) => (i % 4 === 3 ? sum + value : sum), 0);

/** Pictures side by side on black, as a base-64 PNG. */
export function toPng(pictures) {
  const canvas = document.createElement('canvas');
  const [{ width, height }] = pictures;
  Object.assign(canvas, { width: width * pictures.length, height });
  for (const [index, { data }] of pictures.entries()) {
    const bytes = Uint8ClampedArray.from(data, (value, i) => (i % 4 === 3 ? 255 : value * 255));
    canvas.getContext('2d').putImageData(new ImageData(bytes, width), index * width, 0);
  }
  return canvas.toDataURL().split(',')[1];
}
