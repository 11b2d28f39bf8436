// JSON that keeps Infinity and NaN: the PSNR of equal pictures is infinite.

export const toWire = (message) =>
  JSON.stringify(message, (_, value) =>
    typeof value === 'number' && !Number.isFinite(value) ? { $number: String(value) } : value,
  );

export const fromWire = (text) => JSON.parse(text, (_, value) => (value?.$number ? Number(value.$number) : value));
