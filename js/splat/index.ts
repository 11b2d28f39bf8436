export { editGaussians, mergeGaussians } from './edit/index.js';
export type * from './edit/types.js';
export { loadSplats, readGaussians, streamGaussians } from './load.js';
export { decodeSplats, encodeSplats } from './pack.js';
export * from './types.js';
export { convertSplats, writeSplats, writeStreamedSog } from './write/index.js';
export type * from './write/types.js';
