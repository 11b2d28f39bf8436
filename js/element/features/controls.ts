// Controls: the mouse, fingers and keys, turned into moves of the camera.
import { add, length, type Point, vec3 } from '../../math/matrix.js';
import type { OrbitCamera } from '../base/orbit-camera.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { Buttons } from './buttons.js';
import type { CameraController, Mode } from './camera.js';
import type { OrbitLimits } from './limits.js';
import type { Status } from './status.js';

const RADIANS_PER_PIXEL = { orbit: 0.006, fly: 0.004 };
const RADIANS_PER_SECOND = 1.4;
/** The speed of flight in a scene without voxels, in radii of the scene. */
const RADII_PER_SECOND = 0.3;
/** A pinch of one pixel moves the camera as far as holding a key for this long. */
const SECONDS_PER_PIXEL = 0.0067;
const SHIFT_SPEEDUP = { fly: 4, walk: 2.5 };
/** The effect of one key press: as a drag in pixels, as a zoom factor, and as seconds of flight. */
const [KEY_PIXELS, KEY_ZOOM, KEY_SECONDS] = [24, 1.15, 0.03];
const ZOOM_PER_WHEEL_PIXEL = 0.0015;
/** Some mice report the wheel in lines. */
const PIXELS_PER_LINE = 25;
/** A press that goes no further than this is a click. */
const CLICK_PIXELS = 4;
/** By the time that a finger has gone this far, the browser has decided whether it scrolls the page. */
const SCROLL_PIXELS = 16;

const WHEEL_HINT = 'To zoom, click the scene first, or hold Ctrl.';

/** For screen readers. */
const KEY_HELP: Record<Mode, string> = {
  orbit: 'Arrow keys turn the view, and with Shift they pan. Plus and minus zoom. F resets.',
  fly: 'W, A, S and D fly, E and Q rise and sink, and arrow keys turn. F resets.',
  walk: 'W, A, S and D or the up and down arrows walk. Left and right arrows turn, and E and Q look up and down. F resets.',
  none: '',
};

