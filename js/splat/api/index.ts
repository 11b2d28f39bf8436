export * from '../types.js';
export { loadSplats, readGaussians, streamGaussians } from './load.js';
export { decodeSplats, encodeSplats } from './pack.js';
