// The camera: where it starts, how it frames a scene, and `pose`. Every feature that moves it reports that here.
import { type Box, type Point, vec3 } from '../../math/matrix.js';
import { nameOf } from '../../runtime/source.js';
import { parseKeyword, parsePoint, parsePositive } from '../base/attributes.js';
import { DEFAULT_FOV } from '../base/orbit-camera.js';
import type { Mover, ViewerBase } from '../base/viewer-base.js';
import type { Pose } from '../settings/types.js';
import type { Loading } from './loading.js';
import { findStartView } from './start-view.js';
import type { Findings } from './survey.js';

export const MODES = ['orbit', 'fly', 'walk', 'none'] as const;
export type Mode = (typeof MODES)[number];

/**
 * These attributes describe the camera for one scene, so they take effect when the scene that they were set with
 * arrives.
 */
export const CAMERA_ATTRIBUTES = [
  ...['camera-position', 'camera-target', 'field-of-view'],
  ...['min-distance', 'max-distance', 'min-elevation', 'max-elevation', 'panning'],
];

const union = (boxes: readonly Box[]): Box => ({
  min: vec3((i) => Math.min(...boxes.map(({ min }) => min[i]))),
  max: vec3((i) => Math.max(...boxes.map(({ max }) => max[i]))),
});

export class CameraController {
  /** Whether framing keeps the scene in view from every side, for a camera that will circle it. */
  fitsAllSides = false;
  /** The bounds of everything that should be in view, as of the last reset. `null` if there is nothing. */
  bounds: Box | null = null;
  readonly #viewer: ViewerBase;
  readonly #loading: Loading;
  /** The start camera of the scene on show. */
  #start: { position?: Point | undefined; target?: Point | undefined } = {};
  /** The survey's findings for each scene that came without a camera. */
  readonly #findings = new WeakMap<object, Findings | undefined>();
  /** Whether the start is the survey's, inside a place. */
  #startsInside = false;
  /** Who has moved the camera since its last reset. Auto-rotation does not count. */
  readonly #movers = new Set<Mover>();
  /** Those of `CAMERA_ATTRIBUTES` that have changed, but have not taken effect yet. */
  readonly #changed = new Set<string>();

