// The markup of a published site.
import type { Point } from '../math/matrix.js';

/** Where each part of a site lies. */
export const PATHS = {
  scene: 'scene/',
  index: 'scene/lod-meta.json',
  code: 'splatpack/',
  poster: 'poster.webp',
  page: 'index.html',
};

export interface Page {
  title: string;
  credit: string | undefined;
  background: string;
  camera: { position: Point; target: Point; fov: number };
  inside: boolean;
  autoRotate: boolean;
}

const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** To a hundred-thousandth of the distance to the target, however far from the origin the scene lies. */
function poseText({ position, target }: Page['camera']): string[] {
  const away = Math.hypot(...position.map((value, i) => value - target[i]));
  const decimals = Math.max(0, Math.min(20, 5 - Math.floor(Math.log10(away))));
  return [position, target].map((point) => point.map((value) => Number(value.toFixed(decimals))).join(' '));
}

/** `folder` is the site's, as the page with the tag names it. */
function attributesOf({ title, camera, inside, autoRotate }: Page, folder: string): string {
  const [position, target] = poseText(camera);
  return [
    `src="${folder}${PATHS.index}" poster="${folder}${PATHS.poster}" alt="${escapeHtml(title)}"`,
    `camera-position="${position}" camera-target="${target}" field-of-view="${camera.fov}"`,
    ...(inside ? ['controls="fly"'] : []),
    ...(autoRotate ? ['auto-rotate'] : []),
  ].join('\n  ');
}

const scriptOf = (folder: string): string =>
  `<script type="module" src="${folder}${PATHS.code}splat-viewer.js"></script>`;

/** For another page, from which the site is at the relative URL `folder`. */
export function embedSnippet(page: Page, folder: string): string {
  const base = escapeHtml(folder);
  return `${scriptOf(base)}\n<splat-viewer ${attributesOf(page, base)} style="background: ${page.background}"></splat-viewer>`;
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
${scriptOf('./')}
${early.map((path) => `<link rel="preload" as="fetch" href="${path}" crossorigin>`).join('\n')}
<style>
  body { margin: 0; background: ${page.background}; }
  splat-viewer, splat-viewer > img { position: fixed; inset: 0; width: 100%; height: 100%; object-fit: contain; }
</style>
<splat-viewer whole-page loading="eager" ${attributesOf(page, '')}>
  <img slot="poster" src="${PATHS.poster}" alt="${title}" fetchpriority="high">
</splat-viewer>
${creditOf(page)}</html>
`;
}
