// Bundlers differ on workers: by default Vite inlines every lazy chunk of one, or refuses to build it. All of them copy
// a file that `new URL(…, import.meta.url)` names, though under a new name. So the browser's worker ships ready-made, as
// chunks that never name each other's files: each is a function that is given a loader (js/web-worker/start.ts).
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { eagerEntry } from './eager-entry.js';
import { wasmFiles } from './list-wasm.js';
import { root, slashed } from './shell.js';

/**
 * A worker learns what to fetch next only from what it has fetched, and each such step is a round trip. So all that a PLY
 * needs is in its first file, and all that a SOG or a sort needs in one more.
 */
const FIRST = ['worker/serve.js', 'runtime/values.js', 'splat/workers/tasks.js', 'wasm/splat.js'];
/** These are in the first file too. As one chunk, they need less code to import each other. */
const SHARED = /^runtime\/(context|errors|platform|sniff|waiting)\.js/;
const FOR_SOG = /^(splat\/(modules|containers\/|formats\/(sog|windows|by-json))|wasm\/(splat_readers|webp))/;
const FOR_SORT = /^(render\/order\/|wasm\/sort\.js)/;
/** Every page that starts a worker gets the name of each chunk, so the writers are one. */
const FOR_CONVERTING = /^(convert\/|runtime\/scratch|splat\/target|wasm\/(convert|scene|splatpack))/;
/** For the same reason, code that always runs one WASM module has that module's glue with it. */
const WITH_GLUE = {
  morph: /^(gltf\/pack-morphs|wasm\/morph)\.js/,
  'ply-variants': /^(splat\/formats\/ply-variants|wasm\/(point_size|formats\/ply\/row_decoder))\.js/,
  rules: /^(gltf\/check-values|wasm\/(accessor\/)?rules)\.js/,
  'sparse-kernels': /^(gltf\/sparse-kernels|wasm\/sparse)\.js/,
};

/** @type {(name: string, paths: RegExp) => import('rolldown').CodeSplittingGroup} */
const group = (name, paths) => ({ name, test: (id) => paths.test(slashed(relative(join(root, 'dist'), id))) });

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
  return `async ($load) => { ${imports} ${body.join('\n')}\n return { ${getters} }; }`;
}

/**
 * Writes the module that js/web-worker/files.d.ts declares.
 * @param {string[]} scripts
 * @param {string[]} wasm
 */
function writeFileList(scripts, wasm) {
  /** @type {(name: string, path: string) => string} */
  const row = (name, path) => `  '${name}': () => new URL('${path}', import.meta.url),\n`;
  // Vite would turn a small file into a data: URL, which a Content Security Policy refuses to run.
  const scriptRows = scripts.map((file) => row(file, `./${file}?no-inline`)).join('');
  const wasmRows = wasm.map((file) => row(file, `../wasm/${file}`)).join('');
  writeFileSync(
    join(root, 'dist/web-worker/files.js'),
    `export const scripts = {\n${scriptRows}};\nexport const wasmFiles = {\n${wasmRows}};\n`,
  );
}

/**
 * A chunk waits for those that it imports, so chunks that import each other would wait for ever.
 * @param {{ fileName: string, imports: string[] }[]} chunks
 */
function expectNoCycle(chunks) {
  for (const { fileName, imports } of chunks) {
    const reached = new Set(imports);
    for (const name of reached)
      for (const next of chunks.find((one) => one.fileName === name)?.imports ?? []) reached.add(next);
    if (reached.has(fileName))
      throw new Error(`The worker chunk ${fileName} imports itself, through ${[...reached].join(', ')}.`);
  }
}

/** Writes dist/web-worker from the rest of dist. */
export async function bundleWorker() {
  const [{ build }, { parseAst }, { minifySync }] = await Promise.all([
    import('rolldown'),
    import('rolldown/parseAst'),
    import('rolldown/utils'),
  ]);
  const { output } = await build({
    input: { start: 'start' },
    platform: 'browser',
    plugins: [eagerEntry('start', FIRST)],
    preserveEntrySignatures: 'allow-extension',
    checks: { ineffectiveDynamicImport: false },
    // A worker asks its caller for each module. Parcel would follow the URLs that the chunks have for them.
    transform: { define: { 'import.meta.url': "'file:///'" } },
    write: false,
    output: {
      format: 'esm',
      chunkFileNames: '[name].js',
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [
          group('shared', SHARED),
          group('sog', FOR_SOG),
          group('sort', FOR_SORT),
          group('convert', FOR_CONVERTING),
          ...Object.entries(WITH_GLUE).map(([name, paths]) => group(name, paths)),
        ],
      },
    },
  });
  const chunks = output.filter((file) => file.type === 'chunk');
  expectNoCycle(chunks);
  /** @type {(name: string, script: string) => void} */
  const save = (name, script) =>
    writeFileSync(join(root, 'dist/web-worker', name), minifySync(name, script, { module: true }).code);
  const loadable = (/** @type {{ code: string }} */ { code }) => toLoadable(code, parseAst(code));
  const entry = chunks.find(({ isEntry }) => isEntry);
  const inlined = chunks.filter((chunk) => chunk === entry || entry?.imports.includes(chunk.fileName));
  const lazy = chunks.filter((chunk) => !inlined.includes(chunk));
  for (const chunk of lazy) save(chunk.fileName, `splatpackChunks['${chunk.fileName}'] = ${loadable(chunk)};`);
  const table = inlined.map((chunk) => `'${chunk.fileName}': ${loadable(chunk)}`);
  save(
    'start.js',
    `globalThis.splatpackChunks = { ${table} };\n${readFileSync(join(root, 'dist/web-worker/start.js'), 'utf8')}`,
  );

  const wasm = wasmFiles().filter((file) => chunks.some(({ code }) => code.includes(`/${file}`)));
  writeFileList(['start.js', ...lazy.map(({ fileName }) => fileName)], wasm);
}
