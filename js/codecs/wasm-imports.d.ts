/** In js/codecs, importing a dependency's `.wasm` copies it into dist/wasm and gives what `compile()` takes. */
declare module '*.wasm' {
  const file: import('../runtime/compile.js').WasmFile;
  export default file;
}
