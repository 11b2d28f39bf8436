// Lets the owner choose a point of the scene: by a click, by a tap, or with a cross that the arrow keys move.
import { clamp } from '../element/base/orbit-camera.js';
import { make } from '../element/base/shadow-dom.js';
import { roundPoint } from '../element/settings/serialize.js';
import type { SplatViewer } from '../element/splat-viewer.js';
import { subtract } from '../math/matrix.js';
import type { Vec3 } from '../splat/types.js';
import { button } from './controls.js';

const INSTRUCTION = 'Click or tap the point. Or move the cross with the arrow keys, and press Enter.';
const WAITING = 'Finding the surface at full detail…';
const MISSED = 'There is no surface there. Choose a point on the scene.';
/** How far an arrow key moves the cross, and how far with Shift. */
const [STEP_PIXELS, FINE_STEP_PIXELS] = [16, 2];

const ARROWS: Record<string, [right: number, down: number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export class Picker {
  readonly #viewer: SplatViewer;
  readonly #cross = make('div', { id: 'cross' });
  readonly #instruction = make('span', { role: 'status' });
  readonly #area = make('div', { id: 'area', tabindex: '0', role: 'application', 'aria-label': INSTRUCTION });
  /** It covers the viewer while a point is being chosen, so that a click does not also move the camera. */
  readonly element = make('div', { id: 'picker', hidden: '' }, this.#area, this.#cross);
  /** The cross's position, as fractions of the picture from its top left. */
  #place: [x: number, y: number] = [0.5, 0.5];
  #resolve: ((point: Vec3 | null) => void) | undefined;

  constructor(viewer: SplatViewer) {
    this.#viewer = viewer;
    const cancel = button('Cancel', () => this.cancel());
    this.element.append(make('p', {}, this.#instruction, cancel));
    this.#area.addEventListener('click', ({ offsetX, offsetY }) => {
      this.#moveCross(offsetX / this.#area.clientWidth, offsetY / this.#area.clientHeight);
      void this.#pickAtCross();
    });
    this.#area.addEventListener('keydown', (event) => this.#keyDown(event));
    document.addEventListener('keydown', ({ key }) => key === 'Escape' && this.cancel());
  }

  /** Resolves with the point, or with `null` if the owner cancels. The focus then goes back to where it was. */
  async choose(): Promise<Vec3 | null> {
    const opener = document.activeElement as HTMLElement | null;
    this.cancel();
    this.element.hidden = false;
    this.#instruction.textContent = INSTRUCTION;
    this.#moveCross(0.5, 0.5);
    this.#area.focus();
    const point = await new Promise<Vec3 | null>((resolve) => {
      this.#resolve = resolve;
    });
    if (!this.#resolve) opener?.focus();
    return point;
  }

  cancel(): void {
    this.#end(null);
  }

  #end(point: Vec3 | null): void {
    this.element.hidden = true;
    this.#resolve?.(point);
    this.#resolve = undefined;
  }

  #moveCross(x: number, y: number): void {
    this.#place = [clamp(x, 0, 1), clamp(y, 0, 1)];
    const [left, top] = this.#place.map((share) => `${100 * share}%`);
    Object.assign(this.#cross.style, { left, top });
  }

  #keyDown(event: KeyboardEvent): void {
    const arrow = ARROWS[event.key];
    const step = event.shiftKey ? FINE_STEP_PIXELS : STEP_PIXELS;
    const [[x, y], { clientWidth, clientHeight }] = [this.#place, this.#area];
    if (arrow) this.#moveCross(x + (arrow[0] * step) / clientWidth, y + (arrow[1] * step) / clientHeight);
    else if (event.key === 'Enter' || event.key === ' ') void this.#pickAtCross();
    else return;
    event.preventDefault();
  }

  async #pickAtCross(): Promise<void> {
    const [viewer, [x, y], asked] = [this.#viewer, this.#place, this.#resolve];
    const { position } = viewer.pose;
    this.#instruction.textContent = WAITING;
    // A pick fails only with its renderer, which the viewer reports.
    const hit = await viewer.pick(x * viewer.clientWidth, y * viewer.clientHeight).catch(() => null);
    if (asked !== this.#resolve) return;
    if (hit) this.#end(roundPoint(hit.point, Math.hypot(...subtract(hit.point, position))));
    else this.#instruction.textContent = MISSED;
  }
}
