// Hotspots: keeps the page's own elements over their points of the scene, and hides those that the scene covers.
import type { Camera, SplatRenderer } from '../../render/types.js';
import { pause } from '../../runtime/abort.js';
import { parsePoint } from '../base/attributes.js';
import type { OrbitCamera } from '../base/orbit-camera.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { Features } from './index.js';

/** A hotspot is put on a surface, which has some thickness. It may lie this share of the scene's radius behind it. */
const TOLERANCE = 0.04;
/** Each check reads every splat once for each hotspot, so a moving camera gets only a few a second. */
const BETWEEN_CHECKS_MS = 150;

export default class Annotation {
  readonly #viewer: ViewerBase;
  /** The last frame, until its hotspots are checked. */
  #unchecked: { renderer: SplatRenderer; camera: Camera } | null = null;
  #isChecking = false;

  constructor(viewer: ViewerBase, { loading }: Features) {
    this.#viewer = viewer;
    viewer.on('drawn', (camera, renderer) => loading.hasPicture && this.#follow(renderer, camera));
    viewer.on('update', () => loading.hasPicture || this.#hideAll());
  }

  get #elements(): HTMLElement[] {
    return this.#viewer.dom.hotspots.assignedElements() as HTMLElement[];
  }

  #locate(element: HTMLElement, { width, height }: Camera): ReturnType<OrbitCamera['locate']> {
    const point = parsePoint(element.dataset.position);
    return point ? this.#viewer.camera.locate(point, width / height) : null;
  }

  #follow(renderer: SplatRenderer, camera: Camera): void {
    const elements = this.#elements;
    if (elements.length === 0) return;
    for (const element of elements) {
      const place = this.#locate(element, camera);
      if (place) Object.assign(element.style, { left: `${100 * place.x}%`, top: `${100 * place.y}%` });
      else element.removeAttribute('data-visible');
    }
    this.#unchecked = { renderer, camera };
    if (!this.#isChecking) this.#viewer.addTask(this.#checkAll());
  }

  #hideAll(): void {
    this.#unchecked = null;
    for (const element of this.#elements) element.removeAttribute('data-visible');
  }

  async #checkAll(): Promise<void> {
    this.#isChecking = true;
    while (this.#unchecked) {
      const { renderer, camera } = this.#unchecked;
      this.#unchecked = null;
      // A pick fails only if its renderer has ended, and the next renderer will draw a frame.
      await Promise.allSettled(this.#elements.map((element) => this.#check(element, renderer, camera)));
      await pause(BETWEEN_CHECKS_MS);
    }
    this.#isChecking = false;
  }

  async #check(element: HTMLElement, renderer: SplatRenderer, camera: Camera): Promise<void> {
    const place = this.#locate(element, camera);
    if (!place) return;
    const hit = await renderer.pick(camera, place.x * camera.width, place.y * camera.height);
    const isCovered = hit !== null && hit.distance < place.distance - TOLERANCE * this.#viewer.camera.radius;
    element.toggleAttribute('data-visible', !isCovered && this.#locate(element, camera) !== null);
  }
}
