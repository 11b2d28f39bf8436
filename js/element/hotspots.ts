// Keeps the page's own elements over their points of the scene, and hides those that the scene covers.
import type { Camera, SplatRenderer } from '../render/types.js';
import { pause } from '../runtime/abort.js';
import { parsePoint } from './attributes.js';
import type { Rig } from './rig.js';

/** A hotspot is put on a surface, which has some thickness. It may lie this much of the scene's radius behind it. */
const SLACK = 0.04;
/** Each check reads every splat once for each hotspot, so a moving camera gets a few a second. */
const BETWEEN_CHECKS_MS = 150;

export class Hotspots {
  readonly #slot: HTMLSlotElement;
  readonly #rig: Rig;
  /** The last frame, until its hotspots are checked. */
  #unchecked: { renderer: SplatRenderer; camera: Camera } | null = null;
  /** `null` while no check is under way. */
  checking: Promise<void> | null = null;

  constructor(slot: HTMLSlotElement, rig: Rig) {
    this.#slot = slot;
    this.#rig = rig;
  }

  get #elements(): HTMLElement[] {
    return this.#slot.assignedElements() as HTMLElement[];
  }

  #locate(element: HTMLElement, { width, height }: Camera): ReturnType<Rig['locate']> {
    const point = parsePoint(element.dataset.position);
    return point ? this.#rig.locate(point, width / height) : null;
  }

  /** After each frame. */
  follow(renderer: SplatRenderer, camera: Camera): void {
    const elements = this.#elements;
    if (elements.length === 0) return;
    for (const element of elements) {
      const place = this.#locate(element, camera);
      if (place) Object.assign(element.style, { left: `${100 * place.x}%`, top: `${100 * place.y}%` });
      else element.removeAttribute('data-visible');
    }
    this.#unchecked = { renderer, camera };
    this.checking ??= this.#check()
      // The renderer has ended, and its successor will draw a frame.
      .catch(() => {})
      .finally(() => {
        this.checking = null;
      });
  }

  hide(): void {
    this.#unchecked = null;
    for (const element of this.#elements) element.removeAttribute('data-visible');
  }

  async #check(): Promise<void> {
    while (this.#unchecked) {
      const { renderer, camera } = this.#unchecked;
      this.#unchecked = null;
      await Promise.all(this.#elements.map((element) => this.#checkOne(element, renderer, camera)));
      await pause(BETWEEN_CHECKS_MS);
    }
  }

  async #checkOne(element: HTMLElement, renderer: SplatRenderer, camera: Camera): Promise<void> {
    const place = this.#locate(element, camera);
    if (!place) return;
    const hit = await renderer.pick(camera, place.x * camera.width, place.y * camera.height);
    const isCovered = hit !== null && hit.distance < place.distance - SLACK * this.#rig.radius;
    element.toggleAttribute('data-visible', !isCovered && this.#locate(element, camera) !== null);
  }
}
