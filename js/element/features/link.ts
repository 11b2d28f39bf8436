// `view-link`: opens at the view that the page's address names, and has a button that makes such an address.
import { parsePoint } from '../base/attributes.js';
import type { ViewerBase } from '../base/viewer-base.js';
import { roundPose } from '../settings/serialize.js';
import type { Pose } from '../settings/types.js';
import type { Features } from './index.js';

function formatPose(pose: Pose): string {
  const { position, target } = roundPose(pose);
  return [...position, ...target].join();
}

function parsePose(text: string): Pose | undefined {
  const numbers = text.split(',');
  const [position, target] = [numbers.slice(0, 3), numbers.slice(3)].map((three) => parsePoint(three.join()));
  return position && target && { position, target };
}

export default class ViewLink {
  readonly #viewer: ViewerBase;
  readonly #features: Features;
  /** True until the address has been followed. A view that it names may not have been defined yet. */
  #isPending = true;

  constructor(viewer: ViewerBase, features: Features) {
    this.#viewer = viewer;
    this.#features = features;
    // Unlike `hashchange`, this also comes when the same link is followed a second time.
    const listen = (signal: AbortSignal): void =>
      viewer.window.addEventListener('popstate', () => this.#follow(), { signal });
    if (viewer.connection) listen(viewer.connection);
    viewer.on('connect', listen);
    viewer.on('update', () => this.#isPending && this.#follow(0));
    viewer.on('move', (by) => {
      if (by === 'visitor') this.#isPending = false;
    });
    features.buttons.add('link', {
      label: 'Copy a link to this view',
      icon: 'M9 7H7a5 5 0 0 0 0 10h2M15 7h2a5 5 0 0 1 0 10h-2M8 12h8',
      suits: () => viewer.has('view-link'),
      press: () => this.#share(),
    });
  }

  /** The key of this viewer's part of the URL's fragment. */
  get #key(): string {
    return this.#viewer.attribute('view-link') || 'view';
  }

  #follow(duration?: number): void {
    const { views } = this.#features;
    const text = new URLSearchParams(this.#viewer.window.location.hash.slice(1)).get(this.#key);
    const pose = text && this.#viewer.has('view-link') && (views.find(text) ?? parsePose(text));
    if (!pose) return;
    this.#isPending = false;
    void views.flyTo(pose, { duration });
  }

  async #share(): Promise<void> {
    const { location, history, navigator } = this.#viewer.window;
    const { camera, status } = this.#features;
    const own = `${encodeURIComponent(this.#key)}=`;
    // Another viewer on the page may have a part of its own.
    const others = location.hash
      .slice(1)
      .split('&')
      .filter((part) => part.includes('=') && !part.startsWith(own));
    const url = Object.assign(new URL(location.href), { hash: [...others, own + formatPose(camera.pose)].join('&') });
    this.#isPending = false;
    history.replaceState(history.state, '', url);
    try {
      await navigator.clipboard.writeText(url.href);
      status.hint('The link is copied.');
    } catch {
      // There is no clipboard on a page without HTTPS, and a frame may be refused it.
      status.hint("The page's address now leads to this view.");
    }
  }
}
