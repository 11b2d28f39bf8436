// Hotspots: keeps the page's own elements, or those of the settings, over their points, and hides those that the scene covers.
// A press on one shows its title and its text on a card, and flies to its view.
import type { Camera, SplatRenderer } from '../../render/base/types.js';
import { pause } from '../../runtime/waiting.js';
import { parsePoint } from '../base/attributes.js';
import type { OrbitCamera } from '../base/orbit-camera.js';
import { make, makeIconButton } from '../base/shadow-dom.js';
import type { ViewerBase } from '../base/viewer-base.js';
import { datasetOf } from '../settings/serialize.js';
import type { Hotspot } from '../settings/types.js';
import type { Features } from './index.js';

/** A hotspot lies on a surface, which has some thickness. It may be this fraction of the scene's radius behind it. */
const TOLERANCE = 0.04;
/** Each check reads every splat once for each hotspot, so a moving camera gets only a few a second. */
const BETWEEN_CHECKS_MS = 150;

const STYLE = /* css */ `
.hotspot { position: absolute; transform: translate(-50%, -50%); }
.hotspot:not([data-visible]) { opacity: 0; pointer-events: none; }
.hotspot:not([data-visible], :focus) { visibility: hidden; }
.hotspot, ::slotted([slot=hotspot][data-title]:empty) { box-sizing: border-box; width: 28px; height: 28px; padding: 0;
  border: 3px solid #fff; border-radius: 50%; background: var(--accent-color, #6fb4ff); box-shadow: 0 0 0 2px #16181f99;
  cursor: pointer; outline-offset: 3px; }
.hotspot[aria-expanded=true], ::slotted([slot=hotspot][data-title][aria-expanded=true]:empty) { background: #16181f; }
#cards { display: flex; min-height: 0; max-width: min(22em, 100%); }
#card { display: flex; border-radius: 10px; color: #fff; background: #16181fe6; }
#card div { padding: 10px 0 10px 14px; overflow-y: auto; overflow-wrap: anywhere; white-space: pre-line; }
#card strong { display: block; }
#card button { flex: none; padding: 11px; background: none; }`;

function makeHotspot(hotspot: Hotspot): HTMLElement {
  const button = make('button', { type: 'button', class: 'hotspot', part: 'hotspot' });
  Object.assign(button.dataset, datasetOf(hotspot));
  return button;
}

export default class Annotation {
  readonly #viewer: ViewerBase;
  readonly #features: Features;
  readonly #title = make('strong', {});
  readonly #text = make('span', {});
  readonly #closeButton = makeIconButton('Close', 'M6 6l12 12M18 6 6 18', 'button close-button');
  readonly #card = make(
    'div',
    { id: 'card', part: 'card', hidden: '' },
    make('div', {}, this.#title, this.#text),
    this.#closeButton,
  );
  /** The hotspot whose card is shown. */
  #open: HTMLElement | null = null;
  /** The hotspots whose `aria-label` is ours, and not the page's. */
  readonly #labelled = new WeakSet<HTMLElement>();
  /** The last frame, until its hotspots are checked. */
  #unchecked: { renderer: SplatRenderer; camera: Camera } | null = null;
  #isChecking = false;

