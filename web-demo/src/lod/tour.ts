import type { Pose } from 'splatpack/viewer';
import { add, type Box, scale, subtract, type Vec3 } from '../shared/math.js';
import { viewer } from '../shared/page.js';

const TOUR_SECONDS = 70;

/** A closed path round a scene. */
export type Route = (seconds: number) => Pose;

/** A landscape, which is much wider than high, is flown through. An object is circled from outside. */
export const isLandscape = ({ min, max }: Box): boolean =>
  Math.max(max[0] - min[0], max[2] - min[2]) > 2.5 * (max[1] - min[1]);

export function routeRound(box: Box): Route {
  const [centre, half] = [scale(add(box.min, box.max), 0.5), scale(subtract(box.max, box.min), 0.5)];
  const radius = Math.hypot(...half) || 1;
  const at = (turn: number, [x, y, z]: Vec3): Vec3 => add(centre, [x * Math.sin(turn), y, z * Math.cos(turn)]);
  return (seconds) => {
    const angle = (2 * Math.PI * seconds) / TOUR_SECONDS;
    if (!isLandscape(box)) return { position: at(angle, scale([1, 0.35, 1], 2 * radius)), target: centre };
    const reach = 0.75 + 0.2 * Math.cos(2 * angle);
    return {
      position: at(angle, [reach * half[0], 0.45 * half[1], reach * half[2]]),
      target: at(angle + 1, [0.15 * half[0], -0.2 * half[1], 0.15 * half[2]]),
    };
  };
}

/** Flies the viewer's camera along a route until it is stopped, or the visitor steers. */
export class Tour {
  readonly #button: HTMLElement;
  #request: number | null = null;

  constructor(button: HTMLElement, route: () => Route | undefined) {
    this.#button = button;
    button.addEventListener('click', () => (this.#request === null ? this.#start(route()) : this.stop()));
    viewer.addEventListener('camera-change', ({ detail }) => detail.source === 'user-interaction' && this.stop());
  }

  #start(route: Route | undefined): void {
    if (!route) return;
    const start = performance.now();
    const step = (): void => {
      viewer.pose = route((performance.now() - start) / 1000);
      this.#request = requestAnimationFrame(step);
    };
    this.#button.textContent = 'Stop the tour';
    step();
  }

  stop(): void {
    if (this.#request !== null) cancelAnimationFrame(this.#request);
    this.#request = null;
    this.#button.textContent = 'Take a tour';
  }
}
