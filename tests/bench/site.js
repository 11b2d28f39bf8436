// An empty page on which `splatpack`, its subpaths and its peers can be imported, with no bundler.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/data.js';
import { serve } from '../support/server.js';
import { benchPath } from './measure.js';

const PEERS = {
  playcanvas: '/node_modules/playcanvas/build/playcanvas.mjs',
  three: '/node_modules/three/build/three.module.js',
  'three/webgpu': '/node_modules/three/build/three.webgpu.js',
  'three/addons/': '/node_modules/three/examples/jsm/',
  '@sparkjsdev/spark': '/tests/peers/node_modules/@sparkjsdev/spark/dist/spark.module.js',
};

/** Serves it at /, the project's tests at /tests/ and the scenes at /scenes/. `packageFolder` is a built splatpack. */
export function serveSite(packageFolder) {
  const { exports } = JSON.parse(readFileSync(join(packageFolder, 'package.json'), 'utf8'));
  const imports = { ...PEERS };
  for (const [path, target] of Object.entries(exports))
    if (target.default) imports[`splatpack${path.slice(1)}`] = `/package${target.default.slice(1)}`;
  const html = `<!doctype html><link rel="icon" href="data:,"><script type="importmap">${JSON.stringify({ imports })}</script>`;
  const intercept = (request, response) =>
    request.url === '/' && response.writeHead(200, { 'content-type': 'text/html' }).end(html);
  return serve({ '/package/': packageFolder, '/scenes/': benchPath('.'), '/': root }, { intercept });
}
