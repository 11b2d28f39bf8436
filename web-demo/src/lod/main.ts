// The streaming page: its controls, wired to one streamed placement.
import type { Camera, Placement, SceneBounds } from 'splatpack/webgl2';
import { byId, foldPanelOnPhones } from '../shared/dom.js';
import { add, scale, subtract, type Vec3 } from '../shared/math.js';
import { openSplatView, type SplatView } from '../shared/splat-view.js';
import { showError, showProgress, showWarning } from '../shared/status.js';
import { fitCanvas, onDemand, openSurface, type Surface } from '../shared/surface.js';
import { formatCount, showCounters } from './counters.js';
import { Fly, type Pose } from './fly.js';

const TOUR_SECONDS = 70;
const COUNTERS_MS = 250;

const stage = byId('stage', HTMLElement);
const backend = byId('backend', HTMLSelectElement);
const tour = byId('tour', HTMLButtonElement);
const [budget, compact, colorByLevel] = ['budget', 'compact', 'color-by-level'].map((id) => byId(id, HTMLInputElement));
const query = new URLSearchParams(location.search);
const url = query.get('url') || 'generated/world/lod-meta.json';

let shown: { surface: Surface; view: SplatView; placement: Placement } | undefined;
/** A closed path round the scene, which starts at the first view. */
let route: ((seconds: number) => Pose) | undefined;
let changes = 0;
const redraw = onDemand(stage, draw);
const fly = new Fly(stage, byId('stick', HTMLElement), redraw);

function camera({ backend, canvas: { width, height } }: Surface): Camera {
  return { view: fly.view(), projection: fly.projection(width / height, backend === 'webgpu'), width, height };
}

function draw(milliseconds: number): void {
  if (!shown) return;
  fly.advance(milliseconds);
  tour.textContent = fly.autopilot ? 'Stop the tour' : 'Take a tour';
  fitCanvas(shown.surface.canvas);
  // A frame from nowhere in particular would fetch files for that place.
  if (route) shown.view.draw(camera(shown.surface));
  showCounters(shown.view.renderer);
}

/** An object is circled from outside. A landscape, which is much wider than high, is flown through. */
function routeRound({ core: { min, max } }: SceneBounds): (seconds: number) => Pose {
  const [centre, half] = [scale(add(min, max), 0.5), scale(subtract(max, min), 0.5)];
  const radius = Math.hypot(...half) || 1;
  const isLandscape = Math.max(half[0], half[2]) > 2.5 * half[1];
  fly.radius = radius;
  return (seconds) => {
    const angle = (2 * Math.PI * seconds) / TOUR_SECONDS;
    const at = (turn: number, [x, y, z]: Vec3): Vec3 => add(centre, [x * Math.sin(turn), y, z * Math.cos(turn)]);
    if (!isLandscape) return { eye: at(angle, scale([1, 0.35, 1], 1.7 * radius)), target: centre };
    const reach = 0.75 + 0.2 * Math.cos(2 * angle);
    return {
      eye: at(angle, [reach * half[0], 0.45 * half[1], reach * half[2]]),
      target: at(angle + 1, [0.15 * half[0], -0.2 * half[1], 0.15 * half[2]]),
    };
  };
}

function applySettings(): void {
  // The slider is logarithmic.
  const splatBudget = Number((10 ** budget.valueAsNumber).toPrecision(2));
  budget.ariaValueText = byId('budget-value', HTMLOutputElement).value = formatCount(splatBudget);
  if (!shown) return;
  Object.assign(shown.view.renderer, { splatBudget, dataFormat: compact.checked ? 'compact' : 'large' });
  shown.placement.lod = { colorByLevel: colorByLevel.checked };
}

function goHome(): void {
  fly.autopilot = null;
  if (route) fly.pose = route(0);
}

async function startBackend(wanted: string | null): Promise<void> {
  shown?.view.renderer.dispose();
  shown?.surface.dispose();
  shown = undefined;
  backend.disabled = true;
  showProgress({ loaded: 0, total: null });
  try {
    const surface = await openSurface(stage, wanted);
    backend.value = surface.backend;
    fitCanvas(surface.canvas);
    // Looking about is what one does most here, and by distance that changes no order.
    const view = await openSplatView(surface, {
      radialSort: true,
      onFrameNeeded: redraw,
      onWarning: showWarning,
      onError: showError,
    });
    const placement = view.renderer.add(url);
    shown = { surface, view, placement };
    applySettings();
    await placement.loaded;
    if (route || !placement.bounds) return;
    route = routeRound(placement.bounds);
    goHome();
  } finally {
    backend.disabled = false;
    showProgress(null);
  }
}

/** Marks the stage busy from a change until the files that it needs have been drawn. */
async function whileBusy(change: () => unknown): Promise<void> {
  const mine = ++changes;
  stage.ariaBusy = 'true';
  try {
    await change();
    redraw();
    do await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, COUNTERS_MS)));
    while (mine === changes && isFetching());
    await new Promise(requestAnimationFrame);
  } catch (error) {
    showError(error);
  }
  if (mine === changes) stage.ariaBusy = 'false';
}

function isFetching(): boolean {
  const { loading = 0, queued = 0, failing = 0 } = shown?.view.renderer.stats.streaming ?? {};
  return loading + queued > failing;
}

if (query.get('url'))
  byId('title', HTMLElement).textContent =
    url
      .replace(/[?#].*/s, '')
      .split('/')
      .at(-2) || url;
const askedBudget = Number(query.get('budget')) || (matchMedia('(pointer: coarse)').matches ? 500_000 : 1_000_000);
budget.valueAsNumber = Math.log10(Math.max(1, askedBudget));
for (const control of [budget, compact, colorByLevel])
  control.addEventListener('input', () => whileBusy(applySettings));
backend.addEventListener('change', () => whileBusy(() => startBackend(backend.value)));
byId('home', HTMLButtonElement).addEventListener('click', () => whileBusy(goHome));
tour.addEventListener('click', () => {
  fly.autopilot = fly.autopilot ? null : (route ?? null);
  redraw();
});
// Bytes arrive between frames, and a still camera draws none.
setInterval(() => shown && isFetching() && showCounters(shown.view.renderer), COUNTERS_MS);
foldPanelOnPhones();
applySettings();
void whileBusy(() => startBackend(query.get('backend')));
