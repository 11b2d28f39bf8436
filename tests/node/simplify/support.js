import { rasterise } from '../../browser/render/page/reference.js';
import { decibels } from '../../support/likeness.js';

/** As much of a browser's `DOMMatrix` as the reference uses: affine matrices, and half a turn about X. */
globalThis.DOMMatrix ??= class Affine {
  constructor(values = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]) {
    this.m = values;
  }
  toFloat64Array() {
    return this.m;
  }
  rotate(degrees) {
    return new Affine(this.m.map((value, i) => (degrees === 180 && i >= 4 && i < 12 ? -value : value)));
  }
  multiply({ m }) {
    return new Affine(
      m.map((_, i) => [0, 1, 2, 3].reduce((sum, k) => sum + this.m[4 * k + (i % 4)] * m[(i & 12) + k], 0)),
    );
  }
  /** Of a rotation. The reference takes only directions through it. */
  inverse() {
    return new Affine(this.m.map((_, i) => this.m[4 * (i % 4) + (i >> 2)]));
  }
  transformPoint({ x, y, z, w }) {
    const row = (i) => this.m[i] * x + this.m[4 + i] * y + this.m[8 + i] * z + this.m[12 + i] * w;
    return { x: row(0), y: row(1), z: row(2) };
  }
};

export const reference = (gaussians, camera, options) => rasterise([{ gaussians }], camera, options);

/** The PSNR of a picture on black against the reference's floats, and the share of the picture that those cover. */
export function againstReference(picture, { data }) {
  let [squares, covered] = [0, 0];
  for (let i = 0; i < data.length; i++) {
    if (i % 4 === 3) covered += data[i];
    else squares += (picture.data[i] / 255 - Math.min(1, data[i])) ** 2;
  }
  return { psnr: decibels(squares / (0.75 * data.length)), covered: covered / (data.length / 4) };
}

export const pixelOf = ({ width, data }, x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))];

/** The mean of one channel, from 0 to 1. */
export const meanOf = ({ data }, channel) =>
  data.reduce((sum, value, i) => (i % 4 === channel ? sum + value : sum), 0) / (255 * (data.length / 4));

export const ARRAYS = ['positions', 'rotations', 'scales', 'colors', 'opacities', 'sh'];

export const isAllFinite = (scene) => ARRAYS.every((name) => (scene[name] ?? []).every(Number.isFinite));
