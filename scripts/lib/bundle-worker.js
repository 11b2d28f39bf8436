// Bundlers differ on workers: by default Vite inlines every lazy chunk of one, or refuses to build it. All of them copy
// a file that `new URL(…, import.meta.url)` names, though under a new name. So the browser's worker ships ready-made, as
// chunks that never name each other's files: each exports a function that is given a loader (js/web-worker/start.ts).
import { readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { root } from './shell.js';

/** @param {{ name: string } | { value: string }} node */
const nameOf = (node) => JSON.stringify('name' in node ? node.name : node.value);

/**
 * Rewrites a chunk's imports and exports as calls of `$load` and a returned object.
 * @param {string} code
 * @param {ReturnType<typeof import('rolldown/parseAst').parseAst>} program
 */
function toLoadable(code, program) {
  const [patterns, loads, getters, body] = /** @type {string[][]} */ ([[], [], [], []]);
  for (const node of program.body) {
    if (node.type === 'ImportDeclaration') {
      const names = node.specifiers.map(
        (one) => `${'imported' in one ? nameOf(one.imported) : 'default'}: ${one.local.name}`,
      );
      patterns.push(`{ ${names} }`);
      loads.push(`$load(${JSON.stringify(basename(node.source.value))})`);
    } else if (node.type === 'ExportNamedDeclaration' && !node.declaration && !node.source) {
      getters.push(
        ...node.specifiers.map((one) => `get ${nameOf(one.exported)}() { return ${JSON.parse(nameOf(one.local))}; }`),
      );
    } else if (node.type.startsWith('Export')) {
      throw new Error(`A worker chunk has an export of an unexpected form: ${code.slice(node.start, node.start + 80)}`);
    } else {
      body.push(code.slice(node.start, node.end).replace(/\bimport\((["'`])\.\//g, '$load($1'));
    }
  }
  const imports = loads.length > 0 ? `const [${patterns}] = await Promise.all([${loads}]);` : '';
  return `export default async ($load) => { ${imports} ${body.join('\n')}\n return { ${getters} }; };`;
}

/** Writes dist/web-worker from the rest of dist. */
export async function bundleWorker() {
  const [{ build }, { parseAst }, { minifySync }] = await Promise.all([
    import('rolldown'),
    import('rolldown/parseAst'),
    import('rolldown/utils'),
  ]);
  const { output } = await build({
    input: join(root, 'dist/worker/serve.js'),
    platform: 'browser',
    preserveEntrySignatures: 'allow-extension',
    write: false,
    output: { format: 'esm', chunkFileNames: '[name].js' },
  });
  const chunks = output.filter((file) => file.type === 'chunk');
  for (const { fileName, code } of chunks) {
    const minified = minifySync(fileName, toLoadable(code, parseAst(code)), { module: true });
    writeFileSync(join(root, 'dist/web-worker', fileName), minified.code);
  }

  const used = (/** @type {string} */ file) =>
    file.endsWith('.wasm') && chunks.some(({ code }) => code.includes(`/${file}`));
  const paths = [
    // Vite would turn a small file into a data: URL, which a Content Security Policy refuses to run.
    ...['start.js', ...chunks.map(({ fileName }) => fileName)].map((file) => [file, `./${file}?no-inline`]),
    ...readdirSync(join(root, 'dist/wasm'))
      .filter(used)
      .map((file) => [file, `../wasm/${file}`]),
  ];
  const entries = paths.map(([name, path]) => `  '${name}': new URL('${path}', import.meta.url),\n`);
  writeFileSync(
    join(root, 'dist/web-worker/files.js'),
    `export const workerFiles = () => ({\n${entries.join('')}});\n`,
  );
}
