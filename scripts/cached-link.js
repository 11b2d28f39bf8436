// Runs one Emscripten link, given as arguments, unless it has been run on the same code before. Any change to the core
// library relinks every module, though most keep none of what changed; and while linking takes a moment, what follows
// it (Binaryen, Closure, declarations) takes ten seconds. The bare link's output is therefore the key of a cache.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { emscriptenCommand } from './lib/toolchain.js';

const [cache, linker, ...args] = process.argv.slice(2);
/** @param {string[]} given */
const link = (given) => execFileSync(...emscriptenCommand(basename(linker, '.bat'), given), { stdio: 'inherit' });

const output = args[args.indexOf('-o') + 1];
const files = ['.js', '.wasm', '.d.ts'].map((ending) => output.replace(/\.js$/, ending));

const bare = `${output}.bare`;
const bareArgs = args
  .filter((arg) => !/^--(closure|emit-tsd)|\.d\.ts$/.test(arg))
  .map((arg) => (arg === output ? bare : arg));
link([...bareArgs, '--oformat=bare', '-Wno-experimental', '-Wno-unused-command-line-argument']);
const entry = join(cache, createHash('sha256').update(readFileSync(bare)).update(args.join('\n')).digest('hex'));
rmSync(bare);

if (existsSync(entry)) {
  for (const file of files) copyFileSync(join(entry, basename(file)), file);
} else {
  link(args);
  const unfinished = `${entry}.${process.pid}`;
  mkdirSync(unfinished, { recursive: true });
  for (const file of files) copyFileSync(file, join(unfinished, basename(file)));
  try {
    renameSync(unfinished, entry);
  } catch (error) {
    // Another clone may have finished the same link meanwhile.
    if (!existsSync(entry)) throw error;
    rmSync(unfinished, { recursive: true });
  }
}
