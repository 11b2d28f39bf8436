// The viewer page: its controls, wired to a scene.
import type { SplatFileType, SplatFormat } from 'splatpack';
import type { Camera } from 'splatpack/webgl2';
import { byId, foldPanelOnPhones, formatBytes, formatBytesEach, showStats } from '../shared/dom.js';
import { onFiles } from '../shared/files.js';
import { Orbit } from '../shared/orbit.js';
import { openSplatView, type SplatView } from '../shared/splat-view.js';
import { clearMessages, showError } from '../shared/status.js';
import { fitCanvas, onDemand, openSurface, type Surface } from '../shared/surface.js';
import { type Asset, assetsOfAddress, assetsOfFiles } from './assets.js';
import { FrameTimer } from './frame-time.js';
import { saveAs } from './save.js';
import { Scene } from './scene.js';

const stage = byId('stage', HTMLElement);
const [backend, shDegree, save] = ['backend', 'sh-degree', 'save'].map((id) => byId(id, HTMLSelectElement));
const [compact, tight, flip] = ['compact', 'tight', 'flip'].map((id) => byId(id, HTMLInputElement));
const query = new URLSearchParams(location.search);

let assets = assetsOfAddress(query);
let shown: { surface: Surface; view: SplatView; scene: Scene } | undefined;
let pending = 0;
const timer = new FrameTimer();
const redraw = onDemand(stage, draw);
const orbit = new Orbit(stage, redraw);

const chosenFormat = (): SplatFormat => (compact.checked ? (tight.checked ? 'tight' : 'compact') : 'large');

function camera({ backend, canvas: { width, height } }: Surface): Camera {
  return { view: orbit.view(), projection: orbit.projection(width / height, backend === 'webgpu'), width, height };
}

function updateStats(): void {
  if (!shown) return;
  const { splats, bytes } = shown.view.renderer.stats;
  showStats(byId('stats', HTMLElement), {
    Splats: splats.toLocaleString('en'),
    'Work buffer': formatBytes(bytes.workBuffer),
    'All GPU memory': formatBytes(bytes.total),
    'For each splat': formatBytesEach(bytes.total, splats),
    Frame: timer.milliseconds === null ? '–' : `${timer.milliseconds.toFixed(1)} ms`,
  });
}

function draw(): void {
  if (!shown) return;
  const { surface, scene } = shown;
  fitCanvas(surface.canvas);
  timer.measure(surface, () => scene.draw(camera(surface), orbit.eye), updateStats);
  updateStats();
}

function frameScene(): void {
  const bounds = shown?.scene.bounds;
  if (bounds) orbit.frame(bounds);
}

/** Makes a change, shows its failure as text, and marks the stage busy until the picture is final. */
async function change(make: () => unknown): Promise<void> {
  pending++;
  stage.ariaBusy = 'true';
  try {
    await make();
    if (shown) await shown.view.renderer.settled(camera(shown.surface));
  } catch (error) {
    showError(error);
  }
  redraw();
  requestAnimationFrame(() => {
    stage.ariaBusy = String(--pending > 0);
  });
}

async function showAssets(surface: Surface, view: SplatView, keepsCamera: boolean): Promise<void> {
  shown?.scene.remove();
  const scene = new Scene(surface, view, assets, flip.checked);
  shown = { surface, view, scene };
  byId('title', HTMLElement).textContent = assets.map(({ name }) => name).join(', ') || 'No scene';
  save.disabled = true;
  await scene.loaded;
  if (shown?.scene !== scene) return;
  save.disabled = scene.splats.size === 0;
  if (!keepsCamera) frameScene();
}

async function startBackend(wanted: string | null): Promise<void> {
  const previous = shown;
  shown = undefined;
  previous?.scene.remove();
  previous?.view.renderer.dispose();
  previous?.surface.dispose();
  backend.disabled = true;
  const surface = await openSurface(stage, wanted);
  backend.options[0].disabled ||= wanted !== 'webgl2' && surface.backend === 'webgl2';
  backend.value = surface.backend;
  fitCanvas(surface.canvas);
  const settings = { dataFormat: chosenFormat(), shDegree: Number(shDegree.value) };
  const view = await openSplatView(surface, { ...settings, onFrameNeeded: redraw, onError: showError });
  backend.disabled = false;
  await showAssets(surface, view, previous !== undefined);
}

function applySettings(): void {
  tight.disabled = !compact.checked;
  if (shown) Object.assign(shown.view.renderer, { dataFormat: chosenFormat(), shDegree: Number(shDegree.value) });
}

function open(chosen: Asset[]): Promise<void> | undefined {
  assets = chosen;
  flip.checked = false;
  clearMessages();
  return shown && showAssets(shown.surface, shown.view, false);
}

async function focusAt({ offsetX, offsetY }: MouseEvent): Promise<void> {
  if (!shown) return;
  const density = shown.surface.canvas.width / shown.surface.canvas.clientWidth;
  const hit = await shown.view.renderer.pick(camera(shown.surface), offsetX * density, offsetY * density);
  if (hit) orbit.focus(hit.point);
}

async function saveAll(): Promise<void> {
  const type = save.value as SplatFileType;
  save.value = '';
  for (const asset of shown?.scene.splats.keys() ?? []) await saveAs(asset, type);
}

function flipScene(): void {
  if (shown) shown.scene.flipped = flip.checked;
  frameScene();
}

for (const control of [compact, tight, shDegree]) control.addEventListener('change', () => change(applySettings));
backend.addEventListener('change', () => change(() => startBackend(backend.value)));
flip.addEventListener('change', () => change(flipScene));
save.addEventListener('change', () => change(saveAll));
stage.addEventListener('dblclick', (event) => change(() => focusAt(event)));
stage.addEventListener(
  'keydown',
  ({ key, ctrlKey, metaKey }) => key.toLowerCase() === 'f' && !ctrlKey && !metaKey && frameScene(),
);
onFiles(byId('open', HTMLButtonElement), (files) => change(() => open(assetsOfFiles(files))));
foldPanelOnPhones();
void change(() => startBackend(query.get('backend')));
