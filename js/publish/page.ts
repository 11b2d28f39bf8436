// The markup of a published site. Both the page and the printed tag take all that they show from scene.json.
import type { SceneSettings } from '../element/settings/types.js';
import { crc32 } from '../splat/containers/crc32.js';

/** Where each part of a site lies. */
export const PATHS = {
  scene: 'scene/',
  index: 'scene.json',
  code: 'splatpack/',
  /** These two paths have no hash, because tags on other pages refer to them. */
  entry: 'splatpack/splat-viewer.js',
  poster: 'poster.webp',
  page: 'index.html',
};

const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

/**
 * Returns the tag that embeds a site in another page. `folder` is the site's URL, relative to that page. The inline
 * styles repeat the element's own, so that it has its size and its poster before its script has loaded.
 *
 * `onerror` retries once. A browser caches a failed module, and its failed imports, by URL. So the retry spells the "k"
 * of the folder "splatpack" as "%6b", which gives the same files new URLs.
 */
export function embedSnippet(folder: string): string {
  const base = escapeHtml(folder);
  return `<script type="module" src="${base}${PATHS.entry}"
  onerror="setTimeout(() => import(this.src.replace('k/splat-v', '%6b/splat-v')), 1000)"></script>
<splat-viewer src="${base}${PATHS.index}" style="display: block; aspect-ratio: 4 / 3; max-height: 100vh; contain: paint">
  <img slot="poster" src="${base}${PATHS.poster}" alt="" loading="lazy"
    style="position: absolute; width: 100%; height: 100%; object-fit: contain">
</splat-viewer>`;
}

/** This script must come before any relative URL. */
const HEAD_SCRIPT = `<script>
  // Some hosts serve a folder's page at an address without the last slash.
  if (!/(\\/|\\/index|\\.html?)$/i.test(location.pathname))
    document.head.append(Object.assign(document.createElement('base'), { href: location.origin + location.pathname + '/' }));
</script>`;

/** js/element/base/scene-json.ts reads `prefetched`. A preload link would not work, since it accepts a cached copy. */
const BODY_SCRIPT = `<script>
{
  const [viewer, script, message] = ['viewer', 'viewer-script', 'viewer-message'].map((id) => document.getElementById(id));
  const url = new URL(viewer.getAttribute('src'), document.baseURI).href;
  viewer.prefetched = { url, response: fetch(url, { cache: 'no-cache' }) };
  viewer.prefetched.response.catch(() => {});
  viewer.addEventListener('load', () => { document.title = viewer.settings.title || document.title; });

  // A browser never asks again for a module that has failed, so each try encodes one more letter of its folder.
  const retry = (tries) => {
    const isOnDisk = location.protocol === 'file:';
    if (isOnDisk) message.textContent = 'The scene cannot be shown from disk. Run "npx splatpack view" with this folder, or copy the folder to a web host.';
    else if (tries > 2) message.textContent = 'The viewer could not be loaded. Check the connection, and reload the page.';
    if (isOnDisk || tries > 8) return;
    const encode = (folder) => folder.replace(/./g, (letter, i) => (i < tries ? '%' + letter.charCodeAt(0).toString(16) : letter));
    const src = script.src.replace(/splatpack(?=\\/splat-viewer)/, encode);
    setTimeout(() => import(src).then(() => message.remove(), () => retry(tries + 1)), 250 * 2 ** tries);
  };
  script.addEventListener('error', () => retry(1));
}
</script>`;

const DOCTYPE = '<!doctype html>\n';

const checksumOf = (text: string): string => crc32(new TextEncoder().encode(text)).toString(16);

/** Prepends a checksum of the markup, so that later edits can be detected. */
const signed = (markup: string): string =>
  `${DOCTYPE}<!-- If you change this page, "splatpack publish" keeps it. Checksum ${checksumOf(markup)} -->\n${markup}`;

/** Whether a page is as `pageHtml` wrote it. Git on Windows may have changed its line ends. */
export function isUnchangedPage(html: string): boolean {
  const lines = html.split(/\r?\n/);
  return lines.join('\n') === signed(lines.slice(2).join('\n'));
}

/**
 * `settings` must have been checked. `code` is the viewer's hashed folder. `early` lists the files that the first frame
 * needs, which are preloaded to save round trips.
 *
 * A page that its owner has edited is kept when the site is published again, so it must work without these hashed
 * files.
 */
export function pageHtml(settings: SceneSettings, code: string, early: readonly string[]): string {
  const { background = 'transparent' } = settings;
  const [title, poster] = [settings.title ?? '', settings.poster ?? PATHS.poster].map(escapeHtml);
  return signed(`<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<meta name="theme-color" content="${background}">
<link rel="icon" href="data:,">
${HEAD_SCRIPT}
<script id="viewer-script" type="module" src="./${PATHS.entry}?${code.slice(PATHS.code.length, -1)}"></script>
<link rel="modulepreload" href="${code}splat-viewer.js">
${early.map((path) => `<link rel="preload" as="fetch" href="${path}" crossorigin>`).join('\n')}
<style>
  body { margin: 0; background: ${background}; }
  splat-viewer, splat-viewer > img { position: fixed; inset: 0; width: 100%; height: 100%; object-fit: contain; }
  #viewer-message:not(:empty) { position: fixed; margin: 12px; padding: 12px; color: #fff; background: #16181f; font: 16px system-ui; }
</style>
<splat-viewer id="viewer" src="${PATHS.index}" whole-page view-link loading="eager">
  <img slot="poster" src="${poster}" alt="${title}" fetchpriority="high" onerror="this.remove()">
</splat-viewer>
<p id="viewer-message" role="alert"></p>
${BODY_SCRIPT}
</html>
`);
}