const ARROWS: Record<string, [right: number, down: number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Keyed by the key's physical position, so that every keyboard layout has the same cluster. */
const FLIGHT: Record<string, [right: number, rise: number, forward: number] | undefined> = {
  KeyD: [1, 0, 0],
  KeyA: [-1, 0, 0],
  KeyE: [0, 1, 0],
  KeyQ: [0, -1, 0],
  KeyW: [0, 0, 1],
  KeyS: [0, 0, -1],
};

const ZOOMS: Record<string, number | undefined> = { '+': 1 / KEY_ZOOM, '=': 1 / KEY_ZOOM, '-': KEY_ZOOM };

/** Whether a control of the page uses this key itself. */
function isTaken(event: KeyboardEvent): boolean {
  // An element in an iframe is no instance of this window's `HTMLElement`.
  const target = event.composedPath()[0] as Partial<HTMLElement>;
  if (target.matches?.('select, [type=range], [type=radio]')) return event.key.length > 1;
  const textFields = 'textarea, input:not([type=checkbox], [type=button], [type=file])';
  return Boolean(target.isContentEditable || target.matches?.(textFields));
}

/** A pointer that is down on the stage. */
interface Press {
  readonly first: PointerEvent;
  last: PointerEvent;
}

export class Controls {
  /** In units a second. The walking and voxel features set these. Until then, a walker can only look around. */
  readonly speeds: { walk: number; fly?: number | undefined } = { walk: 0 };
  /** Whether the mode was `walk`, and has been nothing but `fly` since. */
  hasWalked = false;
  readonly #viewer: ViewerBase;
  readonly #camera: OrbitCamera;
  readonly #controller: CameraController;
  readonly #limits: OrbitLimits;
  readonly #status: Status;
  readonly #presses = new Map<number, Press>();
  readonly #heldKeys = new Set<string>();
  #stick: [right: number, forward: number] = [0, 0];
  #isShiftHeld = false;
  /**
   * What the visitor last did on the stage since the pointer entered it. The viewer takes the wheel only after a click.
   */
  #gesture: 'click' | 'drag' | null = null;
  /** Ends the listeners for keys. */
  #keyListeners: AbortController | undefined;

  constructor(viewer: ViewerBase, controller: CameraController, limits: OrbitLimits, status: Status, buttons: Buttons) {
    this.#viewer = viewer;
    this.#camera = viewer.camera;
    this.#controller = controller;
    this.#limits = limits;
    this.#status = status;
    this.#followPointers();
    this.#followStick();
    viewer.dom.stage.addEventListener('wheel', (event) => this.#wheel(event), { passive: false });
    viewer.on('connect', () => this.#followKeys());
    viewer.on('disconnect', () => this.#followKeys());
    viewer.on('attribute', (name, isNew) => name === 'whole-page' && isNew && this.#followKeys());
    viewer.on('update', () => this.#describe());
    viewer.on('advance', (seconds) => this.#advance(seconds));
    buttons.add('fly', {
      label: 'Fly',
      icon: 'M21 3 3 10l8 3 3 8zM21 3 11 13',
      // Flight would take the visitor past the limits.
      suits: () => controller.isFirstPerson || (this.#mode === 'orbit' && !limits.areSet),
      isPressed: () => this.#mode === 'fly',
      press: () =>
        viewer.element.setAttribute('controls', this.#mode !== 'fly' ? 'fly' : this.hasWalked ? 'walk' : 'orbit'),
    });
    buttons.add('reset', {
      label: 'Reset the view',
      icon: 'M3 11l9-8 9 8M6 9v11h12V9',
      suits: () => this.#mode !== 'none',
      press: () => controller.reset('visitor'),
    });
  }

  get #mode(): Mode {
    return this.#controller.mode;
  }

  /** Whether there is no page to scroll, so that the viewer takes every wheel and every finger. */
  get #fillsScreen(): boolean {
    return this.#viewer.has('whole-page') || this.#viewer.element.matches(':fullscreen');
  }

  #moved(): void {
    this.#controller.moved('visitor');
  }

  #updateHeld(): void {
    const { loop } = this.#viewer;
    loop.isHeld = this.#presses.size + this.#heldKeys.size > 0 || this.#stick.some(Boolean);
    // Rotation that has paused for the press goes on with the next frame.
    if (!loop.isHeld && this.#viewer.autoMotions.size > 0) loop.request();
  }

  #describe(): void {
    const { stage } = this.#viewer.dom;
    stage.setAttribute('aria-label', this.#viewer.attribute('alt') || 'A 3D scene');
    stage.setAttribute('aria-description', KEY_HELP[this.#mode]);
    stage.dataset.mode = this.#mode;
    if (this.#mode !== 'fly') this.hasWalked = this.#mode === 'walk';
    if (this.#mode === 'none') stage.removeAttribute('tabindex');
    else stage.tabIndex = 0;
  }

  #followKeys(): void {
    const viewer = this.#viewer;
    const release = (): void => {
      this.#heldKeys.clear();
      this.#updateHeld();
    };
    this.#keyListeners?.abort();
    release();
    if (!viewer.connection) return;
    this.#keyListeners = new AbortController();
    const { signal } = this.#keyListeners;
    const scope = viewer.has('whole-page') ? viewer.element.ownerDocument : viewer.element;
    scope.addEventListener('keydown', (event) => this.#keyDown(event as KeyboardEvent), { signal });
    viewer.window.addEventListener('keyup', (event) => this.#keyUp(event), { signal });
    viewer.window.addEventListener('blur', release, { signal });
  }

  /** Flies or walks on for as long as keys or the stick are held. */
  #advance(seconds: number): void {
    if (!this.#controller.isFirstPerson || (this.#heldKeys.size === 0 && !this.#stick.some(Boolean))) return;
    const isWalking = this.#mode === 'walk';
    const angle = seconds * RADIANS_PER_SECOND;
    let way: Point = [this.#stick[0], 0, this.#stick[1]];
    for (const code of this.#heldKeys) {
      const [[right, rise, forward], [toRight, down]] = [FLIGHT[code] ?? [0, 0, 0], ARROWS[code] ?? [0, 0]];
      // A walker cannot rise, so the arrows go forward and back, and E and Q look up and down.
      way = add(way, isWalking ? [right, 0, forward - down] : [right, rise, forward]);
      this.#camera.look(-angle * toRight, angle * (isWalking ? -rise : down));
    }
    const time =
      (seconds * (this.#isShiftHeld ? SHIFT_SPEEDUP[isWalking ? 'walk' : 'fly'] : 1)) / Math.max(1, length(way));
    this.#travel(...vec3((i) => way[i] * time));
    this.#moved();
  }

  /** Moves along each of the camera's axes for a number of seconds. A walker moves horizontally, wherever they look. */
  #travel(right: number, rise: number, forward: number): void {
    const camera = this.#camera;
    const { pitch, radius } = camera;
    const isWalking = this.#mode === 'walk';
    const speed = isWalking ? this.speeds.walk : this.speeds.fly;
    const radii = speed === undefined ? RADII_PER_SECOND : speed / radius;
    if (isWalking) camera.pitch = 0;
    camera.fly(right * radii, rise * radii, forward * radii);
    camera.pitch = pitch;
  }

  #followPointers(): void {
    const { stage } = this.#viewer.dom;
    stage.addEventListener('pointerdown', (event) => {
      if (this.#mode === 'none') return;
      stage.setPointerCapture(event.pointerId);
      this.#presses.set(event.pointerId, { first: event, last: event });
      this.#gesture = 'click';
      this.#updateHeld();
    });
    stage.addEventListener('pointermove', (event) => this.#drag(event));
    stage.addEventListener('lostpointercapture', ({ pointerId }) => {
      this.#presses.delete(pointerId);
      this.#updateHeld();
    });
    stage.addEventListener('pointerleave', () => {
      this.#gesture = null;
    });
    // Features listen for this `tap`. A browser's `click` also ends a drag, and may be left out after a swipe.
    stage.addEventListener('pointerup', ({ pointerId, button, clientX, clientY }) => {
      const isOnlyPress = this.#presses.size === 1 && this.#presses.has(pointerId);
      if (isOnlyPress && button === 0 && this.#gesture === 'click')
        stage.dispatchEvent(new MouseEvent('tap', { clientX, clientY, cancelable: true }));
    });
    stage.addEventListener('contextmenu', (event) => this.#mode !== 'none' && event.preventDefault());
    stage.addEventListener('dblclick', ({ offsetX, offsetY }) => {
      // A pick fails only with its renderer, which reports that.
      if (this.#mode === 'orbit' && this.#limits.allowPanning)
        this.#orbitPoint(offsetX / stage.clientWidth, offsetY / stage.clientHeight).catch(() => {});
    });
  }

  /** Sets the target to the surface at these fractions of the picture's width and height. */
  async #orbitPoint(x: number, y: number): Promise<void> {
    const { context, loop } = this.#viewer;
    if (!context.current) return;
    const camera = loop.prepare(context.current);
    const hit = await context.current.renderer.pick(camera, x * camera.width, y * camera.height);
    if (hit) this.#controller.setPose({ position: this.#camera.pose.position, target: hit.point }, 'visitor');
  }

  #drag(event: PointerEvent): void {
    const press = this.#presses.get(event.pointerId);
    if (!press) return;
    const { first, last } = press;
    const other = [...this.#presses.values()].find((one) => one !== press)?.last;
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const [across, along] = [Math.abs(event.clientX - first.clientX), Math.abs(event.clientY - first.clientY)];
    press.last = event;
    if (right === 0 && down === 0) return;
    if (event.pointerType !== 'mouse' && !other && this.#gesture !== 'drag' && !this.#fillsScreen) {
      // The browser sends a few moves before it takes over a finger to scroll the page. Those must not move the camera.
      if (across <= Math.max(SCROLL_PIXELS, along)) return;
    }
    if (Math.hypot(across, along) > CLICK_PIXELS) this.#gesture = 'drag';
    if (other) {
      const apart = ({ clientX, clientY }: PointerEvent): number =>
        Math.hypot(clientX - other.clientX, clientY - other.clientY) || 1;
      if (this.#controller.isFirstPerson) this.#travel(0, 0, SECONDS_PER_PIXEL * (apart(event) - apart(last)));
      else this.#camera.zoom(apart(last) / apart(event));
      this.#pan(right / 2, down / 2);
    } else if ((event.shiftKey || event.buttons > 1) && this.#mode !== 'walk') {
      this.#pan(right, down);
    } else {
      this.#rotate(right, down);
    }
    this.#moved();
  }

  /** Rotates the view as a drag of this many pixels does. */
  #rotate(right: number, down: number): void {
    if (this.#controller.isFirstPerson) this.#camera.look(-right * RADIANS_PER_PIXEL.fly, down * RADIANS_PER_PIXEL.fly);
    else this.#camera.orbit(-right * RADIANS_PER_PIXEL.orbit, down * RADIANS_PER_PIXEL.orbit);
  }

  #pan(right: number, down: number): void {
    const { width, height } = this.#viewer.loop.size;
    const side = Math.min(width, height);
    if (this.#limits.allowPanning) this.#camera.pan(-right / side, down / side);
  }

  #wheel(event: WheelEvent): void {
    if (this.#mode === 'none') return;
    // A pinch on a trackpad comes as a wheel with Ctrl.
    if (this.#gesture !== 'click' && !event.ctrlKey && !this.#fillsScreen) {
      if (this.#gesture === 'drag') this.#status.hint(WHEEL_HINT);
      return;
    }
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === 0 ? 1 : PIXELS_PER_LINE);
    if (this.#controller.isFirstPerson) this.#travel(0, 0, (-pixels * SECONDS_PER_PIXEL) / 4);
    else this.#camera.zoom(Math.exp(pixels * ZOOM_PER_WHEEL_PIXEL));
    this.#moved();
  }

  #keyDown(event: KeyboardEvent): void {
    const { key, code, shiftKey, ctrlKey, metaKey, altKey, repeat, defaultPrevented } = event;
    if (this.#mode === 'none' || ctrlKey || metaKey || altKey || defaultPrevented) return;
    if (isTaken(event)) return;
    const [arrow, zoom] = [ARROWS[code], ZOOMS[key]];
    this.#isShiftHeld = shiftKey;
    if (/^(f|home)$/i.test(key)) {
      event.preventDefault();
      this.#controller.reset('visitor');
      return;
    }
    if (this.#controller.isFirstPerson && (arrow || FLIGHT[code])) {
      this.#heldKeys.add(code);
      this.#updateHeld();
      // A tap may be over before the next frame.
      if (!repeat) this.#advance(KEY_SECONDS);
    } else if (arrow && shiftKey) this.#pan(-KEY_PIXELS * arrow[0], -KEY_PIXELS * arrow[1]);
    else if (arrow) this.#rotate(-KEY_PIXELS * arrow[0], -KEY_PIXELS * arrow[1]);
    else if (zoom && this.#mode === 'orbit') this.#camera.zoom(zoom);
    else return;
    event.preventDefault();
    this.#moved();
  }

  #keyUp({ code, shiftKey }: KeyboardEvent): void {
    if (this.#heldKeys.delete(code)) this.#updateHeld();
    this.#isShiftHeld = shiftKey;
  }

  #followStick(): void {
    const { stick } = this.#viewer.dom;
    const tilt = (right: number, down: number): void => {
      const length = Math.max(1, Math.hypot(right, down));
      this.#stick = [right / length, -down / length];
      stick.style.setProperty('--tilt', `${(75 * right) / length}%, ${(75 * down) / length}%`);
      this.#updateHeld();
      this.#moved();
    };
    const follow = ({ pointerId, clientX, clientY }: PointerEvent): void => {
      const { x, y, width } = stick.getBoundingClientRect();
      if (stick.hasPointerCapture(pointerId)) tilt((2 * (clientX - x)) / width - 1, (2 * (clientY - y)) / width - 1);
    };
    stick.addEventListener('pointerdown', (event) => {
      stick.setPointerCapture(event.pointerId);
      follow(event);
    });
    stick.addEventListener('pointermove', follow);
    stick.addEventListener('lostpointercapture', () => tilt(0, 0));
  }
}
