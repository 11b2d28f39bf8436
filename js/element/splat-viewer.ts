import type { Placement, ReadonlyBounds, SplatRenderer } from '../render/types.js';
import { expectArgument } from '../runtime/errors.js';
import { finiteNumbers } from '../runtime/values.js';
import type { Vec3 } from '../splat/types.js';
import { parseKeyword, parsePoint, parsePositive, reflect, upgradeProperties } from './attributes.js';
import { Controls, MODES } from './controls.js';
import { Director } from './director.js';
import { Presenter } from './presenter.js';
import { Rig, USUAL_FOV } from './rig.js';
import { Shell } from './shell.js';
import type { Emit, Pose, Surface, ViewerEvents, ViewerSource } from './types.js';

const TEXTS = [
  ...['src', 'poster', 'alt', 'loading', 'backend', 'controls'],
  ...['camera-position', 'camera-target', 'field-of-view', 'splat-budget'],
];
const SWITCHES = ['auto-rotate', 'whole-page', 'depth-buffer'];

/** A lazy viewer starts to load when it is this near to the screen. */
const LOAD_MARGIN = '200px';

const ElementOrNothing = globalThis.HTMLElement ?? (class {} as typeof HTMLElement);

type Listener<Type extends keyof ViewerEvents> = (event: CustomEvent<ViewerEvents[Type]>) => unknown;

/**
 * `<splat-viewer>`: a scene on a page, with controls. docs/viewer.md has its attributes and events.
 *
 * @example
 * <splat-viewer src="scene/lod-meta.json" poster="poster.webp" alt="A robot"></splat-viewer>
 */
export class SplatViewer extends ElementOrNothing {
  static readonly observedAttributes = [...TEXTS, ...SWITCHES];

  static {
    reflect(SplatViewer.prototype, TEXTS, SWITCHES);
  }

  declare src: string;
  declare poster: string;
  declare alt: string;
  declare loading: string;
  /** The back end to try first. `surface.backend` is the one in use. */
  declare backend: string;
  declare controls: string;
  declare cameraPosition: string;
  declare cameraTarget: string;
  declare fieldOfView: string;
  declare splatBudget: string;
  declare autoRotate: boolean;
  declare wholePage: boolean;
  declare depthBuffer: boolean;

  declare addEventListener: (<Type extends keyof ViewerEvents>(
    type: Type,
    listener: Listener<Type>,
    options?: AddEventListenerOptions,
  ) => void) &
    HTMLElement['addEventListener'];

  /** The box of what the page draws in the `draw` event, for framing to take in. */
  declare meshBounds?: ReadonlyBounds | null;

  readonly #shell = new Shell(this);
  readonly #rig = new Rig();
  readonly #reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');
  /** Ends the observers and the listeners that it has on its page. */
  #connection: AbortController | null = null;

  readonly #emit: Emit = (type, detail) => this.dispatchEvent(new CustomEvent(type, { detail, cancelable: true }));

