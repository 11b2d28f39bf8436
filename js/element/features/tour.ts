// A button for each view, and the tour, which plays the views in order.
import { pause } from '../../runtime/waiting.js';
import { make } from '../base/shadow-dom.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { Features } from './index.js';

/** How long a tour takes from one view to the next, and how long it stays there. */
const [FLIGHT_MS, STAY_MS] = [2500, 2000];

const STYLE = /* css */ `
#views { display: flex; gap: 6px; max-width: 100%; margin: -4px; padding: 4px; overflow-x: auto; scrollbar-width: thin; }
#views button { flex: none; width: auto; padding: 0 14px; font: inherit; }
#message.under-views { top: 60px; }`;

export default class Tour {
  readonly #viewer: ViewerBase;
  readonly #features: Features;
  readonly #row = make('div', { id: 'views', part: 'views', role: 'group', 'aria-label': 'Views' });
  /** The names on the buttons of the row. */
  #names: string[] = [];
  /** `null` while no tour plays. */
  #playing: AbortController | null = null;
  /** True while the tour starts a flight of its own. */
  #isDeparting = false;

  constructor(viewer: ViewerBase, features: Features) {
    this.#viewer = viewer;
    this.#features = features;
    viewer.dom.addStyle(STYLE);
    viewer.dom.panel.prepend(this.#row);
    viewer.on('update', () => this.#update());
    viewer.on('move', (by) => by === 'flight' || this.stop());
    viewer.on('flight', () => this.#isDeparting || this.#end());
    viewer.on('reset', () => this.stop());
    viewer.on('disconnect', () => this.stop());
    features.buttons.add('tour', {
      label: 'Play the tour',
      icon: 'M8 5v14l11-7z',
      suits: () => features.views.list.length > 1,
      isPressed: () => this.#playing !== null,
      press: () => (this.#playing ? this.stop() : this.play()),
    });
  }

  /** Visits each view once, starting after the one that the camera is at. Resolves with whether it got to the end. */
  async play(): Promise<boolean> {
    const { views, camera } = this.#features;
    camera.applyAttributes();
    const { list, current } = views;
    const next = list.findIndex(({ name }) => name === current) + 1;
    if (list.length === 0) return false;
    this.stop();
    const playing = new AbortController();
    this.#setPlaying(playing);
    for (const view of [...list.slice(next), ...list.slice(0, next)]) {
      this.#isDeparting = true;
      // A walk takes as long as its path needs.
      const flight = views.flyTo(view, { duration: camera.mode === 'walk' ? undefined : FLIGHT_MS });
      this.#isDeparting = false;
      await flight;
      await pause(STAY_MS, playing.signal).catch(() => {});
      if (playing.signal.aborted) return false;
    }
    this.#end();
    return true;
  }

  stop(): void {
    if (!this.#playing) return;
    this.#end();
    this.#features.views.stop();
  }

  /** Ends the tour, but not a flight that is under way. */
  #end(): void {
    this.#playing?.abort();
    this.#setPlaying(null);
  }

  #setPlaying(playing: AbortController | null): void {
    this.#playing = playing;
    this.#viewer.autoMotions[playing ? 'add' : 'delete'](this);
    this.#viewer.update();
  }

  #update(): void {
    const { views, loading, buttons } = this.#features;
    const names = views.list.map(({ name }) => name);
    // The buttons are kept if they can be, since one of them may have the focus.
    if (JSON.stringify(names) !== JSON.stringify(this.#names)) {
      this.#names = names;
      this.#row.replaceChildren(...names.map((name) => this.#makeButton(name)));
    }
    this.#row.hidden = names.length === 0 || !loading.hasPicture || buttons.isHidden('views');
    this.#viewer.dom.message.classList.toggle('under-views', !this.#row.hidden);
    for (const [i, button] of [...this.#row.children].entries())
      this.#mark(button as HTMLElement, names[i] === views.current);
  }

  #makeButton(name: string): HTMLButtonElement {
    const button = make('button', { type: 'button', part: 'button view-button' }, name);
    button.addEventListener('click', () => this.#features.views.flyTo(name));
    return button;
  }

  /** A button that becomes the current one is brought to the middle of the row. `scrollIntoView` would move the page too. */
  #mark(button: HTMLElement, isCurrent: boolean): void {
    if (button.getAttribute('aria-current') === String(isCurrent)) return;
    button.setAttribute('aria-current', String(isCurrent));
    if (isCurrent) this.#row.scrollLeft = button.offsetLeft + (button.offsetWidth - this.#row.clientWidth) / 2;
  }
}
