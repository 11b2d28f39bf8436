// The mouse, fingers and keys, turned into moves of the rig.
import type { Rig } from './rig.js';

export const MODES = ['orbit', 'fly', 'none'] as const;
export type Mode = (typeof MODES)[number];

const RADIANS_PER_PIXEL = { orbit: 0.006, fly: 0.004 };
const RADIANS_PER_SECOND = 1.4;
/** Flight, in radii of the scene. */
const [RADII_PER_SECOND, RADII_PER_PIXEL, HURRY] = [0.3, 0.002, 4];
/** What one press of a key does: as a drag, a zoom, or a time in flight. */
const [KEY_PIXELS, KEY_ZOOM, KEY_SECONDS] = [24, 1.15, 0.03];
const ZOOM_PER_WHEEL_PIXEL = 0.0015;
/** Some mice count in lines. */
const PIXELS_PER_LINE = 25;

const ARROWS: Record<string, [right: number, down: number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** By the key's place, so that any layout has the same cluster. */
const FLIGHT: Record<string, [right: number, rise: number, forward: number] | undefined> = {
  KeyD: [1, 0, 0],
  KeyA: [-1, 0, 0],
  KeyE: [0, 1, 0],
  KeyQ: [0, -1, 0],
  KeyW: [0, 0, 1],
  KeyS: [0, 0, -1],
};

const ZOOMS: Record<string, number | undefined> = { '+': 1 / KEY_ZOOM, '=': 1 / KEY_ZOOM, '-': KEY_ZOOM };

/** Whether a control of the page has a use of its own for a key. */
function isTaken({ key }: KeyboardEvent, target: unknown): boolean {
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches('select, [type=range], [type=radio]')) return key.length > 1;
  return target.isContentEditable || target.matches('textarea, input:not([type=checkbox], [type=button], [type=file])');
}

export interface ControlsOwner {
  /** Whether the viewer takes every wheel, since there is no page to scroll. */
  fillsScreen(): boolean;
  moved(): void;
  reset(): void;
  /** At these shares of the picture, from its top left. */
  focus(x: number, y: number): void;
}

export class Controls {
  mode: Mode = 'orbit';
  readonly #stage: HTMLElement;
  readonly #rig: Rig;
  readonly #owner: ControlsOwner;
  readonly #pointers = new Map<number, PointerEvent>();
  readonly #heldKeys = new Set<string>();
  #stick: [right: number, forward: number] = [0, 0];
  #hurries = false;
  /** From a press on the stage until the pointer leaves it. Before that, the wheel scrolls the page. */
  #isEngaged = false;