  readonly #director: Director = new Director(this.#rig, {
    boxes: () => [...this.#presenter.boxes, ...(this.meshBounds ? [this.meshBounds] : [])],
    start: () => ({ position: parsePoint(this.cameraPosition), target: parsePoint(this.cameraTarget) }),
    aspect: () => this.#presenter.frames.aspect,
    wake: () => this.requestFrame(),
  });

  readonly #controls: Controls = new Controls(this.#shell.stage, this.#shell.stick, this.#rig, {
    fillsScreen: () => this.wholePage || this.matches(':fullscreen'),
    moved: () => this.#steered('user-interaction'),
    reset: () => this.#reset('user-interaction'),
    // A pick fails only with its renderer, which reports that.
    focus: (x, y) => void this.#focusOn(x, y).catch(() => {}),
  });

  readonly #presenter: Presenter = new Presenter(this.#shell, this.#rig, {
    emit: this.#emit,
    wanted: () => ({ backend: parseKeyword(this.backend, ['webgpu', 'webgl2']), hasDepth: this.depthBuffer }),
    splatBudget: () => parsePositive(this.splatBudget),
    isHeld: () => this.#controls.isHeld,
    isTurning: () => this.#director.rotates,
    hasStartCamera: () => [this.cameraPosition, this.cameraTarget].every(parsePoint),
    advance: (seconds) => this.#advance(seconds),
    arrived: (isFirst) => this.#arrived(isFirst),
    pictureChanged: () => this.#describe(),
  });

  constructor() {
    super();
    const actions = {
      rotate: () => this.#setRotation(!this.#director.rotates),
      fly: () => this.setAttribute('controls', this.#controls.mode === 'fly' ? 'orbit' : 'fly'),
      reset: () => this.#reset('user-interaction'),
      fullScreen: () => (this.matches(':fullscreen') ? document.exitFullscreen?.() : this.requestFullscreen?.()),
    };
    for (const [name, button] of Object.entries(this.#shell.buttons)) {
      button.addEventListener('click', actions[name as keyof typeof actions]);
    }
    this.#shell.hotspots.addEventListener('slotchange', () => this.requestFrame());
    this.#describe();
  }

  /** Resolves at the first picture of the present `src`, and rejects if there will be none. */
  get loaded(): Promise<void> {
    return this.#presenter.scenes.loaded;
  }

  /** `null` until `ready`, and while a lost one is being replaced. Its settings pass to the next. */
  get renderer(): SplatRenderer | null {
    return this.#presenter.keeper.painter?.renderer ?? null;
  }

  get surface(): Surface | null {
    return this.#presenter.keeper.painter?.surface ?? null;
  }

  /** The first of `placements`. */
  get placement(): Placement | null {
    return this.placements[0] ?? null;
  }

  /** One for each source on show. A new renderer has new ones, with the same settings. */
  get placements(): Placement[] {
    const { shown, coming } = this.#presenter.scenes;
    return (shown ?? coming)?.placements ?? [];
  }

  get pose(): Pose {
    return this.#rig.pose;
  }

  set pose(pose: Pose) {
    const [position, target] = (['position', 'target'] as const).map(
      (name) => finiteNumbers(pose?.[name], 3, name) as Vec3,
    );
    this.#rig.pose = { position, target };
    this.#steered('none');
  }

  /**
   * Shows these in place of `src`, and gives `loaded`. The old scene stays until they have loaded, and if none does.
   *
   * @example
   * await viewer.show([{ source: input.files[0], maxShDegree: 1 }]);
   */
  show(sources: readonly ViewerSource[]): Promise<void> {
    const areSources = Array.isArray(sources) && sources.every((one) => Object(one).source);
    expectArgument(areSources, 'show() takes an array such as [{ source: file }].');
    this.#presenter.show(sources);
    return this.loaded;
  }

  /** Goes back to the start camera, or frames the scene. */
  resetCamera(): void {
    this.#reset('none');
  }

  /** For a change to what the page draws in the `draw` event. */
  requestFrame(): void {
    this.#presenter.frames.request();
  }

  /** Resolves when the picture on screen is final: loads, finer levels and the sort are done. */
  settled(): Promise<void> {
    return this.#presenter.settled();
  }

  override focus(options?: FocusOptions): void {
    this.#shell.stage.focus(options);
  }

  connectedCallback(): void {
    upgradeProperties(this, [...SplatViewer.observedAttributes, 'pose']);
    this.#connect();
  }

  disconnectedCallback(): void {
    // To move an element is to remove it and put it back.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#connection?.abort();
      this.#connection = null;
      this.#presenter.isOnScreen = false;
      this.#presenter.stop();
    });
  }

  attributeChangedCallback(name: string, old: string | null, value: string | null): void {
    if (old === value) return;
    if (name === 'src') this.#showSrc();
    if (name === 'poster') this.#shell.posterUrl = this.poster;
    if (name === 'backend' || name === 'depth-buffer') this.#presenter.keeper.restart();
    if (name === 'auto-rotate') this.#followMotionWishes();
    if ((name === 'loading' || name === 'whole-page') && this.#connection) this.#connect();
    this.#controls.mode = parseKeyword(this.controls, MODES);
    this.#rig.fov = parsePositive(this.fieldOfView, 180) ?? USUAL_FOV;
    if (name.startsWith('camera-')) this.#reset('none');
    if (name === 'field-of-view') this.#director.refit();
    this.#describe();
    this.requestFrame();
  }

  #showSrc(): void {
    const source = this.src.trim();
    const { shown, coming } = this.#presenter.scenes;
    if (source || shown || coming) this.#presenter.show(source ? [{ source }] : []);
  }

  #connect(): void {
    this.#connection?.abort();
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    const presenter = this.#presenter;
    const near = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && presenter.start(), {
      rootMargin: LOAD_MARGIN,
    });
    const onScreen = new IntersectionObserver((seen) => {
      presenter.isOnScreen = seen.at(-1)?.isIntersecting ?? false;
    });
    const sized = new ResizeObserver(() => this.#resized());
    const edited = new MutationObserver(() => this.requestFrame());
    for (const observer of [near, onScreen, sized]) observer.observe(this.#shell.stage);
    edited.observe(this, { subtree: true, attributeFilter: ['data-position'] });
    signal.addEventListener('abort', () => {
      for (const observer of [near, onScreen, sized, edited]) observer.disconnect();
    });
    this.#controls.followKeys(this.wholePage ? document : this, signal);
    this.#reducedMotion.addEventListener('change', () => this.#followMotionWishes(), { signal });
    if (parseKeyword(this.loading, ['lazy', 'eager']) === 'eager') presenter.start();
  }

  #resized(): void {
    const { clientWidth: width, clientHeight: height } = this.#shell.stage;
    if (width * height === 0) return;
    this.#presenter.frames.size = { width, height };
    this.#director.refit();
    this.requestFrame();
  }

  #describe(): void {
    const rotates = this.autoRotate ? this.#director.rotates : null;
    this.#shell.describe(this.alt, this.#controls.mode, this.#presenter.hasPicture, rotates);
  }

  /** A visitor who wants less motion can still start it with the button. */
  #followMotionWishes(): void {
    this.#setRotation(this.autoRotate && !this.#reducedMotion.matches);
  }

  #setRotation(rotates: boolean): void {
    this.#director.rotates = rotates;
    this.#describe();
    this.requestFrame();
  }

  #advance(seconds: number): void {
    this.#controls.advance(seconds);
    if (!this.#director.isTurning || this.#controls.isHeld || !this.#presenter.hasPicture) return;
    this.#director.turn(seconds);
    this.#presenter.frames.requestMove();
    this.#emit('camera-change', { source: 'none' });
  }

  /** A visitor may have moved the start camera while the first scene came in. */
  #arrived(isFirst: boolean): void {
    const keepsPose = isFirst && this.#director.isSteered && parsePoint(this.cameraPosition);
    const { pose } = this;
    this.#reset('none');
    if (keepsPose) this.pose = pose;
  }

  #steered(source: ViewerEvents['camera-change']['source']): void {
    this.#director.steered();
    this.#presenter.frames.requestMove();
    this.#emit('camera-change', { source });
  }

  #reset(source: ViewerEvents['camera-change']['source']): void {
    this.#director.reset();
    this.requestFrame();
    this.#emit('camera-change', { source });
  }

  /** Circles the surface at these shares of the picture from now on. */
  async #focusOn(x: number, y: number): Promise<void> {
    const { keeper, frames } = this.#presenter;
    if (!keeper.painter) return;
    const camera = frames.prepare(keeper.painter);
    const hit = await keeper.painter.renderer.pick(camera, x * camera.width, y * camera.height);
    if (!hit) return;
    this.#rig.pose = { position: this.pose.position, target: hit.point };
    this.#steered('user-interaction');
  }
}
