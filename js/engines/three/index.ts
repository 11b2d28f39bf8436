export { GLTFAccessorPlugin } from './gltf-plugin.js';
export { SplatLoader, type SplatLoaderOptions } from './splat-loader.js';
export { SplatMesh } from './splat-mesh.js';
export { getSplatRenderer, type ThreeSplatRenderer } from './stage.js';
