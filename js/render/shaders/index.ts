export { type ShShape, type SplatLayout, shWords, splatLayouts } from '../../splat/layouts.js';
/**
 * GLSL ES 3.00 that reads and writes each layout.
 *
 * @example
 * const vertexShader = `#version 300 es\n${glsl.read(splats.format)}${glsl.readSh(splats)}${glsl.project}${main}`;
 */
export * as glsl from './glsl.js';
/**
 * WGSL that reads and writes each layout.
 *
 * @example
 * device.createShaderModule({ code: wgsl.read(splats.format) + wgsl.readSh(splats) + wgsl.project + main });
 */
export * as wgsl from './wgsl.js';