  constructor(stage: HTMLElement, stick: HTMLElement, rig: Rig, owner: ControlsOwner) {
    this.#stage = stage;
    this.#rig = rig;
    this.#owner = owner;
    this.#followPointers();
    this.#followStick(stick);
    stage.addEventListener('wheel', (event) => this.#wheel(event), { passive: false });
  }

  /** Whether a finger, a button or a key is down. */
  get isHeld(): boolean {
    return this.#pointers.size + this.#heldKeys.size > 0 || this.#stick.some(Boolean);
  }

  /** Takes the keys that are pressed within `scope`, until `signal` aborts. */
  followKeys(scope: HTMLElement | Document, signal: AbortSignal): void {
    const release = (): void => this.#heldKeys.clear();
    scope.addEventListener('keydown', (event) => this.#press(event as KeyboardEvent), { signal });
    addEventListener('keyup', (event) => this.#lift(event), { signal });
    addEventListener('blur', release, { signal });
    signal.addEventListener('abort', release);
  }

  /** Flies on for as long as keys or the stick are held. */
  advance(seconds: number): void {
    if (this.mode !== 'fly' || (this.#heldKeys.size === 0 && !this.#stick.some(Boolean))) return;
    const way = seconds * RADII_PER_SECOND * (this.#hurries ? HURRY : 1);
    const turn = seconds * RADIANS_PER_SECOND;
    this.#rig.fly(way * this.#stick[0], 0, way * this.#stick[1]);
    for (const code of this.#heldKeys) {
      const [[right, rise, forward], [toRight, down]] = [FLIGHT[code] ?? [0, 0, 0], ARROWS[code] ?? [0, 0]];
      this.#rig.fly(way * right, way * rise, way * forward);
      this.#rig.look(-turn * toRight, turn * down);
    }
    this.#owner.moved();
  }

  #followPointers(): void {
    const stage = this.#stage;
    stage.addEventListener('pointerdown', (event) => {
      if (this.mode === 'none') return;
      stage.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
      this.#isEngaged = true;
    });
    stage.addEventListener('pointermove', (event) => this.#drag(event));
    stage.addEventListener('lostpointercapture', ({ pointerId }) => this.#pointers.delete(pointerId));
    stage.addEventListener('pointerleave', () => {
      this.#isEngaged = false;
    });
    stage.addEventListener('contextmenu', (event) => this.mode !== 'none' && event.preventDefault());
    stage.addEventListener('dblclick', ({ offsetX, offsetY }) => {
      if (this.mode === 'orbit') this.#owner.focus(offsetX / stage.clientWidth, offsetY / stage.clientHeight);
    });
  }

  #drag(event: PointerEvent): void {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const other = [...this.#pointers.values()].find((pointer) => pointer !== from);
    const [right, down] = [event.clientX - from.clientX, event.clientY - from.clientY];
    this.#pointers.set(event.pointerId, event);
    if (right === 0 && down === 0) return;
    if (other) {
      const apart = ({ clientX, clientY }: PointerEvent): number =>
        Math.hypot(clientX - other.clientX, clientY - other.clientY) || 1;
      if (this.mode === 'fly') this.#rig.fly(0, 0, RADII_PER_PIXEL * (apart(event) - apart(from)));
      else this.#rig.zoom(apart(from) / apart(event));
      this.#slide(right / 2, down / 2);
    } else if (event.shiftKey || event.buttons > 1) {
      this.#slide(right, down);
    } else {
      this.#turn(right, down);
    }
    this.#owner.moved();
  }

  /** As a drag of so many pixels does. */
  #turn(right: number, down: number): void {
    if (this.mode === 'fly') this.#rig.look(-right * RADIANS_PER_PIXEL.fly, down * RADIANS_PER_PIXEL.fly);
    else this.#rig.orbit(-right * RADIANS_PER_PIXEL.orbit, down * RADIANS_PER_PIXEL.orbit);
  }

  #slide(right: number, down: number): void {
    const side = Math.min(this.#stage.clientWidth, this.#stage.clientHeight);
    this.#rig.pan(-right / side, down / side);
  }

  #wheel(event: WheelEvent): void {
    // A pinch on a trackpad comes as a wheel with Ctrl.
    if (this.mode === 'none' || !(this.#isEngaged || event.ctrlKey || this.#owner.fillsScreen())) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === 0 ? 1 : PIXELS_PER_LINE);
    if (this.mode === 'fly') this.#rig.fly(0, 0, (-pixels * RADII_PER_PIXEL) / 4);
    else this.#rig.zoom(Math.exp(pixels * ZOOM_PER_WHEEL_PIXEL));
    this.#owner.moved();
  }

  #press(event: KeyboardEvent): void {
    const { key, code, shiftKey, ctrlKey, metaKey, altKey, repeat, defaultPrevented } = event;
    if (this.mode === 'none' || ctrlKey || metaKey || altKey || defaultPrevented) return;
    if (isTaken(event, event.composedPath()[0])) return;
    const [arrow, zoom] = [ARROWS[code], ZOOMS[key]];
    this.#hurries = shiftKey;
    if (/^(f|home)$/i.test(key)) {
      event.preventDefault();
      this.#owner.reset();
      return;
    }
    if (this.mode === 'fly' && (arrow || FLIGHT[code])) {
      this.#heldKeys.add(code);
      // A tap may be over before the next frame.
      if (!repeat) this.advance(KEY_SECONDS);
    } else if (arrow && shiftKey) this.#slide(-KEY_PIXELS * arrow[0], -KEY_PIXELS * arrow[1]);
    else if (arrow) this.#turn(-KEY_PIXELS * arrow[0], -KEY_PIXELS * arrow[1]);
    else if (zoom && this.mode === 'orbit') this.#rig.zoom(zoom);
    else return;
    event.preventDefault();
    this.#owner.moved();
  }

  #lift({ code, shiftKey }: KeyboardEvent): void {
    this.#heldKeys.delete(code);
    this.#hurries = shiftKey;
  }

  #followStick(stick: HTMLElement): void {
    const tilt = (right: number, down: number): void => {
      const length = Math.max(1, Math.hypot(right, down));
      this.#stick = [right / length, -down / length];
      stick.style.setProperty('--tilt', `${(75 * right) / length}%, ${(75 * down) / length}%`);
      this.#owner.moved();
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
