export { loadSplatResource, SplatParser, type SplatResourceOptions } from './load.js';
export { SplatResource } from './resource.js';