  constructor(viewer: ViewerBase, features: Features) {
    this.#viewer = viewer;
    this.#features = features;
    const { dom, element } = viewer;
    dom.addStyle(STYLE);
    // A screen reader announces the card when it appears in this.
    dom.panel.append(make('div', { id: 'cards', 'aria-live': 'polite' }, this.#card));
    dom.hotspots.addEventListener('click', (event) => {
      const hotspot = this.#elements.find((one) => event.composedPath().includes(one));
      if (hotspot && !event.defaultPrevented) this.#press(hotspot);
    });
    this.#closeButton.addEventListener('click', () => this.#dismiss());
    element.addEventListener('keydown', (event) => {
      if (event.key !== 'Escape' || !this.#open) return;
      // Otherwise a dialog that holds the viewer would close too.
      event.preventDefault();
      this.#dismiss();
    });
    viewer.on('drawn', (camera, renderer) => features.loading.hasPicture && this.#follow(renderer, camera));
    viewer.on('update', () => features.loading.hasPicture || this.#hideAll());
    viewer.on('children', () => this.#showCard(this.#open));
    viewer.on('flight', () => this.#showCard(null));
    viewer.on('reset', () => this.#showCard(null));
    viewer.on('settings', () => this.#readSettings());
    this.#readSettings();
  }

  get #elements(): HTMLElement[] {
    return this.#viewer.dom.hotspots.assignedElements({ flatten: true }) as HTMLElement[];
  }

  /** The settings' hotspots become the slot's fallback content, so they show only if the page has none of its own. */
  #readSettings(): void {
    const { dom, settings } = this.#viewer;
    dom.hotspots.replaceChildren(...(settings.hotspots ?? []).map(makeHotspot));
    this.#showCard(null);
  }

  #press(hotspot: HTMLElement): void {
    const { views } = this.#features;
    const view = views.find(hotspot.dataset.view ?? '');
    const wasOpen = hotspot === this.#open;
    if (view && !wasOpen) void views.flyTo(view);
    this.#showCard(wasOpen ? null : hotspot);
  }

  /** Closes the card. Its button is about to disappear, so the focus goes back to where it came from. */
  #dismiss(): void {
    const hotspot = this.#open;
    (hotspot?.hasAttribute('data-visible') ? hotspot : this.#viewer.dom.stage).focus({ preventScroll: true });
    this.#showCard(null);
  }

  /** Shows the card of a hotspot, if it has one, or else none. Each hotspot is described for screen readers. */
  #showCard(hotspot: HTMLElement | null): void {
    const withCards = this.#elements.filter(({ dataset }) => dataset.title || dataset.text);
    this.#open = withCards.find((one) => one === hotspot) ?? null;
    this.#card.hidden = !this.#open;
    this.#title.textContent = this.#open?.dataset.title ?? '';
    this.#text.textContent = this.#open?.dataset.text ?? '';
    for (const one of withCards) {
      one.setAttribute('aria-expanded', String(one === this.#open));
      if (!one.textContent.trim() && !one.hasAttribute('aria-label')) this.#labelled.add(one);
      if (this.#labelled.has(one)) one.setAttribute('aria-label', one.dataset.title ?? 'Details');
    }
  }

  #locate(element: HTMLElement, { width, height }: Camera): ReturnType<OrbitCamera['locate']> {
    const point = parsePoint(element.dataset.position);
    return point ? this.#viewer.camera.locate(point, width / height) : null;
  }

  #follow(renderer: SplatRenderer, camera: Camera): void {
    const elements = this.#elements;
    if (elements.length === 0) return;
    for (const element of elements) {
      const place = this.#locate(element, camera);
      if (place) Object.assign(element.style, { left: `${100 * place.x}%`, top: `${100 * place.y}%` });
      else element.removeAttribute('data-visible');
    }
    this.#unchecked = { renderer, camera };
    if (!this.#isChecking) this.#viewer.addTask(this.#checkAll());
  }

  #hideAll(): void {
    this.#unchecked = null;
    this.#showCard(null);
    for (const element of this.#elements) element.removeAttribute('data-visible');
  }

  async #checkAll(): Promise<void> {
    this.#isChecking = true;
    while (this.#unchecked) {
      const { renderer, camera } = this.#unchecked;
      this.#unchecked = null;
      // A pick fails only if its renderer has ended, and the next renderer will draw a frame.
      await Promise.allSettled(this.#elements.map((element) => this.#check(element, renderer, camera)));
      await pause(BETWEEN_CHECKS_MS);
    }
    this.#isChecking = false;
  }

  async #check(element: HTMLElement, renderer: SplatRenderer, camera: Camera): Promise<void> {
    const place = this.#locate(element, camera);
    if (!place) return;
    const hit = await renderer.pick(camera, place.x * camera.width, place.y * camera.height);
    const isCovered = hit !== null && hit.distance < place.distance - TOLERANCE * this.#viewer.camera.radius;
    element.toggleAttribute('data-visible', !isCovered && this.#locate(element, camera) !== null);
  }
}
