import type { WasmModule } from '../../runtime/wasm.js';
import type { MainModule } from '../../wasm/sort.js';

export const sortModule: WasmModule<MainModule> = {
  file: 'sort.wasm',
  url: () => new URL('../../wasm/sort.wasm', import.meta.url),
  glue: () => import('../../wasm/sort.js'),
};
