import type { WasmModule } from '../runtime/wasm.js';
import type { MainModule } from '../wasm/splat.js';

export const splatModule: WasmModule<MainModule> = {
  file: 'splat.wasm',
  url: () => new URL('../wasm/splat.wasm', import.meta.url),
  glue: () => import('../wasm/splat.js'),
};
