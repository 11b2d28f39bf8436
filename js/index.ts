export * from './collision/index.js';
export * from './convert/index.js';
export * from './gltf/api/index.js';
export * from './inspect/index.js';
export type { ProblemCode } from './runtime/codes.js';
export { ArgumentError, AssetError, type Problem } from './runtime/errors.js';
export type { Limits, LoadOptions, Progress, Source } from './runtime/options.js';
export { configure, type Locations } from './runtime/platform.js';
export * from './splat/api/index.js';
