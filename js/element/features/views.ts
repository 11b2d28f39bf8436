// Named views, and `flyTo`. The code that animates a flight is fetched for the first one.
import { expectArgument } from '../../runtime/errors.js';
import { parsePoint, readPose } from '../base/attributes.js';
import type { FlyToOptions } from '../base/types.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { Pose, View } from '../settings/types.js';
import type { Features } from './index.js';

export class NamedViews {
  /** The name of the view that the camera is at, or is flying to. */
  current: string | undefined;
  readonly #viewer: ViewerBase;
  readonly #features: Features;
  /** What a script has assigned. While this is `null`, the element's children give the views, or else its settings. */
  #assigned: readonly View[] | null = null;
  /** `null` while no flight is under way. */
  #flight: AbortController | null = null;

  constructor(viewer: ViewerBase, features: Features) {
    this.#viewer = viewer;
    this.#features = features;
    viewer.on('move', (by) => by === 'flight' || this.stop());
    viewer.on('reset', () => this.stop());
    viewer.on('disconnect', () => this.stop());
  }

  get isFlying(): boolean {
    return this.#flight !== null;
  }

  get list(): readonly View[] {
    if (this.#assigned) return this.#assigned;
    const children = [...this.#viewer.element.querySelectorAll<HTMLElement>(':scope > [slot=view]')];
    if (children.length === 0) return this.#viewer.settings.views ?? [];
    return children.flatMap((child) => {
      const [position, target] = [child.dataset.position, child.dataset.target].map(parsePoint);
      const name = child.textContent.trim().replace(/\s+/g, ' ');
      return name && position && target ? { name, position, target } : [];
    });
  }

  set list(views: readonly View[] | null | undefined) {
    const areViews =
      Array.isArray(views ?? []) && (views ?? []).every((view) => view?.name && typeof view.name === 'string');
    expectArgument(areViews, "views must be an array such as [{ name: 'Front', position, target }].");
    this.#assigned = views?.map((view) => ({ name: view.name, ...readPose(view) })) ?? null;
    this.#viewer.update();
  }

  find(name: string): View | undefined {
    return this.list.find((view) => view.name === name);
  }

  /** Resolves with `true` on arrival, or `false` if anything else moved the camera on the way. */
  async flyTo(to: Pose | string, options?: FlyToOptions): Promise<boolean> {
    const viewer = this.#viewer;
    const { camera, loading } = this.#features;
    const duration = options?.duration ?? undefined;
    const view = typeof to === 'string' ? this.find(to) : to;
    expectArgument(view !== undefined || typeof to !== 'string', `There is no view named "${to}".`);
    const isDuration = duration === undefined || (Number.isFinite(duration) && duration >= 0);
    expectArgument(isDuration, 'duration must be a number of milliseconds, 0 or more.');
    const pose = readPose(view);

    // A start camera that the same script has set comes first, and must not end this flight.
    camera.applyAttributes();
    this.#flight?.abort();
    this.#flight = new AbortController();
    const { signal } = this.#flight;
    this.current = (view as Partial<View>).name;
    viewer.notify('flight');
    viewer.update();
    if (duration !== 0 && loading.hasPicture && viewer.loop.isOnScreen && !viewer.reducedMotion.matches) {
      // Without that code, the camera still gets there.
      const flight = await this.#features.use('flight').catch(() => null);
      if (!signal.aborted) await flight?.fly(pose, duration, signal);
    }
    if (signal.aborted) return false;
    this.#flight = null;
    camera.setPose(pose, 'flight');
    return true;
  }

  /** Ends a flight where it is. The camera is then at no view. */
  stop(): void {
    this.#flight?.abort();
    this.#flight = null;
    if (this.current === undefined) return;
    this.current = undefined;
    this.#viewer.update();
  }
}
