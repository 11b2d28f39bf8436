// The viewer's shadow DOM. It is built node by node, so no text of a page or a file can become markup.
import { STYLE } from './style.js';

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** `outline` is an SVG path in a square of 24. */
export function makeIconButton(label: string, outline: string, part: string): HTMLButtonElement {
  const [icon, path] = ['svg', 'path'].map((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag));
  icon.setAttribute('viewBox', '0 0 24 24');
  icon.setAttribute('aria-hidden', 'true');
  path.setAttribute('d', outline);
  icon.append(path);
  return make('button', { type: 'button', part, title: label, 'aria-label': label }, icon);
}

/** The layers of the viewer, in the order in which they are painted and take the focus. Features fill them. */
export class ShadowDom {
  /** Holds the canvas, and takes the focus. */
  readonly stage = make('div', { id: 'stage', role: 'img' });
  readonly poster = make('slot', { id: 'poster', name: 'poster', 'aria-hidden': 'true' });
  readonly hotspots = make('slot', { name: 'hotspot' });
  /** A column at the top left. */
  readonly panel = make('div', { id: 'panel' });
  readonly stick = make('div', { id: 'stick' });
  readonly buttons = make('div', { id: 'buttons', part: 'buttons' });
  readonly progress = make('progress', { part: 'progress', 'aria-label': 'Loading', hidden: '' });
  readonly message = make('div', { id: 'message', part: 'message', role: 'status' });
  readonly #root: ShadowRoot;
  readonly #styles = new Map([[STYLE, STYLE]]);

  constructor(host: HTMLElement) {
    const ring = make('div', { id: 'ring' });
    this.#root = host.attachShadow({ mode: 'open' });
    this.#root.append(this.stage, this.poster, ring, this.hotspots, this.panel, this.stick, this.buttons);
    this.#root.append(this.progress, this.message);
  }

  /** Whether there is a poster. An image that has failed to load does not count. */
  get hasPoster(): boolean {
    const [poster] = this.poster.assignedElements({ flatten: true }) as Partial<HTMLImageElement>[];
    return poster !== undefined && !(poster.complete && poster.naturalWidth === 0);
  }

  /** Adds the rules of a feature that is fetched later. They replace any that had the same `key`. */
  addStyle(css: string, key = css): void {
    this.#styles.set(key, css);
    this.adoptStyles();
  }

  /**
   * Gives the shadow root its style sheet. A constructed sheet passes a policy that forbids inline styles, but it
   * belongs to one document, and a browser drops it when the element moves to another.
   */
  adoptStyles(): void {
    const view = this.#root.ownerDocument.defaultView;
    if (!view) return;
    const sheet = new view.CSSStyleSheet();
    sheet.replaceSync([...this.#styles.values()].join(''));
    this.#root.adoptedStyleSheets = [sheet];
  }
}
