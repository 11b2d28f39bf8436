export const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
export const join8 = (...parts) => new Uint8Array(Buffer.concat(parts.map((part) => Buffer.from(part))));
export const shorts = (...values) => new Uint8Array(Uint16Array.from(values).buffer);
export const words = (...values) => new Uint8Array(Uint32Array.from(values).buffer);
export const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
export const jsonBytes = (json) => new TextEncoder().encode(JSON.stringify(json));

/** A copy of `bytes`, after `edit(view, copy)`. */
export function edited(bytes, edit) {
  const copy = new Uint8Array(bytes);
  edit(viewOf(copy), copy);
  return copy;
}

export const parseJson = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
