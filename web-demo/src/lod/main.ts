// The streaming page: its controls, wired to a viewer of one streamed scene.
import { byId } from '../shared/dom.js';
import { change, query, viewer } from '../shared/page.js';
import { formatCount, showCounters } from './counters.js';
import { viewsRound } from './views.js';

const COUNTERS_MS = 250;

const [budget, compact, colorByLevel] = ['budget', 'compact', 'color-by-level'].map((id) => byId(id, HTMLInputElement));
const url = query.get('url') || 'generated/world/lod-meta.json';

function setBudget(splats: number): void {
  viewer.splatBudget = String(splats);
  budget.ariaValueText = byId('budget-value', HTMLOutputElement).value = formatCount(splats);
}

function applySettings(): void {
  const { renderer, placement } = viewer;
  if (renderer) renderer.dataFormat = compact.checked ? 'compact' : 'large';
  if (placement) placement.lod = { colorByLevel: colorByLevel.checked };
}

function updateCounters(): void {
  if (viewer.renderer) showCounters(viewer.renderer, Boolean(viewer.placement?.bounds));
}

/** The generated landscape starts at its first view, unless the address links to another. */
function addViews(): void {
  const core = viewer.placement?.bounds?.core;
  if (!core) return;
  const isGenerated = !query.get('url');
  const views = viewsRound(isGenerated ? core : (viewer.survey?.bounds ?? core), isGenerated);
  viewer.views =
    viewer.survey?.kind === 'place' && !isGenerated
      ? [{ name: 'Start', position: viewer.survey.start.position, target: viewer.survey.start.target }]
      : views;
  if (!isGenerated) return;
  const linked = location.hash.includes('view=') && viewer.pose;
  const [{ position, target }] = viewer.views;
  Object.assign(viewer, { cameraPosition: position.join(' '), cameraTarget: target.join(' ') });
  if (linked) viewer.pose = linked;
}

const folder = url
  .replace(/[?#].*/s, '')
  .split('/')
  .at(-2);
if (query.get('url')) byId('title', HTMLElement).textContent = folder || url;
const asked = Math.round(Number(query.get('budget')));
setBudget(asked > 0 ? asked : matchMedia('(pointer: coarse)').matches ? 500_000 : 1_000_000);
// The slider is logarithmic.
budget.valueAsNumber = Math.log10(Number(viewer.splatBudget));
budget.addEventListener('input', () => change(() => setBudget(Number((10 ** budget.valueAsNumber).toPrecision(2)))));
for (const control of [compact, colorByLevel]) control.addEventListener('input', () => change(applySettings));

viewer.addEventListener('ready', () => {
  // Visitors mostly look around here, and with a radial sort that needs no new order.
  if (viewer.renderer) viewer.renderer.radialSort = true;
  applySettings();
});
viewer.addEventListener('load', addViews);
viewer.addEventListener('warning', updateCounters);
viewer.addEventListener('draw', () => queueMicrotask(updateCounters));
// Bytes arrive between frames, and a still camera draws none.
setInterval(() => viewer.renderer?.stats.streaming?.loading && updateCounters(), COUNTERS_MS);
void change(() => viewer.setAttribute('src', url));
