import { join } from 'node:path';
import { generateDemoAssets } from './demo-assets.js';
import { root } from './shell.js';

export const configFile = join(root, 'web-demo/vite.config.js');

/** Builds the static site in web-demo/dist, from the built package. */
export async function buildDemo() {
  await generateDemoAssets();
  await (await import('vite')).build({ configFile, logLevel: 'warn' });
}

/** Builds the pages that the command line's `view` serves, in dist/viewer. */
export async function buildViewer() {
  await (await import('vite')).build({ configFile, logLevel: 'warn', mode: 'viewer' });
}
