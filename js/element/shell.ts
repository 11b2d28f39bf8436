// The viewer's shadow DOM. It is built node by node, so no text of a page or a file can become markup.
import type { Progress } from '../runtime/options.js';
import type { Mode } from './controls.js';
import { STYLE } from './style.js';

const SVG = 'http://www.w3.org/2000/svg';

/** Each button's name, and its icon as a path in a square of 24. */
const BUTTONS = {
  rotate: ['Turn by itself', 'M9 6v12l10-6z'],
  fly: ['Fly', 'M21 3 3 10l8 3 3 8zM21 3 11 13'],
  reset: ['Reset the view', 'M3 11l9-8 9 8M6 9v11h12V9'],
  fullScreen: ['Full screen', 'M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5'],
};

export type ButtonName = keyof typeof BUTTONS;

const KEYS: Record<Mode, string> = {
  orbit: 'Arrow keys turn the view, and with Shift they pan. Plus and minus zoom. F resets.',
  fly: 'W, A, S and D fly, E and Q rise and sink, and arrow keys turn. F resets.',
  none: '',
};

function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string>,
  ...children: Node[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function makeButton([title, outline]: string[]): HTMLButtonElement {
  const [icon, path] = ['svg', 'path'].map((tag) => document.createElementNS(SVG, tag));
  icon.setAttribute('viewBox', '0 0 24 24');
  path.setAttribute('d', outline);
  icon.append(path);
  return make('button', { type: 'button', part: 'button', title, 'aria-label': title }, icon);
}

let sheet: CSSStyleSheet | undefined;

function sharedSheet(): CSSStyleSheet {
  if (sheet) return sheet;
  // A policy that forbids inline styles allows this.
  sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  return sheet;
}

export class Shell {
  /** Holds the canvas, and takes the focus. */
  readonly stage = make('div', { id: 'stage', role: 'img' });
  readonly stick = make('div', { id: 'stick' });
  readonly hotspots = make('slot', { name: 'hotspot' });
  readonly buttons = Object.fromEntries(
    Object.entries(BUTTONS).map(([name, button]) => [name, makeButton(button)]),
  ) as Record<ButtonName, HTMLButtonElement>;
  readonly #image = make('img', { alt: '', loading: 'lazy', hidden: '' });
  readonly #poster = make('slot', { id: 'poster', name: 'poster', 'aria-hidden': 'true' }, this.#image);
  readonly #progress = make('progress', { part: 'progress', 'aria-label': 'Loading', hidden: '' });
  readonly #message = make('div', { id: 'message', part: 'message', role: 'status' });
  readonly #bar = make('div', { id: 'buttons', part: 'buttons', hidden: '' }, ...Object.values(this.buttons));

  constructor(host: HTMLElement) {
    const root = host.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = [sharedSheet()];
    root.append(this.stage, this.#poster, this.hotspots, this.stick, this.#bar, this.#progress, this.#message);
    this.buttons.fullScreen.hidden = !document.fullscreenEnabled;
  }

  set posterUrl(url: string) {
    this.#image.hidden = !url;
    if (url) this.#image.src = url;
    else this.#image.removeAttribute('src');
  }

  get hasPoster(): boolean {
    return !this.#image.hidden || this.#poster.assignedElements().length > 0;
  }

  /** Takes the poster away, or brings it back. */
  set showsPicture(shows: boolean) {
    this.#poster.classList.toggle('gone', shows);
  }

  set isLoading(isLoading: boolean) {
    this.#progress.hidden = !isLoading;
    if (!isLoading) this.#progress.removeAttribute('value');
  }

  set progress({ loaded, total }: Progress) {
    if (total) this.#progress.value = loaded / total;
    else this.#progress.removeAttribute('value');
  }

  get message(): string {
    return this.#message.textContent;
  }

  set message(text: string) {
    this.#message.textContent = text;
  }

  /** `rotates` is `null` where the viewer may not turn by itself. */
  describe(alt: string, mode: Mode, hasPicture: boolean, rotates: boolean | null): void {
    const { stage, buttons } = this;
    stage.setAttribute('aria-label', alt || 'A 3D scene');
    stage.setAttribute('aria-description', KEYS[mode]);
    stage.dataset.mode = mode;
    if (mode === 'none') stage.removeAttribute('tabindex');
    else stage.tabIndex = 0;
    this.#bar.hidden = !hasPicture;
    buttons.fly.hidden = buttons.reset.hidden = mode === 'none';
    buttons.fly.setAttribute('aria-pressed', String(mode === 'fly'));
    buttons.rotate.hidden = rotates === null;
    buttons.rotate.setAttribute('aria-pressed', String(rotates));
  }
}
