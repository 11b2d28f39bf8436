// The layouts of docs/layouts.md, one splat at a time in double precision, written from that page alone.

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const code = (t, bits) => Math.floor(clamp(t, 0, 1) * (2 ** bits - 1) + 0.5);
const TRIPLE = [11, 11, 10];

/** Splits words into fields of these widths, from the lowest bit of the first. */
export function fieldsOf(words, widths) {
  let bits = words.reduceRight((all, word) => (all << 32n) | BigInt(word), 0n);
  return widths.map((width) => {
    const field = Number(BigInt.asUintN(width, bits));
    bits >>= BigInt(width);
    return field;
  });
}

export const tripleOf = (word) => fieldsOf([word], TRIPLE);
export const bytesOf = (word) => fieldsOf([word], [8, 8, 8, 8]);
const signed = (field, bits) => (field >= 2 ** (bits - 1) ? field - 2 ** bits : field);

export const colorCodes = (color) => color.map((value, i) => code(value / 4, TRIPLE[i]));

export function rotationCodes(rotation) {
  const factor = (rotation[3] < 0 ? -1 : 1) / Math.hypot(...rotation);
  const q = rotation.map((value) => value * factor);
  return TRIPLE.map((bits, i) => code((q[i] / Math.sqrt(1 + q[3]) + 1) / 2, bits));
}

export function scaleCodes(scale, opacity) {
  const codes = scale.map((s) => (s < 1e-10 ? 0 : Math.max(1, code((Math.log(s) + 12) / 21, 8))));
  return [...codes, Math.min(255, Math.floor(204 * Math.sqrt(opacity) + 0.5))];
}

/** X, Y, Z and the exponent. */
export function positionCodes(d) {
  const e = clamp(Math.floor(Math.log2(Math.max(...d.map(Math.abs)))) + 1, -10, 21);
  return [...[19, 18, 19].map((bits, i) => clamp(Math.round(d[i] * 2 ** (bits - e)), -(2 ** bits), 2 ** bits - 1)), e];
}

export function positionCodesOf(first, second) {
  const [x, yLow, z, yHigh, e] = fieldsOf([first, second], [20, 12, 20, 7, 5]);
  return [signed(x, 20), signed(yHigh * 4096 + yLow, 19), signed(z, 20), e - 10];
}

export function fromHalf(half) {
  const [mantissa, exponent, sign] = fieldsOf([half], [10, 5, 1]);
  const magnitude = exponent === 0 ? mantissa * 2 ** -24 : (1 + mantissa / 1024) * 2 ** (exponent - 15);
  return sign ? -magnitude : magnitude;
}

const halvesOf = (words) => words.flatMap((word) => [fromHalf(word & 0xffff), fromHalf(word >>> 16)]);
const floatsOf = (words) => [...new Float32Array(Uint32Array.from(words).buffer)];

function decodeShared(color, rotation, scale) {
  const unit = (word) => tripleOf(word).map((value, i) => value / (2 ** TRIPLE[i] - 1));
  const p = unit(rotation).map((t) => 2 * t - 1);
  const d = p[0] ** 2 + p[1] ** 2 + p[2] ** 2;
  const bytes = bytesOf(scale);
  return {
    color: unit(color).map((t) => 4 * t),
    rotation: [...p.map((value) => value * Math.sqrt(Math.max(0, 2 - d))), 1 - d],
    scale: bytes.slice(0, 3).map((value) => (value === 0 ? 0 : Math.exp((21 * value) / 255 - 12))),
    opacity: (bytes[3] / 204) ** 2,
  };
}

function decodeGeometry(format, origin, color, a, b) {
  if (format === 'compact') return { position: floatsOf(a.slice(0, 3)), ...decodeShared(color[0], a[3], b[0]) };
  if (format === 'tight') {
    const codes = positionCodesOf(a[0], a[1]);
    const position = [19, 18, 19].map((bits, i) => origin[i] + codes[i] * 2 ** (codes[3] - bits));
    return { position, ...decodeShared(color[0], a[2], a[3]) };
  }
  const [x, y, z, ...scale] = halvesOf([a[3], ...b]);
  const [r, g, blue, opacity] = halvesOf(color);
  const rotation = [x, y, z, Math.sqrt(Math.max(0, 1 - x * x - y * y - z * z))];
  return { position: floatsOf(a.slice(0, 3)), rotation, scale, color: [r, g, blue], opacity };
}

/** The words of splat `i` in a plane. */
export function wordsAt(splats, name, i) {
  const width = (splats[name]?.length ?? 0) / splats.count;
  return Array.from(splats[name]?.subarray(i * width, (i + 1) * width) ?? []);
}

/** What a reader of the planes gets for splat `i`, in the shape of `splatAt`. */
export function decodeAt(splats, i) {
  const [color, a, b, sh] = ['color', 'transformA', 'transformB', 'sh'].map((name) => wordsAt(splats, name, i));
  const splat = decodeGeometry(splats.format, splats.origin, color, a, b);
  let byChannel = halvesOf(sh);
  if (splats.shEncoding === 'sh8') {
    const view = new DataView(Uint32Array.from(sh).buffer);
    const [step] = floatsOf([(view.getUint8(6) + 824) << 20]);
    byChannel = Array.from(new Int8Array(view.buffer, 7), (value) => value * step);
    splat.color = splat.color.map((value, c) => value + view.getInt16(2 * c, true) / 1024);
  }
  const count = splats.shDegree * (splats.shDegree + 2);
  splat.sh = Array.from({ length: 3 * count }, (_, n) => byChannel[(n % 3) * count + Math.floor(n / 3)]);
  return { ...splat, padding: byChannel.slice(3 * count) };
}
