type Arrays = readonly (ArrayBufferView | null | undefined)[];

/** The buffers behind some arrays, each once, for transfer to another thread. */
export const buffersBehind = (arrays: Arrays): ArrayBuffer[] => [
  ...new Set(arrays.flatMap((array) => (array ? [array.buffer as ArrayBuffer] : []))),
];

/** The buffers of an array, or of the arrays among an object's values. */
export const buffersOf = (value: object): ArrayBuffer[] =>
  buffersBehind(ArrayBuffer.isView(value) ? [value] : Object.values(value).filter(ArrayBuffer.isView));

/**
 * Frees arrays that will not be read again, by transferring them to nowhere. The garbage collector can let hundreds of
 * megabytes pile up in each thread. `transfer(0)` does not work, because Chromium still keeps a buffer that arrived in
 * a message.
 */
export function discard(...arrays: Arrays): void {
  const buffers = buffersBehind(arrays).filter(({ byteLength }) => byteLength > 0);
  if (buffers.length === 0) return;
  const { port1, port2 } = new MessageChannel();
  port2.close();
  port1.postMessage(0, buffers);
  port1.close();
}
