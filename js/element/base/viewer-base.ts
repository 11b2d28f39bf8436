// What every feature of a viewer builds on: its element, shadow DOM, camera, renderer and frames, and the hooks that
// connect them. Nothing in this folder knows of a feature.
import type { AddOptions, Camera, Placement, ReadonlyBounds, SplatRenderer } from '../../render/base/types.js';
import type { Problem } from '../../runtime/errors.js';
import type { Progress } from '../../runtime/options.js';
import type { CheckedSettings, SceneSettings } from '../settings/types.js';
import { ContextManager } from './context-manager.js';
import { OrbitCamera } from './orbit-camera.js';
import { RenderLoop } from './render-loop.js';
import { ShadowDom } from './shadow-dom.js';
import type { ViewerEvents, ViewerSource } from './types.js';

/** What has moved the camera. */
export type Mover = 'visitor' | 'page' | 'auto-rotate' | 'flight';

/** What a feature can listen for, with the listener's arguments. Pages do not see these. */
export interface Hooks {
  /** An attribute has been set or removed. `isNew` is false if it was given the value that it had. */
  attribute: [name: string, isNew: boolean];
  /** `settings` has changed. `attribute` has been called for each attribute that this affects. */
  settings: [];
  /** The element's children, or their attributes, have changed. */
  children: [];
  /** The element is in a document. The signal aborts when it leaves, and before the next `connect`. */
  connect: [signal: AbortSignal];
  /** The element has left its document, and is not just being moved. */
  disconnect: [];
  resize: [];
  /** Some state has changed, so whatever is derived from it must be updated. */
  update: [];
  'renderer-open': [renderer: SplatRenderer];
  /** The renderer is about to be disposed. */
  'renderer-close': [];
  /** There will be no renderer until a scene is asked for again. */
  'renderer-fail': [error: unknown];
  /** A scene has been asked for. */
  request: [];
  /**
   * The only source of a scene has been added for the first time. The scene waits for the promises added to `tasks`.
   */
  placement: [placement: Placement, options: AddOptions, tasks: Promise<unknown>[]];
  progress: [progress: Progress];
  warning: [warning: Problem];
  /** A source, or else the viewer as a whole, has failed. */
  error: [error: unknown, source?: ViewerSource];
  /** A new scene is on show. `isFirst` is false if it has replaced a picture. */
  scene: [isFirst: boolean];
  /** The camera attributes for the current scene must be read now. */
  'camera-attributes': [];
  /** The camera has been changed, and may be corrected before anything else sees it. */
  constrain: [by: Mover];
  move: [by: Mover];
  /** `flyTo` has been called. */
  flight: [];
  /** The camera has gone back to its start. */
  reset: [];
  /** The time from the start of a frame in which the camera moved to the start of the next frame. */
  'frame-time': [milliseconds: number];
  /** The first step of a frame: whatever moves the camera over time does so now. */
  advance: [seconds: number];
  /** The second step: `loop.quality` is about to be read. */
  prepare: [];
  /** The last step. */
  drawn: [camera: Camera, renderer: SplatRenderer];
}

/** What a page may have put on the element. */
interface PageProperties {
  meshBounds?: ReadonlyBounds | null;
  prefetched?: { url: string; response: Promise<Response> };
}

const NO_SETTINGS: CheckedSettings = { settings: {}, attributes: {} };

export class ViewerBase {
  readonly element: HTMLElement & PageProperties;
  readonly dom: ShadowDom;
  readonly camera = new OrbitCamera();
  readonly context: ContextManager = new ContextManager(this);
  readonly loop: RenderLoop = new RenderLoop(this);
  /** Work that will change what the visitor sees. `settled()` waits for it. */
  readonly tasks = new Set<Promise<void>>();
  /** The features that are moving the camera by themselves for a long time, as a tour does. */
  readonly autoMotions = new Set<object>();
  /** Matches for a visitor who wants less motion. */
  readonly reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');
  readonly #listeners: { [Name in keyof Hooks]?: ((...args: Hooks[Name]) => void)[] } = {};
  #connection: AbortController | null = null;
  #checked = NO_SETTINGS;

