// Measuring: the visitor marks two points, and sees the line between them and its length.
import { distance, type Point, transform } from '../../math/matrix.js';
import type { Camera } from '../../render/base/types.js';
import type { Vec3 } from '../../splat/types.js';
import { make } from '../base/shadow-dom.js';
import type { ViewerBase } from '../base/viewer-base.js';
import { mixPoints } from './geometry.js';
import type { Features } from './index.js';

const PROMPTS = ['Click or tap the first point, or aim and press Enter.', 'Now the second point.'];
const [PICKING, MISSED] = ['Finding the surface…', 'There is no surface there. Try another point.'];
/** A line that passes behind the camera is cut at this fraction of its length in front of it. */
const NEAR = 0.01;

const STYLE = /* css */ `
#ruler { position: absolute; inset: 0; width: 100%; height: 100%; pointer-events: none; filter: drop-shadow(0 0 1.5px #000);
  color: #fff; }
#ruler .ends { stroke: var(--accent-color, #6fb4ff); stroke-width: 12; }
#ruler .aim { display: none; }
#stage:focus-visible ~ #ruler .aim { display: inline; }
#stage.measuring[data-mode] { cursor: crosshair; }
#panel #measurement { padding: 10px 14px; border-radius: 10px; color: #fff; background: #16181fe6; pointer-events: none; }
#panel #measurement:empty { position: absolute; padding: 0; }`;

function makeSvg(tag: string, name: string, value: string): Element {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  element.setAttribute(name, value);
  return element;
}

export default class Measuring {
  readonly #viewer: ViewerBase;
  readonly #features: Features;
  readonly #ruler = makeSvg('svg', 'id', 'ruler');
  readonly #paths = ['line', 'ends', 'aim'].map((name) => makeSvg('path', 'class', name));
  readonly #text = make('div', { id: 'measurement', part: 'measurement', role: 'status' });
  /** The points so far, in a new array each time that measuring starts. `null` while it is off. */
  #points: Vec3[] | null = null;
  /** Points are taken in the order of their clicks, however long each takes to find. */
  #picking = Promise.resolve();

  constructor(viewer: ViewerBase, features: Features) {
    this.#viewer = viewer;
    this.#features = features;
    const { dom, element } = viewer;
    dom.addStyle(STYLE);
    this.#ruler.setAttribute('aria-hidden', 'true');
    this.#ruler.append(...this.#paths);
    dom.panel.append(this.#text);
    // This listener runs before walking receives the tap.
    const markTap = (event: MouseEvent): void => this.#mark(event, event.offsetX, event.offsetY);
    dom.stage.addEventListener('tap', markTap as EventListener, { capture: true });
    dom.stage.addEventListener('keydown', (event) => {
      const { width, height } = viewer.loop.size;
      if (event.key === 'Enter' && !event.repeat) this.#mark(event, width / 2, height / 2);
    });
    element.addEventListener('keydown', (event) => {
      if (event.key !== 'Escape' || !this.#points) return;
      event.preventDefault();
      this.#setOn(false);
    });
    viewer.on('drawn', (camera) => this.#draw(camera));
    viewer.on('scene', () => this.#setOn(false));
    viewer.on('update', () => this.#isOffered || this.#setOn(false));
    features.buttons.add('measure', {
      label: 'Measure',
      icon: 'M3 16 16 3l5 5L8 21zM8 11l2 2M12 7l2 2',
      suits: () => this.#isOffered,
      isPressed: () => this.#points !== null,
      press: () => this.#setOn(!this.#points),
    });
  }

  get #isOffered(): boolean {
    const { controls, loading } = this.#features;
    return loading.hasPicture && (this.#viewer.has('measure') || controls.hasWalked);
  }

  #setOn(isOn: boolean): void {
    if (isOn === (this.#points !== null)) return;
    const { stage, poster } = this.#viewer.dom;
    this.#points = isOn ? [] : null;
    this.#text.textContent = isOn ? PROMPTS[0] : '';
    stage.classList.toggle('measuring', isOn);
    for (const path of this.#paths) path.removeAttribute('d');
    if (isOn) {
      poster.after(this.#ruler);
      // Enter now marks a point, instead of pressing the button again.
      stage.focus({ preventScroll: true });
    } else {
      this.#ruler.remove();
    }
    this.#viewer.update();
  }

  #mark(event: Event, x: number, y: number): void {
    const points = this.#points;
    if (!points || event.defaultPrevented) return;
    event.preventDefault();
    this.#text.textContent = PICKING;
    // A pick fails only with its renderer or its code, and each of those reports that.
    const picking = this.#features
      .use('picking')
      .then((feature) => feature.pick(x, y))
      .catch(() => null);
    this.#picking = this.#picking.then(async () => this.#add(points, (await picking)?.point));
    this.#viewer.addTask(this.#picking);
  }

  #add(points: Vec3[], point: Vec3 | undefined): void {
    if (points !== this.#points) return;
    // A third point starts another line.
    if (point) points.splice(points.length % 2, 2, point);
    this.#text.textContent = point ? PROMPTS[1] : MISSED;
    this.#viewer.loop.request();
    if (!point || points.length < 2) return;
    const [from, to] = points;
    const length = distance(from, to);
    const number = length.toLocaleString(undefined, { maximumSignificantDigits: 3 });
    this.#text.textContent = `${number} ${this.#viewer.attribute('measure')?.trim() || 'units'}`;
    this.#viewer.emit('measure', { from: [...from], to: [...to], distance: length });
  }

  #draw({ view, projection }: Camera): void {
    if (!this.#points) return;
    const { width, height } = this.#viewer.loop.size;
    const onScreen = ([x, y, z]: Point): string =>
      `${(width / 2) * (1 - (x * projection[0]) / z)} ${(height / 2) * (1 + (y * projection[5]) / z)}`;
    // The nearer of two points comes second. The camera looks down -Z.
    const points = this.#points.map((point) => transform(Array.from(view), point)).sort((a, b) => a[2] - b[2]);
    const [line, ends, aim] = this.#paths;
    let segment: Point[] = [];
    if (points.length === 2 && points[0][2] < 0) {
      const [far, near] = points;
      segment = [far, near[2] < 0 ? near : mixPoints(far, near, ((1 - NEAR) * far[2]) / (far[2] - near[2]))];
    }
    line.setAttribute('d', segment.map((point, i) => `${i ? 'L' : 'M'}${onScreen(point)}`).join(''));
    ends.setAttribute('d', points.map((point) => (point[2] < 0 ? `M${onScreen(point)}h0` : '')).join(''));
    aim.setAttribute('d', `M${width / 2 - 10} ${height / 2}h20m-10 -10v20`);
  }
}
