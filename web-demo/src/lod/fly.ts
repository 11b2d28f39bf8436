import { add, cameraAxes, perspective, scale, subtract, type Vec3, viewMatrix } from '../shared/math.js';

const FOV = 0.95;
const RADIANS_PER_PIXEL = 0.004;
const RADIANS_PER_SECOND = 1.4;
const STEEPEST = Math.PI / 2 - 0.01;
const HURRY = 4;
/** A slow frame must not throw the camera across the scene. */
const LONGEST_STEP_SECONDS = 0.25;

/** By the key's place, so that any layout has the same cluster: right, up and forward, then left turn and tilt down. */
const KEYS: Record<string, [axis: number, sign: number] | undefined> = {
  KeyD: [0, 1],
  KeyA: [0, -1],
  KeyE: [1, 1],
  KeyQ: [1, -1],
  KeyW: [2, 1],
  KeyS: [2, -1],
  ArrowLeft: [3, 1],
  ArrowRight: [3, -1],
  ArrowDown: [4, 1],
  ArrowUp: [4, -1],
};

export interface Pose {
  eye: Vec3;
  target: Vec3;
}

/** A camera that flies. Dragging or the arrow keys turn it; W, A, S, D, E, Q, the wheel, a pinch or the stick move it. */
export class Fly {
  /** The size of the scene, which the speed and the clip planes follow. */
  radius = 1;
  /** Flies the camera, given the seconds since it took over, until the user steers. */
  autopilot: ((seconds: number) => Pose) | null = null;
  #eye: Vec3 = [0, 0, 0];
  #yaw = 0;
  #pitch = 0;
  #flown = 0;
  #lastTime: number | null = null;
  #stick: [right: number, forward: number] = [0, 0];
  #hurries = false;
  readonly #held = new Set<string>();
  readonly #pointers = new Map<number, PointerEvent>();
  readonly #onChange: () => void;

  constructor(element: HTMLElement, stick: HTMLElement, onChange: () => void) {
    this.#onChange = onChange;
    element.addEventListener('pointerdown', (event) => {
      element.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    });
    element.addEventListener('pointermove', (event) => this.#drag(event));
    element.addEventListener('lostpointercapture', ({ pointerId }) => this.#pointers.delete(pointerId));
    const wheel = (event: WheelEvent): void => {
      event.preventDefault();
      this.#steer([0, 0, -event.deltaY * (event.deltaMode === 0 ? 0.002 : 0.05)]);
    };
    element.addEventListener('wheel', wheel, { passive: false });
    addEventListener('keydown', (event) => this.#key(event));
    addEventListener('keyup', (event) => this.#key(event));
    addEventListener('blur', () => this.#held.clear());
    this.#attachStick(stick);
  }

  set pose({ eye, target }: Pose) {
    const [x, y, z] = subtract(eye, target);
    this.#eye = eye;
    this.#yaw = Math.atan2(x, z);
    this.#pitch = Math.atan2(y, Math.hypot(x, z));
    this.#onChange();
  }

  view(): Float32Array<ArrayBuffer> {
    return viewMatrix(this.#eye, cameraAxes(this.#yaw, this.#pitch));
  }

  projection(aspect: number, zeroToOne: boolean): Float32Array<ArrayBuffer> {
    return perspective({ fov: FOV, aspect, near: this.radius / 500, far: this.radius * 500, zeroToOne });
  }

  /** Moves on to the time of a frame, and asks for another while anything is held. */
  advance(milliseconds: number): void {
    const seconds = Math.min(LONGEST_STEP_SECONDS, (milliseconds - (this.#lastTime ?? milliseconds)) / 1000);
    const push = [this.#stick[0], 0, this.#stick[1], 0, 0];
    for (const [axis, sign] of [...this.#held].map((code) => KEYS[code] ?? [0, 0])) push[axis] += sign;
    const steered = push.some(Boolean);
    this.#lastTime = steered || this.autopilot ? milliseconds : null;
    if (steered) {
      const [right, up, forward, yaw, pitch] = push.map((amount) => amount * seconds);
      this.#steer(
        scale([right, up, forward], this.#hurries ? HURRY : 1),
        yaw * RADIANS_PER_SECOND,
        pitch * RADIANS_PER_SECOND,
      );
    }
    this.#flown = this.autopilot ? this.#flown + seconds : 0;
    if (this.autopilot) this.pose = this.autopilot(this.#flown);
  }

  /** The move is in seconds of flight. */
  #steer([right, up, forward]: Vec3, yaw = 0, pitch = 0): void {
    const [toRight, , toBack] = cameraAxes(this.#yaw, this.#pitch);
    const way = add(add(scale(toRight, right), scale(toBack, -forward)), [0, up, 0]);
    this.#eye = add(this.#eye, scale(way, this.radius / 5));
    this.#yaw += yaw;
    this.#pitch = Math.max(-STEEPEST, Math.min(STEEPEST, this.#pitch + pitch));
    this.autopilot = null;
    this.#onChange();
  }

  #drag(event: PointerEvent): void {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const other = [...this.#pointers.values()].find((pointer) => pointer !== from);
    const [dx, dy] = [event.clientX - from.clientX, event.clientY - from.clientY];
    this.#pointers.set(event.pointerId, event);
    if (other) {
      const apart = ({ clientX, clientY }: PointerEvent): number =>
        Math.hypot(clientX - other.clientX, clientY - other.clientY);
      this.#steer(scale([-dx / 4, dy / 4, apart(event) - apart(from)], 0.008));
    } else {
      this.#steer([0, 0, 0], -dx * RADIANS_PER_PIXEL, dy * RADIANS_PER_PIXEL);
    }
  }

  #key(event: KeyboardEvent): void {
    const { type, code, target } = event;
    this.#hurries = event.shiftKey;
    if (type === 'keyup') this.#held.delete(code);
    // The arrow keys belong to the slider or the list while that has the focus.
    const taken =
      code.startsWith('Arrow') && (target instanceof HTMLInputElement || target instanceof HTMLSelectElement);
    if (type === 'keyup' || !KEYS[code] || taken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.#held.add(code);
    this.#onChange();
  }

  #attachStick(stick: HTMLElement): void {
    const tilt = (x: number, y: number): void => {
      const length = Math.max(1, Math.hypot(x, y));
      this.#stick = [x / length, -y / length];
      stick.querySelector('i')?.style.setProperty('translate', `${(75 * x) / length}% ${(75 * y) / length}%`);
      this.#onChange();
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
