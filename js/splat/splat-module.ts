// The WASM module that reads PLY and packs splats. It is apart from modules.ts so that a PLY load does not download that.
import type { WasmModule } from '../runtime/wasm.js';
import type { MainModule as SplatApi } from '../wasm/splat.js';

export const splatModule: WasmModule<SplatApi> = {
  file: 'splat.wasm',
  url: () => new URL('../wasm/splat.wasm', import.meta.url),
  glue: () => import('../wasm/splat.js'),
};
