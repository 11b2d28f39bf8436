/**
 * Frees the memory of arrays that nothing will read again. Left to the garbage collector, tens of megabytes would wait
 * in each thread, as they still do in an engine without `ArrayBuffer.prototype.transfer`.
 */
export function discard(...arrays: (ArrayBufferView | null | undefined)[]): void {
  for (const array of arrays) {
    if (array?.buffer.byteLength) (array.buffer as { transfer?(length: number): unknown }).transfer?.(0);
  }
}

/** The buffers behind some arrays, each once, for transfer to another thread. */
export const buffersBehind = (arrays: readonly (ArrayBufferView | null | undefined)[]): ArrayBuffer[] => [
  ...new Set(arrays.flatMap((array) => (array ? [array.buffer as ArrayBuffer] : []))),
];
