// Draco's build for glTF leaves out point clouds, so they need its full decoder, which is 50% larger.
import wasm from 'draco3d/draco_decoder.wasm';
import create from 'draco3d/draco_decoder_nodejs.js';
import type { DracoBuild } from './draco.js';

export const wholeBuild: DracoBuild = { wasm, create };
