// Shows the site's scene with the settings that are being edited. They are set as attributes, as any page could set
// them.
import { make } from '../element/base/shadow-dom.js';
import { attributesOf, validSettings } from '../element/settings/read.js';
import { datasetOf } from '../element/settings/serialize.js';
import type { Hotspot, SceneSettings } from '../element/settings/types.js';
import type { SplatViewer } from '../element/splat-viewer.js';

const SCENE_URL = new URL('/scene.json', location.href);

export const fetchSettings = async (): Promise<SceneSettings> => (await (await fetch(SCENE_URL)).json()).settings ?? {};

/** Hides the saved settings from the element. Otherwise one that the owner removes would still apply. */
async function fetchWithoutSettings(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (url !== SCENE_URL.href || !response.ok) return response;
  return new Response(JSON.stringify({ ...(await response.json()), settings: {} }));
}

export class Preview {
  readonly viewer = make('splat-viewer', { 'whole-page': '', loading: 'eager', 'hide-buttons': 'full-screen' });
  /** An attribute is set only when its setting changes, since the viewer's own buttons change some too. */
  #attributes: ReturnType<typeof attributesOf> = {};

  open(): void {
    // The viewer shows its own errors.
    this.viewer.show([{ source: SCENE_URL.href, fetch: fetchWithoutSettings }]).catch(() => {});
  }

  /** A setting that is half typed is left out. So are the poster and rotation, which would be in the way. */
  show(draft: SceneSettings): void {
    const { viewer } = this;
    const { poster, autoRotate, ...settings } = validSettings(draft, () => {});
    const attributes = attributesOf(settings, SCENE_URL);
    for (const [name, value] of Object.entries(attributes)) {
      if (value === this.#attributes[name]) continue;
      if (value === undefined) viewer.removeAttribute(name);
      else viewer.setAttribute(name, value);
    }
    this.#attributes = attributes;
    viewer.style.background = settings.background ?? '';
    viewer.views = settings.views ?? [];
    showHotspots(viewer, settings.hotspots ?? []);
  }
}

/** Buttons are reused, so that they do not blink at each letter that is typed. */
function showHotspots(viewer: SplatViewer, hotspots: readonly Hotspot[]): void {
  for (const surplus of [...viewer.children].slice(hotspots.length)) surplus.remove();
  for (const [i, hotspot] of hotspots.entries()) {
    const button = viewer.children[i] ?? viewer.appendChild(make('button', { slot: 'hotspot', type: 'button' }));
    Object.assign((button as HTMLElement).dataset, datasetOf(hotspot));
  }
}
