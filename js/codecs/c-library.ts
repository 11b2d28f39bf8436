import { compile, type WasmFile } from '../runtime/compile.js';

/** A C library that Emscripten has linked as a standalone module, with no glue. */
export interface Library {
  memory: WebAssembly.Memory;
  /** The static constructors, as WASI names them. */
  _initialize(): void;
  /** Returns zero if there is no memory. */
  malloc(bytes: number): number;
  free(address: number): void;
}

export async function startLibrary<Api extends Library>(wasm: WasmFile): Promise<Api> {
  const imports = { env: { emscripten_notify_memory_growth() {} } };
  const library = (await WebAssembly.instantiate(await compile(wasm), imports)).exports as unknown as Api;
  library._initialize();
  return library;
}
