// The row of buttons, and `hide-buttons`. Each feature adds its own buttons.
import { makeIconButton } from '../base/shadow-dom.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { Loading } from './loading.js';

/** The buttons' names, in display order. */
const NAMES = ['tour', 'rotate', 'fly', 'measure', 'reset', 'link', 'full-screen'] as const;

type ButtonName = (typeof NAMES)[number];

interface Button {
  label: string;
  /** An SVG path in a square of 24. */
  icon: string;
  /** Whether the button is useful for the current scene and attributes. */
  suits(): boolean;
  /** Only for a button that switches something on and off. */
  isPressed?(): boolean;
  press(): unknown;
}

export class Buttons {
  readonly #viewer: ViewerBase;
  readonly #loading: Loading;
  readonly #buttons = new Map<ButtonName, Button & { element: HTMLButtonElement }>();

  constructor(viewer: ViewerBase, loading: Loading) {
    this.#viewer = viewer;
    this.#loading = loading;
    viewer.on('update', () => this.#update());
    const { element } = viewer;
    this.add('full-screen', {
      label: 'Full screen',
      icon: 'M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5',
      suits: () => element.ownerDocument.fullscreenEnabled,
      press: () =>
        element.matches(':fullscreen') ? element.ownerDocument.exitFullscreen?.() : element.requestFullscreen?.(),
    });
  }

  add(name: ButtonName, button: Button): void {
    const element = makeIconButton(button.label, button.icon, `button ${name}-button`);
    element.addEventListener('click', button.press);
    const following = NAMES.slice(NAMES.indexOf(name)).flatMap((later) => this.#buttons.get(later)?.element ?? []);
    this.#viewer.dom.buttons.insertBefore(element, following[0] ?? null);
    this.#buttons.set(name, { ...button, element });
    this.#update();
  }

  /** Whether `hide-buttons` names a control. Without a value, it hides them all. */
  isHidden(name: string): boolean {
    const names = this.#viewer.attribute('hide-buttons')?.trim().toLowerCase();
    return names === '' || Boolean(names?.split(/[\s,]+/).includes(name));
  }

  #update(): void {
    this.#viewer.dom.buttons.hidden = !this.#loading.hasPicture;
    for (const [name, { element, suits, isPressed }] of this.#buttons) {
      element.hidden = !suits() || this.isHidden(name);
      if (isPressed) element.setAttribute('aria-pressed', String(isPressed()));
    }
  }
}
