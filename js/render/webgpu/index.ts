export * from '../../mesh/webgpu.js';
export { joinEyes } from '../eyes.js';
export type * from '../public-types.js';
export { uploadSplats } from './buffers.js';
export { createSplatRenderer, type WebGPURendererOptions, type WebGPUSplatRenderer } from './renderer.js';
