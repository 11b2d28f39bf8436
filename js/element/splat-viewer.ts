import type { SurveyFindings } from '../convert/survey-types.js';
import type { Placement, ReadonlyBounds, SplatRenderer } from '../render/base/types.js';
import { expectArgument } from '../runtime/errors.js';
import { readPose, reflect, upgradeProperties } from './base/attributes.js';
import type { FlyToOptions, Surface, SurfacePoint, ViewerEvents, ViewerSource } from './base/types.js';
import { ViewerBase } from './base/viewer-base.js';
import { explain } from './explain.js';
import { CAMERA_ATTRIBUTES } from './features/camera.js';
import { Features } from './features/index.js';
import type { Pose, SceneSettings, View } from './settings/types.js';

const TEXTS = [
  ...['src', 'poster', 'alt', 'loading', 'backend', 'controls', 'splat-budget', 'hide-buttons', 'view-link'],
  ...['voxels', 'eye-height', 'measure'],
  ...CAMERA_ATTRIBUTES,
];
const SWITCHES = ['auto-rotate', 'whole-page', 'depth-buffer'];

const ElementOrNothing = globalThis.HTMLElement ?? (class {} as typeof HTMLElement);

type Listener<Type extends keyof ViewerEvents> = (event: CustomEvent<ViewerEvents[Type]>) => unknown;

/**
 * `<splat-viewer>`: a scene on a page, with controls. docs/viewer.md has its attributes and events.
 *
 * @example
 * <splat-viewer src="site/scene.json"></splat-viewer>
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
  declare voxels: string;
  declare eyeHeight: string;
  declare measure: string;
  declare cameraPosition: string;
  declare cameraTarget: string;
  declare fieldOfView: string;
  declare minDistance: string;
  declare maxDistance: string;
  declare minElevation: string;
  declare maxElevation: string;
  declare panning: string;
  declare hideButtons: string;
  declare viewLink: string;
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

  /** The bounds of what the page draws in the `draw` event, so that framing includes it. */
  declare meshBounds?: ReadonlyBounds | null;

  readonly #base = new ViewerBase(this);
  readonly #features = new Features(this.#base, explain);

  /** Resolves at the first frame of the current `src`, and rejects if there will be none. */
  get loaded(): Promise<void> {
    return this.#features.loading.loaded;
  }

  /** `null` until `ready`, and while a lost one is being replaced. Its settings pass to the next. */
  get renderer(): SplatRenderer | null {
    return this.#base.context.current?.renderer ?? null;
  }

  get surface(): Surface | null {
    return this.#base.context.current?.surface ?? null;
  }

  /** The first of `placements`. */
  get placement(): Placement | null {
    return this.placements[0] ?? null;
  }

  /** One placement for each source that is shown. A new renderer has new placements, with the same settings. */
  get placements(): Placement[] {
    const { shown, next } = this.#features.loading;
    return (shown ?? next)?.placements ?? [];
  }

  /** The presentation settings from the current scene.json. Empty for any other source. */
  get settings(): Readonly<SceneSettings> {
    return this.#base.settings;
  }

  /** The survey's findings for the current scene. `null` if it came with a camera, or has several sources. */
  get survey(): SurveyFindings | null {
    return this.#features.camera.findings?.survey ?? null;
  }

  get pose(): Pose {
    return this.#features.camera.pose;
  }

  set pose(pose: Pose) {
    this.#features.camera.setPose(readPose(pose), 'page');
  }

  /** The named views: those that have been assigned or, after `null`, those of the children with `slot="view"`. */
  get views(): readonly View[] {
    return this.#features.views.list;
  }

  set views(views: readonly View[] | null) {
    this.#features.views.list = views;
  }

  /**
   * Moves the camera smoothly to a pose, or to the view of that name. Resolves with `true` on arrival, and with `false`
   * if the visitor or the page moves the camera first. For a visitor who wants reduced motion, the camera jumps.
   *
   * @example
   * await viewer.flyTo({ position: [0, 1, 3], target: [0, 1, 0] }, { duration: 800 });
   */
  flyTo(to: Pose | string, options?: FlyToOptions): Promise<boolean> {
    return this.#features.views.flyTo(to, options);
  }

  /**
   * Flies to each of `views` in turn. Resolves with `true` after the last, and with `false` if it is stopped first.
   *
   * @example
   * while (await viewer.playTour());
   */
  async playTour(): Promise<boolean> {
    return (await this.#features.use('tour')).play();
  }

  async stopTour(): Promise<void> {
    (await this.#features.use('tour')).stop();
  }

  /**
   * Shows these sources instead of `src`, and returns `loaded`. The old scene stays until they have loaded, or if they
   * all fail.
   *
   * @example
   * await viewer.show([{ source: input.files[0], maxShDegree: 1 }]);
   */
  show(sources: readonly ViewerSource[]): Promise<void> {
    const areSources = Array.isArray(sources) && sources.every((one) => Object(one).source);
    expectArgument(areSources, 'show() takes an array such as [{ source: file }].');
    this.#features.loading.show(sources);
    return this.loaded;
  }

  /**
   * The surface under a point, which is given in CSS pixels from the element's top left, or `null` if there is none. In
   * a streamed scene it first loads the finest level there, so the result does not depend on the level on show.
   *
   * @example
   * viewer.addEventListener('click', async (event) => console.log(await viewer.pick(event.offsetX, event.offsetY)));
   */
  async pick(x: number, y: number): Promise<SurfacePoint | null> {
    expectArgument(Number.isFinite(x) && Number.isFinite(y), 'x and y must be finite numbers.');
    return (await this.#features.use('picking')).pick(x, y);
  }

  /** Goes back to the start camera, or frames the scene. */
  resetCamera(): void {
    this.#features.camera.reset('page');
  }

  /** Requests a frame. Call it when something that the page draws in the `draw` event has changed. */
  requestFrame(): void {
    this.#base.loop.request();
  }

  /** Resolves when the picture on screen is final: loads, finer levels and the sort are done. */
  settled(): Promise<void> {
    return this.#features.settled.wait();
  }

  override focus(options?: FocusOptions): void {
    this.#base.dom.stage.focus(options);
  }

  connectedCallback(): void {
    upgradeProperties(this, [...SplatViewer.observedAttributes, 'pose', 'views']);
    this.#base.connect();
  }

  disconnectedCallback(): void {
    // Moving an element removes it and puts it back within one script.
    queueMicrotask(() => this.isConnected || this.#base.disconnect());
  }

  attributeChangedCallback(name: string, old: string | null, value: string | null): void {
    this.#base.notify('attribute', name, old !== value);
    if (old !== value) this.#base.update();
  }
}
