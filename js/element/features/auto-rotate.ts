// `auto-rotate`: the camera circles its target while nobody steers. A camera that flies or walks turns on the spot instead.
import type { ViewerBase } from '../base/viewer-base.js';
import type { Features } from './index.js';

const RADIANS_PER_SECOND = 0.2;
/** How long rotation waits after anything else has moved the camera. */
const DELAY_MS = 3000;

export class AutoRotate {
  readonly #viewer: ViewerBase;
  readonly #features: Features;
  #isOn = false;
  /** Set while rotation waits. */
  #delay: ReturnType<typeof setTimeout> | undefined;

  constructor(viewer: ViewerBase, features: Features) {
    this.#viewer = viewer;
    this.#features = features;
    // A visitor who wants less motion can still start it with the button.
    const followPreference = (): void => this.#setOn(viewer.has('auto-rotate') && !viewer.reducedMotion.matches);
    viewer.on('attribute', (name, isNew) => name === 'auto-rotate' && isNew && followPreference());
    viewer.on('connect', (signal) => viewer.reducedMotion.addEventListener('change', followPreference, { signal }));
    viewer.on('move', (by) => by === 'auto-rotate' || this.#wait());
    viewer.on('advance', (seconds) => this.#advance(seconds));
    viewer.on('update', () => this.#canRotate && viewer.loop.request());
    features.buttons.add('rotate', {
      label: 'Turn by itself',
      icon: 'M20 12a8 8 0 1 1-3-6.2L20 9M20 4v5h-5',
      suits: () => viewer.has('auto-rotate'),
      isPressed: () => this.#isOn,
      press: () => this.#setOn(!this.#isOn),
    });
  }

  get #canRotate(): boolean {
    const { loop, autoMotions } = this.#viewer;
    const isFree = this.#delay === undefined && !loop.isHeld && autoMotions.size === 1;
    return this.#isOn && isFree && !this.#features.views.isFlying && !this.#features.poster.isShown;
  }

  #setOn(isOn: boolean): void {
    this.#isOn = this.#features.camera.fitsAllSides = isOn;
    this.#viewer.autoMotions[isOn ? 'add' : 'delete'](this);
    this.#viewer.update();
  }

  #wait(): void {
    clearTimeout(this.#delay);
    this.#delay = setTimeout(() => {
      this.#delay = undefined;
      if (this.#isOn) this.#viewer.loop.request();
    }, DELAY_MS);
  }

  #advance(seconds: number): void {
    if (!this.#canRotate) return;
    this.#viewer.camera[this.#features.camera.isFirstPerson ? 'look' : 'orbit'](RADIANS_PER_SECOND * seconds, 0);
    this.#features.camera.moved('auto-rotate');
  }
}
