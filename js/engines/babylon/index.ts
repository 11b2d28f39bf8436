export { loadSplatMesh, type SplatMeshOptions } from './load.js';
