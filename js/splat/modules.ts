// The WASM modules that read every type but PLY.
import type { WasmModule } from '../runtime/wasm.js';
import type { MainModule as ReadersApi } from '../wasm/splat_readers.js';
import type { MainModule as WebpApi } from '../wasm/webp_reader.js';

export const readersModule: WasmModule<ReadersApi> = {
  file: 'splat_readers.wasm',
  url: () => new URL('../wasm/splat_readers.wasm', import.meta.url),
  glue: () => import('../wasm/splat_readers.js'),
};

export const webpModule: WasmModule<WebpApi> = {
  file: 'webp_reader.wasm',
  url: () => new URL('../wasm/webp_reader.wasm', import.meta.url),
  glue: () => import('../wasm/webp_reader.js'),
};
