import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './shell.js';

const folder = join(root, 'dist/wasm');

/** The name of every `.wasm` file that has been built. */
export const wasmFiles = () => readdirSync(folder).filter((file) => file.endsWith('.wasm'));

/** Writes `splatpack/wasm/modules.js`, for hosts where importing a `.wasm` file gives it compiled. */
export function writeWasmModules() {
  const imports = wasmFiles().map((file, i) => `import module${i} from './${file}';\n`);
  const rows = wasmFiles().map((file, i) => `  '${file}': module${i},\n`);
  writeFileSync(join(folder, 'modules.js'), `${imports.join('')}\nexport const wasmModules = {\n${rows.join('')}};\n`);
  writeFileSync(
    join(folder, 'modules.d.ts'),
    `/** Every module of the package, for \`configure({ wasmModules })\` in an edge worker. */
export declare const wasmModules: Record<string, WebAssembly.Module>;
`,
  );
}
