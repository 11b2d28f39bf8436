import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const root = fileURLToPath(new URL('.', import.meta.url));

/** The pages that every page links to. @type {[file: string, title: string][]} */
const SECTIONS = [
  ['index.html', 'Splats'],
  ['model.html', 'Models'],
  ['lod-streaming.html', 'Streaming'],
  ['three.html', 'three.js'],
  ['playcanvas.html', 'PlayCanvas'],
  ['babylon.html', 'Babylon'],
];

const ICON =
  "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 32 32'><ellipse cx='13' cy='13' rx='12' ry='7' fill='%23ff8fb8' transform='rotate(-35 13 13)'/><ellipse cx='20' cy='20' rx='11' ry='7' fill='%236fd3ff' opacity='.8' transform='rotate(-35 20 20)'/></svg>";

const BACK_END = `<label class="row">Back end
  <select id="backend"><option value="webgpu">WebGPU</option><option value="webgl2">WebGL2</option></select></label>`;

const OPEN = `<button id="open" class="primary" type="button">Open files</button>
  <button id="open-folder" type="button" aria-label="Open a folder">Folder</button>`;

/**
 * Gives each page the head that they share, and fills in `<!-- header -->`, `<!-- open -->` and `<!-- back end -->`.
 * @param {string[]} linked
 * @returns {import('vite').Plugin}
 */
function pageFrame(linked) {
  return {
    name: 'page-frame',
    transformIndexHtml: {
      order: 'pre',
      handler(html, { path }) {
        const links = SECTIONS.filter(([file]) => linked.includes(file)).map(
          ([file, title]) => `<a href="./${file}"${path === `/${file}` ? ' aria-current="page"' : ''}>${title}</a>`,
        );
        const head = `<meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover">
          <link rel="icon" href="data:image/svg+xml,${ICON}"><link rel="stylesheet" href="/src/shared/style.css">`;
        const header = `<header><strong>splat<span>pack</span></strong><nav>${links.join('')}</nav></header>`;
        return html
          .replace('</head>', `${head}</head>`)
          .replace('<!-- header -->', header)
          .replace('<!-- open -->', OPEN)
          .replace('<!-- back end -->', BACK_END);
      },
    },
  };
}

/** Where the viewer that ships in the package finds the library, from dist/viewer/assets. */
const LIBRARY = {
  splatpack: '../../index.js',
  'splatpack/viewer': '../../element/index.js',
  'splatpack/publish': '../../publish/index.js',
  'splatpack/webgl2': '../../render/webgl2/index.js',
  'splatpack/webgpu': '../../render/webgpu/index.js',
};

// The mode "viewer" builds the two pages behind `npx splatpack view`, without sample scenes or a copy of the library.
export default defineConfig(({ mode }) => {
  const isViewer = mode === 'viewer';
  const all = readdirSync(root).filter((file) => file.endsWith('.html'));
  const pages = all.filter((file) => !isViewer || file === 'index.html' || file === 'model.html');
  return {
    root,
    base: './',
    appType: 'mpa',
    publicDir: isViewer ? false : 'public',
    plugins: [pageFrame(isViewer ? [] : pages)],
    build: {
      outDir: isViewer ? '../dist/viewer' : 'dist',
      emptyOutDir: true,
      assetsInlineLimit: 0,
      reportCompressedSize: false,
      // The engines that the examples use are far larger than Vite's default.
      chunkSizeWarningLimit: 10_000,
      rolldownOptions: {
        input: pages.map((page) => join(root, page)),
        ...(isViewer && { external: Object.keys(LIBRARY), output: { paths: LIBRARY } }),
      },
    },
  };
});
