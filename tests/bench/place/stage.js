// Opens visits: each is a new browser, on a host and a line of its own.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { importPeer, peerPath } from '../../peers/index.js';
import { root } from '../../support/data.js';
import { chooseBrowser } from '../browser.js';
import { benchPath } from '../measure.js';
import { host, sendAtOnce } from '../page/host.js';
import { Line } from './line.js';

const VISIT = '/tests/bench/place/visit.js';
const FOV = 60;
/** The benchmark's own files do not go over the line. */
const OWN = { '/tests/': join(root, 'tests'), '/references/': benchPath('place/references') };
const PEERS = {
  '/playcanvas/': join(root, 'node_modules/playcanvas/build'),
  '/supersplat/': peerPath('@playcanvas/supersplat-viewer/public'),
};
const IMPORTS = {
  'splatpack/webgl2': '/dist/render/webgl2/index.js',
  playcanvas: '/playcanvas/playcanvas.min.mjs',
  '@playcanvas/supersplat-viewer': '/supersplat/index.js',
};

const scriptsFor = (visit) => `<script type="application/json" id="visit">${JSON.stringify(visit)}</script>
<script type="module" src="${VISIT}"></script>`;

const enginePage = (visit) => `<!doctype html><link rel="icon" href="data:,">
${visit.engine === 'supersplat' ? '<link rel="stylesheet" href="/supersplat/index.css">' : ''}
<script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>${scriptsFor(visit)}<body style="margin: 0">`;

/** A site's own page with the visit's camera and budget. Of two attributes with one name, the first counts. */
function publishedPage(visit, html) {
  const { start, budget } = visit;
  const camera = `camera-position="${start.eye.join(' ')}" camera-target="${start.target.join(' ')}"`;
  // Walking would move the camera to its own eye height.
  const attributes = `backend="webgl2" controls="fly" splat-budget="${budget}" field-of-view="${FOV}" ${camera}`;
  // Modules run in the page's order, and the probe must see the viewer ask for its context.
  return html.replace('<script', `${scriptsFor(visit)}$&`).replace('<splat-viewer ', `$&${attributes} `);
}

/** Where a side's build of splatpack publishes a scene. */
export const siteOf = ({ name }, { packageFolder } = {}) =>
  benchPath(`place/${name}-${packageFolder ? 'beside' : 'site'}`);

export async function openStage(browserOptions, size) {
  const blank = await host({ ...OWN, '/': join(root, 'tests/bench/place') });
  const browser = await chooseBrowser(browserOptions, blank.url).finally(() => blank.close());
  const settings = (await importPeer('@playcanvas/supersplat-viewer/settings')).defaultSettings();

  /** Opens the `index.html` of `folder`, or `html` in its place. */
  async function openPage(folder, html, { speed, ignoresRange, screen, packageFolder = root }) {
    const line = new Line(speed);
    const isOwn = (path) => Object.keys(OWN).some((prefix) => path.startsWith(prefix));
    const send = (response, answer, path) => {
      if (isOwn(path)) return sendAtOnce(response, answer);
      return line.send(response, html && path.endsWith('/') ? { ...answer, body: Buffer.from(html) } : answer, path);
    };
    const mounts = {
      ...OWN,
      ...PEERS,
      '/dist/': join(packageFolder, 'dist'),
      '/scene/': folder,
      '/': join(root, 'tests/bench/place'),
    };
    const server = await host(mounts, { send, ignoresRange });
    const isSite = !html || html.includes('<splat-viewer ');
    const page = await browser.open(`${server.url}/${isSite ? 'scene/' : ''}`, screen);
    const close = () => page.close().finally(() => server.close());
    return { line, page, close, call: (name, argument) => page.call(VISIT, name, argument) };
  }

  /** Starts a side's visit to a scene. `more` has its `start`, and anything else for visit.js or the line. */
  function visit(side, scene, { speed, ...more }) {
    const { engine, isSite, budget, isWhole, ignoresRange, packageFolder } = side;
    const folder = isSite ? siteOf(scene, side) : scene.folder;
    // The build beside ours may be a release whose sites have a streamed SOG's index.
    const index = ['scene.json', 'scene/lod-meta.json', 'lod-meta.json'].find((name) => existsSync(join(folder, name)));
    const source = { url: `/scene/${index}`, sourceAxes: isSite ? undefined : scene.axes, tilt: scene.tilt };
    const given = { engine, budget, isWhole, ...source, ...size, fov: FOV, settings, ...more };
    const html =
      engine === 'published'
        ? publishedPage(given, readFileSync(join(folder, 'index.html'), 'utf8'))
        : enginePage(given);
    const screen = { ...size, deviceScaleFactor: 1, mobile: false };
    return openPage(folder, html, { speed, ignoresRange, screen, packageFolder });
  }

  return { browser, visit, openSite: (scene, conditions) => openPage(siteOf(scene), undefined, conditions) };
}