  constructor(viewer: ViewerBase, loading: Loading) {
    this.#viewer = viewer;
    this.#loading = loading;
    viewer.on('attribute', (name, isNew) => {
      if (isNew && name === 'controls') viewer.notify('constrain', 'page');
      if (!isNew || !CAMERA_ATTRIBUTES.includes(name)) return;
      this.#changed.add(name);
      // The same script may be about to change `src` too.
      queueMicrotask(() => this.applyAttributes());
    });
    viewer.on('placement', (placement, options, tasks) => {
      const scene = loading.next;
      // A published site has been surveyed already.
      const isWanted = (): boolean =>
        !/scene\.json$/i.test(nameOf(placement.source)) &&
        !viewer.attribute('camera-position') &&
        !viewer.attribute('camera-target');
      if (scene)
        tasks.push(
          findStartView(viewer, placement, options, isWanted).then((found) => this.#findings.set(scene, found)),
        );
    });
    viewer.on('resize', () => this.#refit());
    viewer.on('settings', () => loading.shown || this.#sceneArrived(true));
    viewer.on('scene', (isFirst) => this.#sceneArrived(isFirst));
  }

  get mode(): Mode {
    return parseKeyword(this.#viewer.attribute('controls') ?? (this.#startsInside ? 'fly' : null), MODES);
  }

  /** The survey's findings for the current scene, if it has been surveyed. */
  get findings(): Findings | undefined {
    return this.#findings.get(this.#loading.shown ?? this);
  }

  /** Whether the camera turns on the spot, instead of going round a target. */
  get isFirstPerson(): boolean {
    return this.mode === 'fly' || this.mode === 'walk';
  }

  /** Whether the camera has left its start. */
  get hasMoved(): boolean {
    return this.#movers.size > 0;
  }

  get pose(): Pose {
    this.applyAttributes();
    return this.#viewer.camera.pose;
  }

  setPose(pose: Pose, by: Mover): void {
    this.applyAttributes();
    this.#viewer.camera.pose = pose;
    this.moved(by);
  }

  /** Call it after each change to `viewer.camera`. */
  moved(by: Mover): void {
    if (by !== 'auto-rotate') this.#movers.add(by);
    this.#viewer.notify('constrain', by);
    this.#viewer.loop.requestMove();
    this.#viewer.notify('move', by);
    this.#emitChange(by);
  }

  /** Goes back to the start camera, or frames the scene. */
  reset(by: Mover): void {
    this.applyAttributes();
    this.#goToStart();
    this.#emitChange(by);
  }

  #emitChange(by: Mover): void {
    this.#viewer.emit('camera-change', { source: by === 'visitor' ? 'user-interaction' : 'none' });
  }

  #goToStart(): void {
    const viewer = this.#viewer;
    const { meshBounds } = viewer.element;
    const placement = this.#loading.shown?.placements[0];
    const found = placement && this.findings?.placed(placement.matrix);
    const boxes = [...(found ? [found.bounds] : this.#loading.boxes), ...(meshBounds ? [meshBounds] : [])];
    const isPlace = this.findings?.survey.kind === 'place';
    const inside = isPlace && !this.#start.position && !this.#start.target ? found?.start : undefined;
    const { position, target } = inside ?? this.#start;
    this.#startsInside = Boolean(inside);
    this.#readFov();
    this.bounds = boxes.length > 0 ? union(boxes) : null;
    viewer.camera.start(this.bounds, position, target);
    this.#movers.clear();
    // Framing depends on the direction, which a limit may change.
    viewer.notify('constrain', 'page');
    this.#refit();
    viewer.notify('reset');
    viewer.loop.request();
  }

  /** A camera without a start position keeps the scene in view until it is moved. */
  #refit(): void {
    const { camera, loop } = this.#viewer;
    const hasPosition = this.#start.position || this.#startsInside;
    if (this.bounds && !hasPosition && !this.hasMoved) camera.fit(this.bounds, loop.aspect, this.fitsAllSides);
    this.#viewer.notify('constrain', 'page');
  }

  #readFov(): void {
    const own = this.#startsInside ? this.findings?.survey.start.fov : undefined;
    this.#viewer.camera.fov = parsePositive(this.#viewer.attribute('field-of-view'), 180) ?? own ?? DEFAULT_FOV;
  }

  #readAttributes(): void {
    const viewer = this.#viewer;
    const [position, target] = ['camera-position', 'camera-target'].map((name) => parsePoint(viewer.attribute(name)));
    this.#start = { position, target };
    this.#readFov();
    viewer.notify('camera-attributes');
    this.#changed.clear();
  }

  /** Applies changed attributes, unless they are meant for a scene that has not yet replaced the current one. */
  applyAttributes(): void {
    const { shown, next } = this.#loading;
    // The arrival of that scene reads them all. If it fails, the old scene keeps its camera.
    if (shown && next) this.#changed.clear();
    if (this.#changed.size === 0) return;
    const startChanged = [...this.#changed].some((name) => name.startsWith('camera-'));
    this.#readAttributes();
    if (startChanged) this.reset('page');
    else this.#refit();
    this.#viewer.update();
  }

  /**
   * The camera may have been moved while the first scene was loading. A pose that the page gave is kept. A visitor's
   * is kept only if it began at a start camera, since otherwise it has no relation to the scene.
   */
  #sceneArrived(isFirst: boolean): void {
    const { camera } = this.#viewer;
    const { pose } = camera;
    const mover = [...this.#movers].find((by) => by !== 'visitor' || this.#start.position);
    this.#readAttributes();
    this.reset('page');
    if (isFirst && mover) this.setPose(pose, 'page');
  }
}
