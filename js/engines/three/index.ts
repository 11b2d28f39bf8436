export { getSplatRenderer, type ThreeSplatRenderer } from './adapter.js';
export { GLTFAccessorPlugin } from './gltf-plugin.js';
export type { MeshModifier, MeshQuery, MeshRegion, MeshUniform, MeshVolume } from './mesh-edits.js';
export { GLTFSparseMorphPlugin, type SparseMorphOptions } from './morph/plugin.js';
export { SplatLoader, type SplatLoaderOptions } from './splat-loader.js';
export { SplatMesh } from './splat-mesh.js';