  constructor(element: HTMLElement) {
    this.element = element;
    this.dom = new ShadowDom(element);
  }

  /** The window that the element is in, which is another one after a move into an iframe. */
  get window(): Window & typeof globalThis {
    return this.element.ownerDocument.defaultView ?? window;
  }

  /** Aborts when the element leaves its document. `undefined` while it is in none. */
  get connection(): AbortSignal | undefined {
    return this.#connection?.signal;
  }

  /** The settings from the scene's scene.json. A setting that mirrors an attribute is read through `attribute`. */
  get settings(): Readonly<SceneSettings> {
    return this.#checked.settings;
  }

  useSettings(checked = NO_SETTINGS): void {
    const old = this.#checked;
    if (checked === old) return;
    this.#checked = checked;
    for (const name of Object.keys({ ...old.attributes, ...checked.attributes })) {
      const isNew = old.attributes[name] !== checked.attributes[name];
      if (isNew && !this.element.hasAttribute(name)) this.notify('attribute', name, true);
    }
    this.notify('settings');
  }

  /** The tag's attribute or, where it has none, what the scene's settings give for it. */
  attribute(name: string): string | null {
    return this.element.getAttribute(name) ?? this.#checked.attributes[name] ?? null;
  }

  has(attribute: string): boolean {
    return this.attribute(attribute) !== null;
  }

  /** Listeners are called in the order in which they were added. */
  on<Name extends keyof Hooks>(name: Name, listener: (...args: Hooks[Name]) => void): void {
    const listeners: ((...args: Hooks[Name]) => void)[] = this.#listeners[name] ?? [];
    Object.assign(this.#listeners, { [name]: [...listeners, listener] });
  }

  notify<Name extends keyof Hooks>(name: Name, ...args: Hooks[Name]): void {
    for (const listener of this.#listeners[name] ?? []) listener(...args);
  }

  /** Fires an event for the page. Returns false if the page has called `preventDefault()`. */
  emit<Type extends keyof ViewerEvents>(type: Type, detail: ViewerEvents[Type]): boolean {
    return this.element.dispatchEvent(new CustomEvent(type, { detail, cancelable: true }));
  }

  /** Tells the features that some state has changed, and asks for a frame. */
  update(): void {
    this.notify('update');
    this.loop.request();
  }

  /** Keeps `task`, which must not reject, among `tasks` until it has ended. */
  addTask(task: Promise<void>): void {
    this.tasks.add(task);
    void task.then(() => this.tasks.delete(task));
  }

  /** Observes the stage until the element leaves its document. */
  observe(observer: IntersectionObserver | ResizeObserver): void {
    observer.observe(this.dom.stage);
    this.connection?.addEventListener('abort', () => observer.disconnect());
  }

  connect(): void {
    this.#connection?.abort();
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    const { loop, window } = this;
    this.dom.adoptStyles();
    this.observe(new window.ResizeObserver(() => this.#resized()));
    this.observe(
      new window.IntersectionObserver((entries) => {
        loop.isOnScreen = entries.at(-1)?.isIntersecting ?? false;
        this.update();
      }),
    );
    const children = new MutationObserver(() => this.#childrenChanged());
    const attributeFilter = ['slot', 'data-position', 'data-target', 'data-title', 'data-text', 'data-view'];
    children.observe(this.element, { subtree: true, childList: true, characterData: true, attributeFilter });
    signal.addEventListener('abort', () => children.disconnect());
    this.notify('connect', signal);
    this.#childrenChanged();
  }

  disconnect(): void {
    this.#connection?.abort();
    this.#connection = null;
    this.loop.isOnScreen = false;
    this.context.close();
    this.notify('disconnect');
    this.update();
  }

  #childrenChanged(): void {
    this.notify('children');
    this.update();
  }

  #resized(): void {
    const { clientWidth: width, clientHeight: height } = this.dom.stage;
    if (width * height === 0) return;
    this.loop.size = { width, height };
    this.notify('resize');
    this.loop.request();
  }
}
