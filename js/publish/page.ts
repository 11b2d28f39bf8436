// The markup of a published site.
import type { Point } from '../math/matrix.js';

/** Where each part of a site lies. */
export const PATHS = {
  scene: 'scene/',
  index: 'scene.json',
  code: 'splatpack/',
  /** These two keep their names, for tags on other pages. The site's own page names hashed files instead. */
  entry: 'splatpack/splat-viewer.js',
  poster: 'poster.webp',
  page: 'index.html',
};

export interface Page {
  title: string;
  credit: string | undefined;
  background: string;
  camera: { position: Point; target: Point; fov: number };
  controls: 'orbit' | 'fly' | 'walk';
  eyeHeight: number | undefined;
  /** The path of its `.voxel.json`. */
  voxels: string | undefined;
  autoRotate: boolean;
  /** The hashed paths of the poster, and of the folder with the viewer's code. */
  poster: string;
  code: string;
}

const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** To a hundred-thousandth of the distance to the target, however far from the origin the scene lies. */
function poseText({ position, target }: Page['camera']): string[] {
  const away = Math.hypot(...position.map((value, i) => value - target[i]));
  const decimals = Math.max(0, Math.min(20, 5 - Math.floor(Math.log10(away))));
  return [position, target].map((point) => point.map((value) => Number(value.toFixed(decimals))).join(' '));
}

/** `folder` is the site's, as the page with the tag names it. */
function attributesOf({ title, camera, controls, autoRotate }: Page, folder: string, poster: string): string {
  const [position, target] = poseText(camera);
  return [
    `src="${folder}${PATHS.index}" poster="${folder}${poster}" alt="${escapeHtml(title)}"`,
    `camera-position="${position}" camera-target="${target}" field-of-view="${camera.fov}"`,
    ...(controls === 'orbit' ? [] : [`controls="${controls}"`]),
    ...(autoRotate ? ['auto-rotate'] : []),
  ].join('\n  ');
}

const scriptOf = (path: string, attributes = ''): string =>
  `<script type="module" src="${path}"${attributes}></script>`;

/** A browser refuses a module that is opened from disk, so the viewer cannot give this message itself. */
const FROM_DISK = {
  handler: ` onerror="document.getElementById('from-disk').hidden = location.protocol !== 'file:'"`,
  text: 'The scene cannot be shown from disk. Run "npx splatpack view" with this folder, or copy the folder to a web host.',
};

/**
 * For another page, from which the site is at the relative URL `folder`. The styles repeat the element's own, so that
 * it has its size and its poster before its script has arrived.
 */
export function embedSnippet(page: Page, folder: string): string {
  const base = escapeHtml(folder);
  return `${scriptOf(base + PATHS.entry)}
<splat-viewer ${attributesOf(page, base, PATHS.poster)}
  style="display: block; aspect-ratio: 4 / 3; max-height: 100vh; contain: paint; background: ${page.background}">
  <img slot="poster" src="${base}${PATHS.poster}" alt="" loading="lazy"
    style="position: absolute; width: 100%; height: 100%; object-fit: contain">
</splat-viewer>`;
}

const CREDIT_STYLE =
  'position: fixed; top: 0; left: 0; max-width: 70%; padding: 4px 8px; color: #fff; background: #0009; font: 12px system-ui; overflow-wrap: anywhere';

const creditOf = ({ credit }: Page): string =>
  credit ? `<footer style="${CREDIT_STYLE}">${escapeHtml(credit)}</footer>\n` : '';

/** `early` has what the first picture needs, which would otherwise be asked for one round trip after another. */
export function pageHtml(page: Page, early: readonly string[]): string {
  const title = escapeHtml(page.title);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<meta name="theme-color" content="${page.background}">
<link rel="icon" href="data:,">
${scriptOf(`./${page.code}splat-viewer.js`, FROM_DISK.handler)}
${early.map((path) => `<link rel="preload" as="fetch" href="${path}" crossorigin>`).join('\n')}
<style>
  body { margin: 0; background: ${page.background}; }
  splat-viewer, splat-viewer > img { position: fixed; inset: 0; width: 100%; height: 100%; object-fit: contain; }
  #from-disk { position: fixed; margin: 12px; padding: 12px; color: #fff; background: #16181f; font: 16px system-ui; }
</style>
<splat-viewer whole-page loading="eager" ${attributesOf(page, '', page.poster)}>
  <img slot="poster" src="${page.poster}" alt="${title}" fetchpriority="high">
</splat-viewer>
<p id="from-disk" role="alert" hidden>${FROM_DISK.text}</p>
${creditOf(page)}</html>
`;
}
