export { loadSplats, readGaussians, streamGaussians } from './load.js';
export { decodeSplats, encodeSplats } from './pack.js';
export * from './types.js';
