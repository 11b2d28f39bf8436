// `auto-rotate`: the camera circles its target while nobody steers. A camera that flies turns on the spot instead.
import type { ViewerBase } from '../base/viewer-base.js';
import type { Buttons } from './buttons.js';
import type { CameraController } from './camera.js';
import type { Poster } from './poster.js';

const RADIANS_PER_SECOND = 0.2;
/** How long rotation waits after anything else has moved the camera. */
const DELAY_MS = 3000;

export class AutoRotate {
  readonly #viewer: ViewerBase;
  readonly #camera: CameraController;
  readonly #poster: Poster;
  #isOn = false;
  /** Set while rotation waits. */
  #delay: ReturnType<typeof setTimeout> | undefined;

  constructor(viewer: ViewerBase, camera: CameraController, poster: Poster, buttons: Buttons) {
    this.#viewer = viewer;
    this.#camera = camera;
    this.#poster = poster;
    // A visitor who wants less motion can still start it with the button.
    const followPreference = (): void => this.#turn(viewer.has('auto-rotate') && !viewer.reducedMotion.matches);
    viewer.on('attribute', (name, isNew) => name === 'auto-rotate' && isNew && followPreference());
    viewer.on('connect', (signal) => viewer.reducedMotion.addEventListener('change', followPreference, { signal }));
    viewer.on('move', (by) => by === 'auto-rotate' || this.#wait());
    viewer.on('advance', (seconds) => this.#advance(seconds));
    viewer.on('update', () => this.#canRotate && viewer.loop.request());
    buttons.add('rotate', {
      label: 'Turn by itself',
      icon: 'M9 6v12l10-6z',
      suits: () => viewer.has('auto-rotate'),
      isPressed: () => this.#isOn,
      press: () => this.#turn(!this.#isOn),
    });
  }

  get #canRotate(): boolean {
    const { loop, endlessMotions } = this.#viewer;
    const isFree = this.#delay === undefined && !loop.isHeld && endlessMotions.size === 1;
    return this.#isOn && isFree && !this.#poster.isShown;
  }

  #turn(isOn: boolean): void {
    this.#isOn = this.#camera.fitsAllSides = isOn;
    this.#viewer.endlessMotions[isOn ? 'add' : 'delete'](this);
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
    this.#viewer.camera[this.#camera.mode === 'fly' ? 'look' : 'orbit'](RADIANS_PER_SECOND * seconds, 0);
    this.#camera.moved('auto-rotate');
  }
}
