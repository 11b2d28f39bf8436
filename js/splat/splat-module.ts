// The WASM module that reads PLY and packs splats. It is not in modules.ts, so that a PLY load need not download that.
import type { WasmModule } from '../runtime/wasm.js';
import type { MainModule as SplatApi } from '../wasm/splat.js';

export const splatModule: WasmModule<SplatApi> = {
  file: 'splat.wasm',
  url: () => new URL('../wasm/splat.wasm', import.meta.url),
  glue: () => import('../wasm/splat.js'),
};
