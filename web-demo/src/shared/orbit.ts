import { add, cameraAxes, perspective, scale, subtract, type Vec3, viewMatrix } from './math.js';

const FOV = 0.8;
const RADIANS_PER_PIXEL = 0.006;
const STEEPEST = Math.PI / 2 - 0.01;
const KEY_PIXELS = 24;

const ARROWS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [KEY_PIXELS, 0],
  ArrowRight: [-KEY_PIXELS, 0],
  ArrowUp: [0, KEY_PIXELS],
  ArrowDown: [0, -KEY_PIXELS],
};

/**
 * A camera that circles a point. Dragging or the arrow keys turn it; with Shift, the right button or two fingers they
 * pan; the wheel, a pinch, + and - zoom.
 */
export class Orbit {
  target: Vec3 = [0, 0, 0];
  distance = 4;
  yaw = 0;
  pitch = 0.25;
  /** The size of what was last framed, which the clip planes and the zoom limits follow. */
  #radius = 1;
  readonly #element: HTMLElement;
  readonly #onChange: () => void;
  readonly #pointers = new Map<number, [number, number]>();

  constructor(element: HTMLElement, onChange: () => void) {
    this.#element = element;
    this.#onChange = onChange;
    element.tabIndex = 0;
    element.addEventListener('contextmenu', (event) => event.preventDefault());
    element.addEventListener('pointerdown', (event) => {
      element.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, [event.clientX, event.clientY]);
    });
    element.addEventListener('lostpointercapture', (event) => this.#pointers.delete(event.pointerId));
    element.addEventListener('pointermove', (event) => this.#drag(event));
    element.addEventListener('keydown', (event) => this.#press(event));
    const wheel = (event: WheelEvent): void => {
      event.preventDefault();
      // Some mice count in lines, not pixels.
      this.#zoom(Math.exp(event.deltaY * (event.deltaMode === 0 ? 0.0015 : 0.04)));
    };
    element.addEventListener('wheel', wheel, { passive: false });
    element.focus();
  }

  get eye(): Vec3 {
    return add(this.target, scale(cameraAxes(this.yaw, this.pitch)[2], this.distance));
  }

  view(): Float32Array<ArrayBuffer> {
    return viewMatrix(this.eye, cameraAxes(this.yaw, this.pitch));
  }

  projection(aspect: number, zeroToOne: boolean): Float32Array<ArrayBuffer> {
    const far = Math.max(this.distance, this.#radius) * 500;
    return perspective({ fov: FOV, aspect, near: this.distance / 50, far, zeroToOne });
  }

  /** Backs off until a box fills the picture. */
  frame({ min, max }: { min: Vec3; max: Vec3 }): void {
    this.target = scale(add(min, max), 0.5);
    this.#radius = Math.hypot(...subtract(max, min)) / 2 || 1;
    this.distance = this.#radius / Math.sin(FOV / 2);
    this.#onChange();
  }

  /** Turns toward a point and circles it from now on, without moving the eye. */
  focus(point: Vec3): void {
    const [x, y, z] = subtract(this.eye, point);
    this.target = point;
    this.distance = Math.hypot(x, y, z);
    this.yaw = Math.atan2(x, z);
    this.pitch = Math.atan2(y, Math.hypot(x, z));
    this.#onChange();
  }

  #move(dx: number, dy: number, pans: boolean): void {
    if (pans) {
      const [right, up] = cameraAxes(this.yaw, this.pitch);
      const pixels = Math.min(this.#element.clientWidth, this.#element.clientHeight);
      const unit = (2 * this.distance * Math.tan(FOV / 2)) / pixels;
      this.target = add(this.target, add(scale(right, -dx * unit), scale(up, dy * unit)));
    } else {
      this.yaw -= dx * RADIANS_PER_PIXEL;
      this.pitch = Math.max(-STEEPEST, Math.min(STEEPEST, this.pitch + dy * RADIANS_PER_PIXEL));
    }
    this.#onChange();
  }

  #zoom(factor: number): void {
    this.distance = Math.max(this.#radius / 1000, Math.min(this.#radius * 100, this.distance * factor));
    this.#onChange();
  }

  #drag(event: PointerEvent): void {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const [x, y] = [event.clientX, event.clientY];
    const other = [...this.#pointers.values()].find((pointer) => pointer !== from);
    this.#pointers.set(event.pointerId, [x, y]);
    if (other) {
      const apart = (px: number, py: number): number => Math.hypot(px - other[0], py - other[1]) || 1;
      this.#zoom(apart(...from) / apart(x, y));
      this.#move((x - from[0]) / 2, (y - from[1]) / 2, true);
    } else {
      this.#move(x - from[0], y - from[1], event.shiftKey || event.buttons > 1);
    }
  }

  #press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) this.#move(...arrow, event.shiftKey);
    else if (event.key === '+' || event.key === '=') this.#zoom(1 / 1.15);
    else if (event.key === '-') this.#zoom(1.15);
    else return;
    event.preventDefault();
  }
}
