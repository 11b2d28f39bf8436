export * from '../../mesh/webgl2.js';
export { joinEyes } from '../eyes.js';
export type * from '../public-types.js';
export { createSplatRenderer, type WebGL2RendererOptions, type WebGL2SplatRenderer } from './renderer.js';
export { uploadSplats } from './textures.js';
