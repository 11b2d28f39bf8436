import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from './shell.js';

/**
 * Makes the demo's sample files, unless their generators are unchanged. Each web-demo/generate/NAME.asset.js exports
 * `generate(folder)`, and uses the built package.
 */
export async function generateDemoAssets() {
  const generators = join(root, 'web-demo/generate');
  const folder = join(root, 'web-demo/public/generated');
  const files = readdirSync(generators).sort();
  const hash = createHash('sha256');
  for (const file of files) hash.update(readFileSync(join(generators, file)));
  const digest = hash.digest('hex');
  const stamp = join(folder, 'generators.sha256');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;

  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const file of files.filter((name) => name.endsWith('.asset.js'))) {
    console.log(`Generating ${file.replace('.asset.js', '')}`);
    await (await import(pathToFileURL(join(generators, file)).href)).generate(folder);
  }
  writeFileSync(stamp, digest);
}
