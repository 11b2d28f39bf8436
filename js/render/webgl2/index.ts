export type * from '../public-types.js';
export { createSplatRenderer, type WebGL2RendererOptions, type WebGL2SplatRenderer } from './renderer.js';
export * from './upload-primitive.js';
export { uploadSplats } from './upload-splats.js';
