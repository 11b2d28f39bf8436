// The features of a viewer: those that every page has, and those that are fetched when a page first uses them.
import { importFeature } from '../../runtime/compile.js';
import { describe } from '../../runtime/errors.js';
import type { ViewerBase } from '../base/viewer-base.js';
import { adaptQuality } from './adaptive-quality.js';
import { showBackgroundAndCredit } from './appearance.js';
import { AutoRotate } from './auto-rotate.js';
import { Buttons } from './buttons.js';
import { CameraController } from './camera.js';
import { Controls } from './controls.js';
import { OrbitLimits } from './limits.js';
import { Loading } from './loading.js';
import { Poster } from './poster.js';
import { Settled } from './settled.js';
import { Status } from './status.js';
import { NamedViews } from './views.js';

const hasViews = (_: ViewerBase, { views }: Features): boolean => views.list.length > 0;

/** Walking and its voxels wait for the first picture, so that they do not delay it. */
const isWalking = (_: ViewerBase, { camera, loading }: Features): boolean =>
  loading.hasPicture && camera.mode === 'walk';
/** For a feature that is fetched only by an explicit `use`. */
const never = (): boolean => false;

/** Each module's default export is a class that takes the base and the `Features`. */
const OPTIONAL = {
  annotation: {
    isUsed: ({ dom, settings }: ViewerBase) =>
      dom.hotspots.assignedElements().length > 0 || !!settings.hotspots?.length,
    load: () => import('./annotation.js'),
  },
  // Flight starts with the views, so that the first click on a view does not wait for its code.
  flight: { isUsed: hasViews, load: () => import('./flight.js') },
  tour: { isUsed: hasViews, load: () => import('./tour.js') },
  link: { isUsed: (viewer: ViewerBase) => viewer.has('view-link'), load: () => import('./link.js') },
  walking: { isUsed: isWalking, load: () => import('./walking.js') },
  voxels: {
    // An orbit needs voxels only for its default limits.
    isUsed: (viewer: ViewerBase, { loading, camera, limits }: Features): boolean =>
      loading.hasPicture && viewer.has('voxels') && (camera.isFirstPerson || limits.hasVisitorMoved),
    load: () => import('./voxels.js'),
  },
  measuring: {
    isUsed: (viewer: ViewerBase, features: Features): boolean => viewer.has('measure') || isWalking(viewer, features),
    load: () => import('./measuring.js'),
  },
  picking: { isUsed: never, load: () => import('./picking.js') },
  objectLimits: { isUsed: never, load: () => import('./object-limits.js') },
};

type OptionalName = keyof typeof OPTIONAL;
type Optional<Name extends OptionalName> = InstanceType<
  Awaited<ReturnType<(typeof OPTIONAL)[Name]['load']>>['default']
>;

export class Features {
  readonly loading: Loading;
  readonly camera: CameraController;
  readonly poster: Poster;
  readonly status: Status;
  readonly buttons: Buttons;
  readonly settled: Settled;
  readonly views: NamedViews;
  readonly limits: OrbitLimits;
  readonly controls: Controls;
  /** The optional features that have started. */
  readonly running: { [Name in OptionalName]?: Optional<Name> } = {};
  readonly #viewer: ViewerBase;
  readonly #optional = new Map<OptionalName, Promise<unknown>>();

  /** A feature receives each hook after the features that it depends on, so it sees their new state. */
  constructor(viewer: ViewerBase, explain: (error: unknown) => string) {
    this.#viewer = viewer;
    this.loading = new Loading(viewer);
    this.camera = new CameraController(viewer, this.loading);
    this.poster = new Poster(viewer, this.loading, this.camera);
    this.status = new Status(viewer, this.loading, this.poster, explain);
    this.buttons = new Buttons(viewer, this.loading);
    this.settled = new Settled(viewer, this.loading);
    this.views = new NamedViews(viewer, this);
    this.limits = new OrbitLimits(viewer, this.camera);
    this.controls = new Controls(viewer, this.camera, this.limits, this.status, this.buttons);
    viewer.on('move', (by) => by === 'visitor' && this.camera.mode === 'orbit' && this.use('objectLimits'));
    new AutoRotate(viewer, this);
    adaptQuality(viewer);
    showBackgroundAndCredit(viewer);
    viewer.on('update', () => this.#loadUsed());
  }

  /** Fetches and starts an optional feature, unless that has been done. */
  use<Name extends OptionalName>(name: Name): Promise<Optional<Name>> {
    if (!this.#optional.has(name)) {
      const starting = this.#start(name);
      this.#optional.set(name, starting);
      // The scene can be shown without it, so this is no `error`.
      const report = (error: unknown): void =>
        this.status.warnBriefly({ code: 'module-unavailable', path: '', message: describe(error) });
      this.#viewer.addTask(starting.then(() => this.#viewer.update(), report));
    }
    return this.#optional.get(name) as Promise<Optional<Name>>;
  }

  async #start(name: OptionalName): Promise<unknown> {
    const module = await importFeature<{ default: new (viewer: ViewerBase, features: Features) => unknown }>(
      OPTIONAL[name].load(),
    );
    const feature = new module.default(this.#viewer, this);
    Object.assign(this.running, { [name]: feature });
    return feature;
  }

  /** A viewer that is still far from the screen fetches nothing. */
  #loadUsed(): void {
    if (!this.#viewer.context.isActive) return;
    for (const name of Object.keys(OPTIONAL) as OptionalName[])
      if (OPTIONAL[name].isUsed(this.#viewer, this)) void this.use(name);
  }
}
