// The viewer page: its controls, wired to a scene.
import type { SplatFormat } from 'splatpack';
import { byId, formatBytes, formatBytesEach, showStats } from '../shared/dom.js';
import { onFiles } from '../shared/files.js';
import { change, query, viewer } from '../shared/page.js';
import { clearMessages, showError } from '../shared/status.js';
import { type Asset, assetsOfAddress, assetsOfFiles, isStreamed } from './assets.js';
import { CropControls } from './crop.js';
import { FrameTimer } from './frame-time.js';
import { type Choices, saveAll } from './save.js';
import { AssetSet } from './scene.js';
import { chosenTarget } from './target.js';

const [shDegree, saveType, simplify] = ['sh-degree', 'save-type', 'simplify'].map((id) => byId(id, HTMLSelectElement));
const [compact, tight, flip, startHere] = ['compact', 'tight', 'flip', 'start-here'].map((id) =>
  byId(id, HTMLInputElement),
);
const save = byId('save', HTMLButtonElement);
const timer = new FrameTimer(updateStats);
const crop = new CropControls(() => change(applyCrop));

let scene = new AssetSet([]);
let opening: AbortController | undefined;

const chosenFormat = (): SplatFormat => (compact.checked ? (tight.checked ? 'tight' : 'compact') : 'large');

function updateStats(): void {
  if (!viewer.renderer) return;
  const { splats, bytes } = viewer.renderer.stats;
  const kept = crop.keptOf(viewer.placements);
  const about = kept !== null && scene.splats.some(([asset]) => isStreamed(asset)) ? 'about ' : '';
  showStats(byId('stats', HTMLElement), {
    Splats: about + (kept ?? splats).toLocaleString('en'),
    ...(kept !== null && { 'Cropped away': about + (splats - kept).toLocaleString('en') }),
    'Work buffer': formatBytes(bytes.workBuffer),
    'All GPU memory': formatBytes(bytes.total),
    'For each splat': formatBytesEach(bytes.total, splats),
    Frame: timer.milliseconds === null ? '–' : `${timer.milliseconds.toFixed(1)} ms`,
  });
}

function applySettings(): void {
  tight.disabled = !compact.checked;
  if (viewer.renderer) Object.assign(viewer.renderer, { dataFormat: chosenFormat(), shDegree: Number(shDegree.value) });
}

async function applyCrop(): Promise<void> {
  const box = crop.boxFor(viewer.placements);
  for (const placement of viewer.placements) placement.clipBox = box;
  await crop.count(scene.splats, viewer.renderer?.stats.streaming?.levelSplats.length ?? 0);
  updateStats();
}

function applyFlip(): void {
  crop.isFlipped = flip.checked;
  scene.arrange(flip.checked);
}

/** Makes the panel describe a scene that the viewer has begun to show. */
function describe(shown: AssetSet): void {
  if (shown !== scene) {
    scene.disposeMeshes();
    scene = shown;
    flip.checked = false;
    crop.reset();
  }
  applyFlip();
  const assets = [...scene.splats.map(([asset]) => asset), ...scene.models];
  byId('title', HTMLElement).textContent = assets.map(({ name }) => name).join(', ');
  save.disabled = scene.splats.length === 0;
}

function open(assets: Asset[]): Promise<void> {
  opening?.abort();
  opening = new AbortController();
  const next = new AssetSet(assets);
  return next.show(opening.signal, () => describe(next));
}

async function saveScene(): Promise<void> {
  clearMessages('saving');
  const choices: Choices = {
    type: saveType.value as Choices['type'],
    isFlipped: flip.checked,
    shDegree: Number(shDegree.value),
    crop: crop.boxFor(viewer.placements),
    ratio: Number(simplify.value),
    target: chosenTarget(),
    camera: startHere.checked ? viewer.pose : undefined,
  };
  save.disabled = true;
  await saveAll(
    scene.splats.map(([asset]) => asset),
    scene.models,
    choices,
  );
  save.disabled = scene.splats.length === 0;
}

viewer.addEventListener('ready', applySettings);
viewer.addEventListener('draw', ({ detail }) => {
  if (viewer.surface) timer.measure(viewer.surface);
  scene.drawMeshes(detail);
});
for (const control of [compact, tight, shDegree]) control.addEventListener('change', () => change(applySettings));
flip.addEventListener('change', () => change(applyFlip));
saveType.addEventListener('change', () => {
  byId('start-here-row', HTMLElement).hidden = saveType.value !== 'site';
});
save.addEventListener('click', () => change(() => saveScene().catch((error) => showError(error, undefined, 'saving'))));
onFiles((files) => {
  clearMessages();
  void change(async () => open(assetsOfFiles(await files)));
});
void change(() => open(assetsOfAddress(query)));
