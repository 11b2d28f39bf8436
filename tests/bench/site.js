// An empty page on which `splatpack`, its subpaths and `playcanvas` can be imported, with no bundler.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/data.js';
import { serve } from '../support/server.js';
import { benchPath } from './measure.js';

/** Serves it at /, the project's tests at /tests/ and the scenes at /scenes/. `packageFolder` is a built splatpack. */
export function serveSite(packageFolder) {
  const { exports } = JSON.parse(readFileSync(join(packageFolder, 'package.json'), 'utf8'));
  const imports = { playcanvas: '/node_modules/playcanvas/build/playcanvas.mjs' };
  for (const [path, target] of Object.entries(exports))
    if (target.default) imports[`splatpack${path.slice(1)}`] = `/package${target.default.slice(1)}`;
  const html = `<!doctype html><link rel="icon" href="data:,"><script type="importmap">${JSON.stringify({ imports })}</script>`;
  const intercept = (request, response) =>
    request.url === '/' && response.writeHead(200, { 'content-type': 'text/html' }).end(html);
  return serve({ '/package/': packageFolder, '/scenes/': benchPath('.'), '/': root }, { intercept });
}
