import { type Gltf, type GltfOptions, loadGltf } from 'splatpack';
import { byId, foldPanelOnPhones, showStats } from '../shared/dom.js';
import { fileNameOf, offerDownload, onFiles, resolveAmong } from '../shared/files.js';
import { add, multiply, scale, subtract, type Vec3 } from '../shared/math.js';
import { Orbit } from '../shared/orbit.js';
import { clearMessages, showError, showProgress, showWarning } from '../shared/status.js';
import { drawFrame, fitCanvas, onDemand, openSurface, type Surface } from '../shared/surface.js';
import { glPainter } from './gl-painter.js';
import { gpuPainter } from './gpu-painter.js';
import { type Material, readMaterials } from './materials.js';
import './model.css';
import { PoseControls } from './pose-controls.js';
import { type Painter, Preview } from './preview.js';

const SAMPLE = './generated/crystal.gltf';

interface Model {
  name: string;
  gltf: Gltf;
  materials: Material[];
  centre: Vec3;
  withOverrides: Preview;
  without?: Preview;
  loadAgain(options: GltfOptions): Promise<Gltf>;
}

const stage = byId('stage', HTMLElement);
const backend = byId('backend', HTMLSelectElement);
const sparse = byId('sparse', HTMLInputElement);
const save = byId('save', HTMLSelectElement);
const query = new URLSearchParams(location.search);

let surface: Surface | undefined;
let model: Model | undefined;
let shown: { preview: Preview; painter: Painter } | undefined;
let loading: AbortController | undefined;

const redraw = onDemand(stage, draw);
const orbit = new Orbit(stage, redraw);
const controls = new PoseControls(redraw);

/** Tells assistive software, and tests, whether the picture is the one that was last asked for. */
function setBusy(busy: boolean): void {
  stage.ariaBusy = String(busy);
}

function draw(milliseconds: number): void {
  if (!surface || !model) return;
  const preview = sparse.checked ? model.withOverrides : model.without;
  if (!preview) return;
  try {
    if (shown?.preview !== preview) {
      shown?.painter.dispose();
      const painter = surface.backend === 'webgpu' ? gpuPainter(surface, preview) : glPainter(surface, preview);
      shown = { preview, painter };
    }
    const { width, height } = fitCanvas(surface.canvas);
    preview.setPose(controls.pose(preview.gltf, milliseconds));
    preview.update(multiply(orbit.projection(width / height, surface.backend === 'webgpu'), orbit.view()), orbit.eye);
    drawFrame(surface, shown.painter.paint);
    if (controls.playing) redraw();
  } catch (error) {
    showError(error, model.name);
    model = undefined;
  }
  if (!loading) setBusy(false);
}

function frame(): void {
  const bounds = model?.gltf.bounds;
  if (!model || !bounds) return;
  // A little room, for animation and for the panel.
  const reach = scale(subtract(bounds.max, model.centre), 1.1);
  orbit.frame({ min: scale(reach, -1), max: reach });
}

function describe({ name, gltf }: Model, milliseconds: number): void {
  const primitives = gltf.meshes.flatMap((mesh) => mesh.primitives);
  const accessors = gltf.json.accessors ?? [];
  const sparseCount = accessors.filter((_, index) => gltf.sparse(index)).length;
  byId('title', HTMLElement).textContent = name;
  byId('sparse-note', HTMLElement).textContent = `${sparseCount} of ${accessors.length}`;
  sparse.disabled = sparseCount === 0;
  sparse.checked = true;
  save.disabled = false;
  showStats(byId('stats', HTMLElement), {
    Vertices: primitives.reduce((sum, { vertexCount }) => sum + vertexCount, 0).toLocaleString(),
    Primitives: primitives.length.toLocaleString(),
    Nodes: gltf.nodes.length.toLocaleString(),
    'Loaded in': `${milliseconds.toFixed(0)} ms`,
  });
}

async function open(source: string | File, name: string, companions: GltfOptions = {}): Promise<void> {
  loading?.abort();
  loading = new AbortController();
  const { signal } = loading;
  setBusy(true);
  clearMessages();
  try {
    const start = performance.now();
    const gltf = await loadGltf(source, { ...companions, signal, onProgress: showProgress, onWarning: showWarning });
    const milliseconds = performance.now() - start;
    const materials = await readMaterials(gltf, showWarning);
    signal.throwIfAborted();
    const centre: Vec3 = gltf.bounds ? scale(add(gltf.bounds.min, gltf.bounds.max), 0.5) : [0, 0, 0];
    const withOverrides = new Preview(gltf, materials, centre);
    const loadAgain = (options: GltfOptions) => loadGltf(source, { ...companions, ...options });
    model = { name, gltf, materials, centre, withOverrides, loadAgain };
    if (!gltf.bounds) showError('It has nothing to draw.', name);
    describe(model, milliseconds);
    controls.reset(gltf);
    frame();
  } catch (error) {
    if (signal.aborted) return;
    showError(error, name);
    setBusy(false);
  }
  loading = undefined;
  showProgress(null);
  redraw();
}

async function useBackend(wanted: string | null): Promise<void> {
  setBusy(true);
  backend.disabled = true;
  surface?.dispose();
  surface = shown = undefined;
  surface = await openSurface(stage, wanted);
  backend.value = surface.backend;
  backend.disabled = false;
  if (!model && !loading) setBusy(false);
  redraw();
}

async function toggleOverrides(current: Model): Promise<void> {
  setBusy(true);
  try {
    current.without ??= new Preview(
      await current.loadAgain({ ignoreSparse: true, images: false }),
      current.materials,
      current.centre,
    );
  } catch (error) {
    sparse.checked = true;
    showError(error, current.name);
  }
  redraw();
}

async function download({ gltf, name }: Model): Promise<void> {
  const kind = save.value;
  save.value = '';
  offerDownload([await gltf.toGlb({ sparse: kind === 'sparse' })], `${name.replace(/\.\w+$/, '')}.${kind}.glb`);
}

foldPanelOnPhones();
backend.addEventListener('change', () => useBackend(backend.value).catch(showError));
sparse.addEventListener('change', () => model && toggleOverrides(model));
save.addEventListener('change', () => model && download(model).catch(showError));
stage.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => /^f$/i.test(key) && !ctrlKey && !metaKey && frame());
onFiles(byId('open', HTMLElement), (files) => {
  const main = files.find(({ name }) => /\.(gltf|glb|vrm)$/i.test(name)) ?? files[0];
  open(main, main.name, { resolve: resolveAmong(files) });
});

const url = query.get('url') ?? SAMPLE;
open(url, fileNameOf(url));
useBackend(query.get('backend')).catch(showError);
